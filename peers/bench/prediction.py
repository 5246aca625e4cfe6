"""Nanoseconds a row, over shuffled rows, at Cargo's default release settings."""

import json
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from bench import plain, sets
from common.data import Array, Data
from common.tools import dtree, run, scratch, table

ROWS = 65_536
DEPTHS = [8, 12]
BATCH_LEAVES = 100
# linfa takes minutes to train on more.
SLOW_PEERS_ROWS = 60_000


def shuffled(data: Data) -> Array:
    return np.random.default_rng(0).integers(data.rows, size=ROWS)


def features(name: str, data: Data, model: Any) -> str:
    """Writes the rows as numbers, and returns the expression that reads them as `Features`."""
    columns, fields = [], []
    for index, field in enumerate(model["features"]):
        column, value = data.frame[field["column"]], f"values[{index}] as _"
        if field["type"] in ["category", "bool"]:
            labels = field.get("labels", ["false", "true"])
            column = column.map({label: code for code, label in enumerate(labels)}).astype(float)
            value = f"category(values[{index}])" if "labels" in field else f"values[{index}] > 0.0"
        if field.get("optional"):
            value = f"(!values[{index}].is_nan()).then(|| {value})"
        columns.append(column)
        fields.append(f"{field['name']}: {value}")
    file = scratch("prediction") / f"{name}.bin"
    np.asarray(pd.concat(columns, axis=1), dtype="<f8")[shuffled(data)].tofile(file)
    row = f"{name}::tree::Features {{ {', '.join(fields)} }}"
    return f'rows("{file}", {len(fields)}, |values| {row})'


def measurement(name: str, data: Data, model: Any) -> str:
    rows = features(name, data, model)
    position = f"{name}::tree::CLASSES.iter().position(|class| *class == answer).unwrap() as u8"
    return f"measure!({name}, {rows}, |answer| {position if model['classes'] else 'answer'});\n"


def other_peers(data: Data, depth: int) -> list[float]:
    """emlearn, linfa and smartcore, each on its own tree of that depth. They take only numbers."""
    if data.regression or not all(data.numeric) or not data.complete or data.rows > SLOW_PEERS_ROWS:
        return []
    folder, tree = (
        scratch("prediction"),
        DecisionTreeClassifier(max_depth=depth).fit(data.x, data.y),
    )
    emlearn.convert(tree, method="inline", dtype="float").save(
        file=str(folder / "model.h"), name="model"
    )
    data.x[shuffled(data)].astype("float32").tofile(folder / "rows.bin")
    sizes = [f"-DROWS={ROWS}", f"-DWIDTH={data.x.shape[1]}"]
    run("gcc", "-O3", *sizes, "-I.", Path(__file__).with_name("timer.c"), "-o", "timer", cwd=folder)
    rust = sets.native(
        "predict", sets.as_numbers(data), sets.as_numbers(data, shuffled(data), "rows"), depth
    )
    return [
        float(run("./timer", cwd=folder)),
        *(figure[0] * 1e9 / ROWS for figure in rust.values()),
    ]


def measure(given: list[Data]) -> None:
    cases: dict[str, tuple[Data, int, int]] = {}
    modules, statements = "", ""
    for data in [*given, sets.continuous(20), sets.friedman()]:
        for depth in DEPTHS:
            name = f"case{len(cases)}"
            path = scratch("prediction") / f"{name}.json"
            report = dtree(
                "train", data.path, task=data.task, prune="none", max_depth=depth, out=path
            )
            model = json.loads(path.read_text())
            cases[name] = (data, depth, report["leaves"])
            call = f'dtree::dtree!(model = "{path}", name = tree);'
            modules += f"mod {name} {{\n{call}\n{plain.function(model, 'tree::Features')}}}\n"
            statements += measurement(name, data, model)
    harness = Path(__file__).with_name("harness.rs").read_text()
    source = f"#![allow(unused)]\n{harness}\n{modules}\nfn main() {{\n{statements}}}\n"
    folder = sets.crate("prediction", source, sets.DEPENDENCY)
    programs = [sets.release_program(folder, has_avx512) for has_avx512 in [True, False]]
    times, narrower = (sets.figures(run(program)) for program in programs)
    rows, singles, batches, portables = [], [], [], []
    for name, (data, depth, leaves) in cases.items():
        (ifs, single, batch), others = times[name], other_peers(data, depth)
        singles.append(ifs / single)
        ratio = min([ifs, *others]) / batch
        batches += [ratio] * (leaves >= BATCH_LEAVES)
        portable = ratio * batch / ifs * narrower[name][0] / narrower[name][2]
        portables += [portable] * (leaves >= BATCH_LEAVES)
        peers = [*others, "", "", ""][:3]
        rows.append([data.name, leaves, single, batch, ifs, *peers, singles[-1], ratio, portable])
    means = map(sets.geometric_mean, [singles, batches, portables])
    rows.append(["geometric mean", *[""] * 7, *means])
    header = [
        "set",
        "leaves",
        "`predict`",
        "`predict_batch`",
        "plain `if`s",
        "emlearn",
        "linfa",
        "smartcore",
    ]
    table(
        "Prediction (ns a row)",
        [
            *header,
            "`predict` × plain",
            f"batch × fastest (mean: {BATCH_LEAVES}+ leaves)",
            "with AVX2",
        ],
        rows,
    )
