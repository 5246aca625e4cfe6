"""Flash and instructions on a Cortex-M0, beside emlearn."""

from pathlib import Path
from typing import Any

import numpy as np
import skl2onnx
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from bench import sets
from bench.firmware import GCC, emlearn_flash, flash, in_c, in_emlearn, in_rust
from common.data import Array, Data
from common.tools import DTREE, dtree, run, scratch, table

DEPTH = 12
TIMED_ROWS = 200
LEAST_LEAVES = 20
QEMU = "qemu-system-arm -M microbit -nographic -semihosting-config enable=on,target=native"


def instructions(code: Path, data: Data, answers: Any) -> float:
    """The mean for a row. The emulator logs each instruction with the function that it is in."""
    folder, rows = scratch("flash"), np.random.default_rng(0).integers(data.rows, size=TIMED_ROWS)
    values = ",".join("{" + ",".join(map(repr, row.tolist())) + "}" for row in data.x[rows])
    listed = ",".join(str(answer) for answer in answers[rows])
    (folder / "rows.h").write_text(
        f"static const float rows[][{data.x.shape[1]}] = {{{values}}};\n"
        f"static const int32_t answers[] = {{{listed}}};\n"
    )
    placing = "-Wl,--entry=reset,--section-start=.vectors=0,-Ttext=0x100,--undefined=vectors"
    run(
        *GCC,
        "-O2",
        "-I.",
        placing,
        Path(__file__).with_name("board.c"),
        code,
        "-o",
        "timed.elf",
        cwd=folder,
    )
    stepwise = (
        "-singlestep" if "-singlestep" in run(QEMU.split()[0], "-help") else "-one-insn-per-tb"
    )
    run(
        *QEMU.split(),
        stepwise,
        "-d",
        "exec,nochain",
        "-D",
        "trace.txt",
        "-kernel",
        "timed.elf",
        cwd=folder,
        timeout=120,
    )
    lines = (folder / "trace.txt").read_text().splitlines()
    return (
        sum(line.startswith("Trace") and not line.endswith(" reset") for line in lines) / TIMED_ROWS
    )


def counts(rows: int, features: int, classes: int, separation: float) -> Data:
    """Whole numbers of 12 or 13 bits, as a sensor gives."""

    def make() -> tuple[Array, Array]:
        x, y = make_classification(
            rows,
            features,
            n_informative=10,
            n_classes=classes,
            n_clusters_per_class=1,
            class_sep=separation,
            random_state=0,
        )
        return (x * 200).round(), y

    return sets.generated(f"counts_{rows}_x{features}", make)


def plain(given: list[Data]) -> list[Data]:
    usable = [data for data in given if all(data.numeric) and data.complete and not data.regression]
    return [*usable, counts(2_000, 24, 6, 2), counts(2_500, 600, 4, 1.2)]


def is_whole(data: Data) -> bool:
    return bool((data.x == data.x.astype("int16")).all())


def imported(estimator: Any, data: Data, kind: str) -> Path:
    """So that both sides compile the same trees."""
    graph = skl2onnx.to_onnx(
        estimator, data.x[:1].astype("f4"), target_opset={"": 17, "ai.onnx.ml": 3}
    )
    source, model = scratch("flash") / "model.onnx", scratch("flash") / "model.json"
    source.write_bytes(graph.SerializeToString())
    run(DTREE, "import", source, f"--types={kind}", "--out", model)
    return model


def trees(given: list[Data]) -> None:
    sizes, timings = [], []
    for data in plain(given):
        tree = DecisionTreeClassifier(max_depth=DEPTH, random_state=0).fit(data.x, data.y)
        kind, other = "i16" if is_whole(data) else "f32", emlearn_flash(tree, is_whole(data))
        model = imported(tree, data, kind)
        own = [flash(in_rust(model, layout)) for layout in ["table", "branches", "smallest"]]
        least = min(other.values())
        sizes.append(
            [
                data.name,
                kind,
                tree.get_n_leaves(),
                *own,
                flash(in_c(model, "smallest")),
                other["inline"],
                other.get("loadable", ""),
                least / own[2],
            ]
        )
        if tree.get_n_leaves() >= LEAST_LEAVES and data in given:
            codes = [
                in_rust(imported(tree, data, "f32"), "branches", "3"),
                in_emlearn(tree, "float", "inline"),
            ]
            pair = [instructions(code, data, tree.predict(data.x)) for code in codes]
            timings.append([data.name, *pair, pair[1] / pair[0]])
    header = [
        "set",
        "features",
        "leaves",
        "table",
        "branches",
        "smallest",
        "in C",
        "emlearn inline",
        "emlearn table",
        "× smaller",
    ]
    table(f"Flash of a tree of depth {DEPTH} on a Cortex-M0 (bytes)", header, sizes)
    table(
        "Instructions for a row of floats on a Cortex-M0",
        ["set", "dtree", "emlearn inline", "×"],
        timings,
    )


def forests(given: list[Data]) -> None:
    rows = []
    for data in plain(given):
        forest = RandomForestClassifier(10, max_leaf_nodes=32, random_state=0).fit(data.x, data.y)
        kind = "i16" if is_whole(data) else "f32"
        model, other = (
            imported(forest, data, kind),
            min(emlearn_flash(forest, is_whole(data)).values()),
        )
        own = flash(in_rust(model, "table"))
        # emlearn counts each tree's vote, where scikit-learn averages their probabilities.
        votes = np.eye(forest.n_classes_)[
            [tree.predict(data.x).astype(int) for tree in forest]
        ].sum(0)
        changed = (votes.argmax(1) != forest.predict(data.x)).mean()
        rows.append(
            [
                data.name,
                kind,
                forest.n_classes_,
                own,
                flash(in_c(model, "table")),
                other,
                other / own,
                f"{changed:.1%}",
            ]
        )
    header = [
        "set",
        "features",
        "classes",
        "dtree",
        "in C",
        "emlearn",
        "× smaller",
        "answers that emlearn changes",
    ]
    table("Flash of scikit-learn's forest of 10 trees of 32 leaves (bytes)", header, rows)


def estimates(given: list[Data]) -> None:
    recipes: list[dict[str, object]] = [
        {"max_leaves": 12},
        {"max_leaves": 150, "alpha": 0},
        {"algo": "boost", "max_bytes": 1500},
        {"algo": "forest", "trees": 5, "max_leaves": 20},
    ]
    rows, model = [], scratch("flash") / "model.json"
    for data in (data for data in given if data.rows > 300):
        cells = []
        for recipe in recipes:
            estimate = dtree("train", data.path, task=data.task, out=model, **recipe)["flash_bytes"]
            cells.append(
                f"{estimate} / {flash(in_rust(model, 'smallest', regression=data.regression))}"
            )
        rows.append([data.name, *cells])
    names = [", ".join(f"{name} {value}" for name, value in recipe.items()) for recipe in recipes]
    table("The flash that `dtree train` estimates / what is measured", ["set", *names], rows)


def measure(given: list[Data]) -> None:
    trees(given)
    forests(given)
