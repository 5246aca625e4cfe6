"""What the user waits for: builds under Cargo's default profiles, where macros run unoptimised."""

import itertools
import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import lleaves
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bench import plain, sets
from bench.ensemble_training import lightgbm_model, trees_per_round
from bench.sets import DEPENDENCY, best, cargo, crate, seconds
from common.data import Data
from common.tools import DTREE, ROOT, dtree, run, scratch, table

ALPHA = 0.001
LARGE_LEAVES = 25_000
OPTIMISED = "[profile.dev.build-override]\nopt-level = 3\n"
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


def added(options: str, more: str = "") -> Callable[[], float]:
    """Measures what a call adds to a build, over one that finds its module in the cache."""

    def with_name(number: int) -> float:
        return build("macro", f"dtree::dtree!({options}, name = m{number});", more)

    with_name(0)
    cached = best(lambda: with_name(0), 3)
    return lambda: with_name(next(EDITS)) - cached


def source(data: Data) -> str:
    return f'file = "{data.path.resolve()}", task = {data.task}'


def training_in_macro(data: Data) -> list[object]:
    file = source(data)
    fixed, python = sets.in_turns(
        [added(f"{file}, algo = cart, alpha = {ALPHA}"), lambda: seconds(lambda: in_python(data))]
    )
    return [
        data.name,
        fixed,
        python,
        python / fixed,
        best(added(file)),
        best(added(file, OPTIMISED)),
    ]


def default_regression() -> list[object]:
    data, tree = sets.friedman(200, 20), DecisionTreeRegressor()
    times = sets.in_turns([added(source(data)), lambda: seconds(lambda: tree.fit(data.x, data.y))])
    return [f"the default on {data.name}, and one scikit-learn fit", *times]


def json_beside_csv(data: Data) -> list[object]:
    file = scratch("building") / f"{data.name}.json"
    data.frame.to_json(file, orient="records")
    stump = "algo = cart, max_depth = 1, prune = none"
    calls = [
        f'file = "{path.resolve()}", task = {data.task}, {stump}' for path in [file, data.path]
    ]
    return [
        f"reading {data.name} as JSON, and as CSV",
        *sets.in_turns([added(call) for call in calls]),
    ]


def boosting(data: Data) -> list[object]:
    trees = dtree("train", data.path, task=data.task, algo="boost")["trees"]
    rounds = trees // trees_per_round(data)
    peer, x = lightgbm_model(data, rounds, 31), sets.categorical(data)
    times = sets.in_turns(
        [added(f"{source(data)}, algo = boost"), lambda: seconds(lambda: peer.fit(x, data.y))]
    )
    return [f"boosting {data.name}, and LightGBM's {rounds} rounds", *times]


def large_ensemble() -> list[object]:
    data, file = sets.binary(20), scratch("building") / "large.txt"
    lightgbm_model(data, 1000, 63).fit(data.x, data.y).booster_.save_model(file)
    functions = "model::predict as fn(&_) -> _, model::predict_batch as fn(&_, &mut _)"
    keep, name = f"std::hint::black_box(({functions}));", f"m{next(EDITS)}"
    empty = min(build("macro", "", "", "--release") for _ in range(2))
    call = f'dtree::dtree!(model = "{file}", name = {name});\nuse {name} as model;'
    ours = build("macro", call, "", "--release", main=keep) - empty
    return [
        "a release build of 1,000 trees of 63 leaves, and lleaves' compiler",
        ours,
        seconds(lleaves.Model(file).compile),
    ]


def long_builds(given: list[Data]) -> None:
    rows = [
        default_regression(),
        *map(json_beside_csv, given[:1]),
        *map(boosting, given[:3]),
        large_ensemble(),
    ]
    sets.pairs("What the macro adds to a build (s)", rows)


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
    program = "#[derive(serde::Deserialize)]\nstruct Row;\n"
    program += 'fn main() { serde_json::from_str::<Row>("null").unwrap(); }'
    serde = crate(
        "with-serde",
        program,
        'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\n',
    )
    ours, theirs = (min(cold(folder) for _ in range(2)) for folder in [iris, serde])
    return [
        "a cold build of iris, and of serde's derive with serde_json",
        ours,
        theirs,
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
    sets.pairs("Whole builds (s)", [cold_builds(), large_tree()])
