"""Nanoseconds a row for ensembles, on one thread, over shuffled rows."""

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import daal4py
import lleaves
import numpy as np
import sklearnex.ensemble
import tl2cgen
import treelite
import ydf

from bench import sets
from bench.ensemble_training import (
    TREES,
    forest_model,
    forest_shape,
    lightgbm_model,
    trees_per_round,
)
from bench.prediction import ROWS, features, shuffled
from common.data import Data
from common.tools import DTREE, ROOT, dtree, run, scratch, table

# Trees and leaves. The given sets take them in turn.
SIZES = [(100, 31), (300, 15), (200, 63), (500, 31)]
TRAINING_ROWS = 15_000
YDF_ROWS = 10_000

Measure = Callable[[], float]


@dataclass
class Case:
    data: Data
    model: Path
    size: str
    peers: dict[str, Measure]


def nanoseconds(predict: Callable[[], object]) -> Measure:
    return lambda: sets.best(lambda: sets.seconds(predict), patience=0.3) * 1e9 / ROWS


def training_part(data: Data) -> Data:
    order = np.random.default_rng(0).permutation(data.rows)
    return sets.part(data, order[:TRAINING_ROWS], "ensembles/training")


def by_ydf(data: Data, folder: Path, learner: Any, **options: object) -> Measure:
    """YDF runs only its own models, so it trains one of the same size."""
    rows = data.frame.iloc[:, :-1].assign(y=data.y)
    if not (folder / "ydf").exists():
        task = ydf.Task.REGRESSION if data.regression else ydf.Task.CLASSIFICATION
        model = learner(label="y", task=task, max_depth=-1, **options).train(rows, verbose=0)
        model.save(str(folder / "ydf"))
    model, rows = ydf.load_model(str(folder / "ydf")), rows.iloc[shuffled(data)[:YDF_ROWS]]
    timing = {
        "benchmark_duration": 0.1,
        "warmup_duration": 0.1,
        "batch_size": 1000,
        "num_threads": 1,
    }
    return lambda: float(model.benchmark(rows, **timing).duration_per_example * 1e9)


def boosted_case(whole: Data, trees: int, leaves: int) -> Case:
    """LightGBM trains the model, and every peer but YDF runs it. Compiled ones are kept."""
    data, folder = training_part(whole), scratch(f"ensembles/{whole.name}-{trees}-{leaves}")

    rounds, frame, file = (
        round(trees / trees_per_round(data)),
        sets.categorical(data),
        folder / "model.txt",
    )
    booster = lightgbm_model(data, rounds, leaves).fit(frame, data.y).booster_
    booster.save_model(file)
    codes = frame.apply(lambda cells: cells.cat.codes if cells.dtype == "category" else cells)
    codes = codes.mask(frame.isna())
    x = np.ascontiguousarray(codes, dtype=float)[shuffled(data)]
    shape = {"growing_strategy": "BEST_FIRST_GLOBAL", "max_num_nodes": leaves}
    whole_run = {"num_trees": rounds, "validation_ratio": 0.0, "early_stopping": "NONE"}
    peers = {"YDF": by_ydf(data, folder, ydf.GradientBoostedTreesLearner, **shape, **whole_run)}
    if all(data.numeric):
        # LightGBM's test for a missing value has a threshold of 1e300.
        with np.errstate(over="ignore"):
            converted, narrow = daal4py.mb.convert_model(booster), x.astype("float32")
        peers["oneDAL"] = nanoseconds(lambda: converted.predict(narrow))
    compiled = lleaves.Model(file)
    compiled.compile(cache=str(folder / "lleaves.o"))
    peers["lleaves"] = nanoseconds(lambda: compiled.predict(x, n_jobs=1))
    library = folder / "tl2cgen.so"
    if not library.exists():
        model = treelite.frontend.load_lightgbm_model(file)
        tl2cgen.export_lib(model, "gcc", library, {"parallel_comp": 16, "quantize": 1})
    predictor, matrix = tl2cgen.Predictor(library, nthread=1), tl2cgen.DMatrix(x)
    peers["tl2cgen"] = nanoseconds(lambda: predictor.predict(matrix))
    run(DTREE, "import", file, "--out", folder / "model.json")
    return Case(data, folder / "model.json", f"{booster.num_trees()} × {leaves}", peers)


