"""Flash and instructions on a Cortex-M0, beside emlearn. One linker links both."""

import os
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
from sklearn.tree import DecisionTreeClassifier

from bench import sets
from common.data import Data
from common.tools import DTREE, ROOT, dtree, run, scratch, table

TARGET = "thumbv6m-none-eabi"
DEPTH = 12
TIMED_ROWS = 200
LEAST_LEAVES = 20
GCC = [
    "arm-none-eabi-gcc",
    "-mcpu=cortex-m0",
    "-mthumb",
    "-ffunction-sections",
    "-fdata-sections",
    "-nostartfiles",
    "--specs=nano.specs",
    "-Wl,--gc-sections",
]
QEMU = "qemu-system-arm -M microbit -nographic -semihosting-config enable=on,target=native"
MANIFEST = """[lib]
crate-type = ["staticlib"]
[profile.release]
opt-level = {level}
lto = true
panic = "abort"
"""
LIBRARY = """#![no_std]
dtree::dtree!(file = "{file}", name = tree, task = "classification", prune = "none",
    max_depth = {depth}, types = {kind}, layout = "{layout}");

#[unsafe(no_mangle)]
extern "C" fn classify(row: &tree::Features) -> i32 {{
    tree::predict(row) as i32
}}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {{
    loop {{}}
}}
"""


def ours(data: Data, kind: str, layout: str, level: str = '"s"') -> Path:
    source = LIBRARY.format(file=data.path.resolve(), depth=DEPTH, kind=kind, layout=layout)
    folder = sets.crate("flash", source, sets.DEPENDENCY + MANIFEST.format(level=level), "lib.rs")
    target = scratch("crates/target")
    run(
        ROOT / ".ci/cross",
        TARGET,
        "build",
        "--release",
        cwd=folder,
        env={**os.environ, "CARGO_TARGET_DIR": str(target)},
    )
    return target / TARGET / "release/libflash.a"


def theirs(tree: Any, kind: str, method: str) -> Path:
    """emlearn's one tree alone, without the voting that its `predict` does for forests."""
    code = emlearn.convert(tree, method=method, dtype=kind).save(name="model")
    width = tree.n_features_in_
    call = (
        f"model_tree_0(row, {width})"
        if method == "inline"
        else f"model_leaves[eml_trees_predict_tree(&model, 0, row, {width})]"
    )
    path = scratch("flash") / "emlearn.c"
    path.write_text(f"{code}\nint32_t classify(const {kind} *row) {{ return {call}; }}\n")
    return path


def flash(code: Path) -> int:
    image = scratch("flash") / "sized.elf"
    run(
        *GCC,
        "-Os",
        "-I",
        emlearn.includedir,
        "-Wl,--entry=classify,--undefined=classify",
        code,
        "-o",
        image,
    )
    text, data, *_ = run("arm-none-eabi-size", image).splitlines()[1].split()
    return int(text) + int(data)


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


def measure(given: list[Data]) -> None:
    sizes, counts = [], []
    for data in (
        data for data in given if all(data.numeric) and data.complete and not data.regression
    ):
        tree = DecisionTreeClassifier(max_depth=DEPTH, random_state=0).fit(data.x, data.y)
        if tree.get_n_leaves() < LEAST_LEAVES:
            continue
        if (data.x == data.x.astype("int16")).all():
            other = [flash(theirs(tree, "int16_t", method)) for method in ["inline", "loadable"]]
            own = [flash(ours(data, "i16", layout)) for layout in ["table", "branches"]]
            sizes.append([data.name, "i16", tree.get_n_leaves(), *own, *other, min(other) / own[0]])
        else:
            other = [flash(theirs(tree, "float", "inline"))]
            own = [flash(ours(data, "f32", layout)) for layout in ["table", "branches"]]
            sizes.append(
                [data.name, "f32", tree.get_n_leaves(), *own, *other, "", other[0] / own[0]]
            )
        pair = [
            instructions(ours(data, "f32", "branches", "3"), data, our_answers(data)),
            instructions(theirs(tree, "float", "inline"), data, tree.predict(data.x)),
        ]
        counts.append([data.name, *pair, pair[1] / pair[0]])
    header = [
        "set",
        "features",
        "leaves",
        "table",
        "branches",
        "emlearn inline",
        "emlearn table",
        "× smaller",
    ]
    table(f"Flash on a Cortex-M0 at depth {DEPTH}, walker included (bytes)", header, sizes)
    table(
        "Instructions for a row of floats on a Cortex-M0",
        ["set", "dtree", "emlearn inline", "×"],
        counts,
    )


def our_answers(data: Data) -> Any:
    """Each row's class by the command, as the firmware's `as i32` numbers it."""
    model = scratch("flash") / "model.json"
    report = dtree(
        "train", data.path, task=data.task, prune="none", max_depth=DEPTH, types="f32", out=model
    )
    labels = run(DTREE, "predict", model, data.path).splitlines()[1:]
    return np.array(
        [label if label.isdigit() else report["classes"].index(label) for label in labels]
    )
