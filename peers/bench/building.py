"""What the user waits for: builds under Cargo's default profiles, where macros run unoptimised."""

import itertools
import json
import shutil
import time
from pathlib import Path

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from bench import plain, sets
from bench.sets import DEPENDENCY, best, cargo, crate, seconds
from common.data import Data
from common.tools import DTREE, ROOT, dtree, run, scratch, table

ALPHA = 0.001
LARGE_LEAVES = 25_000
OPTIMISED = """[profile.dev.package.dtree-learn]
opt-level = 3
[profile.dev.package.dtree-data]
opt-level = 3
[profile.dev.package.dtree-model]
opt-level = 3
[profile.dev.package.csv-core]
opt-level = 3
"""
EDITS = itertools.count(time.time_ns())


def build(name: str, items: str, more: str = "", *arguments: str, main: str = "") -> float:
    """The time to build after an edit of the code."""
    folder = crate(
        name, f'{items}\nfn main() {{ {main} println!("{next(EDITS)}"); }}', DEPENDENCY + more
    )
    return seconds(lambda: cargo(folder, "build", *arguments))


def in_python(data: Data) -> None:
    frame = pd.read_csv(data.path)
    DecisionTreeClassifier(ccp_alpha=ALPHA).fit(
        pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1]
    )


def training_in_macro(data: Data) -> list[object]:
    def call(number: int, options: str) -> str:
        file = f'file = "{data.path.resolve()}"'
        return f"dtree::dtree!({file}, task = classification, name = m{number}{options});"

    def added(more: str, options: str) -> float:
        """A new name misses the cache. What a build from the cache takes is subtracted."""
        build("macro", call(0, options), more)
        cached = best(lambda: build("macro", call(0, options), more), 5)
        return best(lambda: build("macro", call(next(EDITS), options), more), 5) - cached

    python = best(lambda: seconds(lambda: in_python(data)))
    fixed = added("", f", algo = cart, alpha = {ALPHA}")
    return [data.name, fixed, python, python / fixed, added("", ""), added(OPTIMISED, "")]


def rebuild(data: Data) -> list[object]:
    model = scratch("building") / "model.json"
    leaves = dtree("train", data.path, task=data.task, prune="none", out=model)["leaves"]
    call = f'dtree::dtree!(file = "{data.path.resolve()}", task = "{data.task}", prune = "none");'
    pasted = run(DTREE, "show", model, "--format=rust")
    times = []
    for items in [call, pasted]:
        build("rebuild", items)
        times.append(min(build("rebuild", items) for _ in range(5)))
    return [data.name, leaves, *times, times[0] - times[1]]


def cold(folder: Path) -> float:
    target = scratch("building/cold")
    shutil.rmtree(target)
    cargo(folder, "fetch")
    return seconds(lambda: cargo(folder, "build", target=target))


def cold_builds() -> list[object]:
    iris = crate(
        "iris", f'dtree::dtree!(file = "{ROOT}/data/iris.csv");\nfn main() {{}}', DEPENDENCY
    )
    source = "#[derive(serde::Deserialize)]\nstruct Row;\n"
    source += 'fn main() { serde_json::from_str::<Row>("null").unwrap(); }'
    serde = crate(
        "with-serde", source, 'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\n'
    )
    ours, theirs = (min(cold(folder) for _ in range(2)) for folder in [iris, serde])
    return [
        "a cold build of iris, and of serde's derive with serde_json",
        ours,
        theirs,
        theirs / ours,
    ]


def large_tree() -> list[object]:
    path = scratch("building") / "large.json"
    dtree(
        "train",
        sets.continuous(200).path,
        task="classification",
        prune="none",
        max_leaves=LARGE_LEAVES,
        out=path,
    )
    model = json.loads(path.read_text())
    struct = (
        "pub struct Row {" + "".join(f"{field['name']}: f32," for field in model["features"]) + "}"
    )
    keep = "std::hint::black_box({} as fn(&_) -> _);".format
    build("large", "", "", "--release")
    name = f"tree{next(EDITS)}"
    call = f'dtree::dtree!(model = "{path}", name = {name});'
    ours = build("large", call, "", "--release", main=keep(f"{name}::predict"))
    theirs = build(
        "large", struct + plain.function(model, "Row"), "", "--release", main=keep("plain")
    )
    return [
        f"a release build of {LARGE_LEAVES:,} leaves, and of one function of `if`s",
        ours,
        theirs,
        theirs / ours,
    ]


def measure(given: list[Data]) -> None:
    classified = [data for data in given if not data.regression]
    header = [
        "set",
        f"CART at `alpha = {ALPHA}`",
        "pandas and scikit-learn",
        "×",
        "default recipe",
        "the same, optimised",
    ]
    table(
        "Reading and training in the macro (s)",
        header,
        [training_in_macro(data) for data in classified],
    )
    header = ["set", "leaves", "macro", "module pasted in", "difference"]
    table("A rebuild after an edit (s)", header, [rebuild(data) for data in classified])
    table("Whole builds (s)", ["what", "dtree", "the other", "×"], [cold_builds(), large_tree()])
