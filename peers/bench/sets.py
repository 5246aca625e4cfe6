"""The generated data sets, and what the benchmarks share."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1

from common.data import Array, Data
from common.tools import ROOT, run, scratch, table

# A smaller set trains in about a millisecond.
LEAST_ROWS = 5_000
UNLIMITED = 1000


def generated(name: str, make: Callable[[], tuple[Array, Array]], digits: int = 6) -> Data:
    path = scratch("generated") / f"{name}.csv"
    if not path.exists():
        x, y = make()
        frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
        frame.to_csv(path.with_suffix(".part"), index=False, float_format=f"%.{digits}g")
        path.with_suffix(".part").rename(path)
    return Data(path)


def continuous(thousands: int, features: int = 20, digits: int = 6) -> Data:
    """Four classes, 12 informative features and 5% label noise."""
    name = f"continuous_{thousands}k_x{features}" + ("_f64" if digits > 6 else "")
    shape = {"n_informative": 12, "n_classes": 4, "flip_y": 0.05, "random_state": 0}
    return generated(name, lambda: make_classification(thousands * 1000, features, **shape), digits)


def binary(thousands: int, gaps: float = 0) -> Data:
    """The same with two classes, and a share of the cells missing."""

    def make() -> tuple[Array, Array]:
        x, y = make_classification(thousands * 1000, n_informative=12, flip_y=0.05, random_state=0)
        x[np.random.default_rng(0).random(x.shape) < gaps] = np.nan
        return x, y

    return generated(f"{'gaps' if gaps else 'binary'}_{thousands}k_x20", make)


def friedman(thousands: int = 20, features: int = 10) -> Data:
    return generated(
        f"friedman_{thousands}k_x{features}",
        lambda: make_friedman1(thousands * 1000, features, noise=1, random_state=0),
    )


def part(data: Data, rows: Array | slice, name: str) -> Data:
    """Some of a set's rows, as a file of their own."""
    path = scratch(name) / data.path.name
    data.cells.iloc[rows].to_csv(path, index=False)
    return Data(path)


def categorical(data: Data) -> pd.DataFrame:
    """The features as LightGBM and XGBoost take them."""
    frame = data.frame.iloc[:, :-1].set_axis(data.frame.columns[:-1].str.replace(" ", "_"), axis=1)
    kinds = zip(frame.columns, data.numeric, strict=True)
    return frame.astype({name: float if numeric else "category" for name, numeric in kinds})


def as_numbers(data: Data, rows: Array | slice = slice(None), name: str = "train") -> Path:
    """The set for the peers that take neither text nor missing values."""
    path = scratch("native") / f"{name}.csv"
    x = np.nan_to_num(data.x, nan=np.nanmin(data.x) - 1)
    pd.DataFrame(x[rows]).assign(y=data.y[rows]).to_csv(path, index=False)
    return path


@cache
def native_program() -> Path:
    manifest, target = ROOT / "peers/native/Cargo.toml", scratch("native")
    run("cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", target)
    return target / "release/dtree-peers"


def figures(printed: str) -> dict[str, list[float]]:
    """Reads lines of a name and some numbers."""
    return {name: list(map(float, rest)) for name, *rest in map(str.split, printed.splitlines())}


def native(*arguments: object) -> dict[str, list[float]]:
    return figures(run(native_program(), *arguments, env={**os.environ, "RAYON_NUM_THREADS": "1"}))


def fit_command(data: Data, **options: object) -> list[object]:
    options = {"task": data.task, "threads": 1, **options}
    return [
        native_program(),
        "fit",
        data.path,
        *(f"{name}={value}" for name, value in options.items()),
    ]


def fit(data: Data, **options: object) -> Callable[[], float]:
    """Measures dtree's training, by default on one thread."""
    command = fit_command(data, **options)
    return lambda: figures(run(*command))["dtree"][0]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(measure: Callable[[], float], runs: int = 7, patience: float = 3) -> float:
    """The least of up to so many measurements, which stop after so many seconds."""
    start, least = time.perf_counter(), measure()
    for _ in range(runs - 1):
        if time.perf_counter() < start + patience:
            least = min(least, measure())
    return least


def in_turns(
    measures: Sequence[Callable[[], Any]], turns: int = 5, patience: float = 6
) -> list[Any]:
    """The least figures of each measure. They take turns, so that they share any noise."""
    start, least = time.perf_counter(), [measure() for measure in measures]
    for turn in range(1, turns):
        if turn == 1 or time.perf_counter() < start + patience:
            least = [
                np.minimum(old, measure()) for old, measure in zip(least, measures, strict=True)
            ]
    return [np.asarray(figure).tolist() for figure in least]


def peak_bytes(*command: object) -> int:
    log = scratch("native") / "memory.txt"
    run("/usr/bin/time", "--format=%M", "--output", log, *command)
    return int(log.read_text()) * 1024


def geometric_mean(ratios: list[float]) -> float:
    return float(np.exp(np.mean(np.log(ratios))))


def pairs(title: str, rows: Sequence[Sequence[Any]]) -> None:
    """Prints rows of a name and two figures, with their ratios."""
    table(
        title,
        ["what", "the first", "the second", "ratio"],
        [[*row, row[1] / row[2]] for row in rows],
    )


def crate(name: str, source: str, more: str = "", file: str = "main.rs") -> Path:
    """A package that depends on this checkout, with `more` at the end of its manifest."""
    folder = scratch(f"crates/{name}/src").parent
    package = f'[package]\nname = "{name}"\nedition = "2024"\n[workspace]\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\n{more}")
    (folder / "src" / file).write_text(source)
    return folder


DEPENDENCY = f'dtree-ml = {{ path = "{ROOT}" }}\n'


def cargo(folder: Path, *arguments: object, target: Path | None = None, **variables: str) -> str:
    environment = {**os.environ, **variables}
    environment["CARGO_TARGET_DIR"] = str(target or scratch("crates/target"))
    return run("cargo", "--quiet", *arguments, cwd=folder, env=environment)


def release_program(folder: Path, has_avx512: bool = True) -> Path:
    target = scratch("crates/target" if has_avx512 else "crates/avx2")
    flags = {} if has_avx512 else {"RUSTFLAGS": "--cfg disable_dispatch_avx512"}
    cargo(folder, "build", "--release", target=target, **flags)
    return target / "release" / folder.name
