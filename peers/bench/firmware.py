"""Builds one `classify` function for a Cortex-M0, from dtree or emlearn. One linker links both."""

import os
from pathlib import Path
from typing import Any

import emlearn

from bench import sets
from common.tools import DTREE, ROOT, run, scratch

TARGET = "thumbv6m-none-eabi"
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
MANIFEST = """[lib]
crate-type = ["staticlib"]
[profile.release]
opt-level = {level}
lto = true
panic = "abort"
"""
LIBRARY = """#![no_std]
dtree::dtree!(model = "{model}", name = tree, layout = "{layout}");

#[unsafe(no_mangle)]
extern "C" fn classify(row: &tree::Features) -> u32 {{
    tree::predict(row){cast}
}}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {{
    loop {{}}
}}
"""


def in_rust(model: Path, layout: str, level: str = '"s"', regression: bool = False) -> Path:
    source = LIBRARY.format(
        model=model, layout=layout, cast=".to_bits() as u32" if regression else " as u32"
    )
    folder = sets.crate("flash", source, sets.DEPENDENCY + MANIFEST.format(level=level), "lib.rs")
    target = scratch("crates/target")
    environment = {**os.environ, "CARGO_TARGET_DIR": str(target)}
    run(ROOT / ".ci/cross", TARGET, "build", "--release", cwd=folder, env=environment)
    return target / TARGET / "release/libflash.a"


def in_c(model: Path, layout: str) -> Path:
    header = run(DTREE, "show", model, "--format=c", "--name=model", f"--layout={layout}")
    path = scratch("flash") / "dtree.c"
    path.write_text(
        f"{header}int32_t classify(const model_features *row) {{ return model_predict(row); }}\n"
    )
    return path


def in_emlearn(estimator: Any, kind: str, method: str, **options: object) -> Path:
    """A single tree goes without the voting that emlearn's `predict` does."""
    code = emlearn.convert(estimator, method=method, dtype=kind, **options).save(name="model")
    width = estimator.n_features_in_
    call = {
        ("inline", False): f"model_tree_0(row, {width})",
        ("inline", True): f"model_predict(row, {width})",
        ("loadable", False): f"model_leaves[eml_trees_predict_tree(&model, 0, row, {width})]",
        ("loadable", True): f"eml_trees_predict(&model, row, {width})",
    }[method, hasattr(estimator, "estimators_")]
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


def emlearn_flash(estimator: Any, is_whole: bool) -> dict[str, int]:
    """By method. Its table takes only 16-bit integers, and 127 features."""
    methods = ["inline", "loadable"][: 1 + (is_whole and estimator.n_features_in_ <= 127)]
    return {
        method: flash(in_emlearn(estimator, "int16_t" if is_whole else "float", method))
        for method in methods
    }