def forest_case(whole: Data) -> Case:
    """Each grows a forest by the same rules. The compilers take too long on one of this size."""
    data, folder = training_part(whole), scratch(f"ensembles/{whole.name}-forest")
    shape, file = forest_shape(data), folder / "model.json"
    report = dtree(
        "train", data.path, task=data.task, algo="forest", trees=TREES, out=file, **shape
    )
    rules = {"num_candidate_attributes": shape["max_features"], "min_examples": shape["min_leaf"]}
    rules |= {"num_trees": TREES, "compute_oob_performances": False}
    peers = {"YDF": by_ydf(data, folder, ydf.RandomForestLearner, **rules)}
    if data.complete:
        x = data.x.astype("float32")
        model, x = forest_model(data, sklearnex.ensemble).fit(x, data.y), x[shuffled(data)]
        peers["oneDAL"] = nanoseconds(lambda: model.predict(x))
    return Case(data, file, f"{TREES} × {report['leaves'] // TREES}", peers)


def programs(cases: list[Case]) -> list[Path]:
    """With and without AVX-512. Each prints a case's one row, batch, and batch at run time."""
    modules, statements = "", ""
    for index, case in enumerate(cases):
        name, file = (
            f"case{index}",
            sets.part(case.data, shuffled(case.data), "ensembles/rows").path,
        )
        rows = features(name, case.data, json.loads(case.model.read_text()))
        modules += f'mod {name} {{ dtree::dtree!(model = "{case.model}", name = tree); }}\n'
        statements += f'measure_ensemble!({name}, {rows}, "{case.model}", "{file}");\n'
    harness = Path(__file__).with_name("harness.rs").read_text()
    source = f"#![allow(unused)]\n{harness}\n{modules}\nfn main() {{\n{statements}}}\n"
    learner = f'dtree-learn = {{ path = "{ROOT}/dtree-learn" }}\n'
    folder = sets.crate("ensembles", source, sets.DEPENDENCY + learner)
    return [sets.release_program(folder, has_avx512) for has_avx512 in [True, False]]


def ours(program: Path, index: int) -> list[float]:
    return sets.figures(run(program, f"case{index}"))[f"case{index}"]


def report(title: str, peers: list[str], cases: list[Case]) -> None:
    rows: list[list[object]] = []
    ratios, built = [], programs(cases)
    for index, case in enumerate(cases):
        measures: list[Callable[[], Any]] = [partial(ours, program, index) for program in built]
        measures += case.peers.values()
        (single, batch, loaded), (_, narrower, _), *theirs = sets.in_turns(measures, patience=10)
        times = dict(zip(case.peers, theirs, strict=True))
        of_row = [times["lleaves"] / single] if "lleaves" in peers else []
        ratios.append([min(theirs) / batch, min(theirs) / narrower, *of_row, loaded / batch])
        others = [times.get(peer, "") for peer in peers]
        rows.append([case.data.name, case.size, single, batch, *others, *ratios[-1]])
    means = [sets.geometric_mean(list(column)) for column in zip(*ratios, strict=True)]
    header = ["set", "trees × leaves", "`predict`", "`predict_batch`", *peers, "batch × fastest"]
    header += ["with AVX2", *["one row × lleaves"] * ("lleaves" in peers), "loaded ÷ generated"]
    table(title, header, [*rows, ["geometric mean", *[""] * (3 + len(peers)), *means]])


def boosted(given: list[Data]) -> None:
    binary, gaps = sets.binary(20), sets.binary(20, gaps=0.1)
    made = [(binary, (100, 31)), (binary, (1000, 63)), (gaps, (300, 31))]
    sized = [*zip(given, itertools.cycle(SIZES)), *made]
    cases = [boosted_case(data, *size) for data, size in sized]
    report("Boosted prediction (ns a row)", ["YDF", "oneDAL", "lleaves", "tl2cgen"], cases)


def forests(given: list[Data]) -> None:
    cases = [forest_case(data) for data in [*given, sets.continuous(20), sets.friedman()]]
    report("Forest prediction (ns a row)", ["YDF", "oneDAL"], cases)
