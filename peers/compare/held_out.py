"""Each tool's score over the same ten folds, pooled, with its trees' mean leaves."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from common.data import FOLDS, Data
from common.tools import dtree, run, scratch
from compare import weka


class Result(NamedTuple):
    score: float
    leaves: float

    def __str__(self) -> str:
        return f"{self.score:.4f} ({self.leaves:.0f})"

    @staticmethod
    def mean(results: list["Result"]) -> "Result":
        return Result(*np.mean(results, axis=0))


@cache
def fold_files(path: Path) -> list[tuple[Path, Path]]:
    data, files = Data(path), []
    for fold in range(FOLDS):
        train, test = (
            scratch("folds") / f"{data.name}-{fold}-{part}.csv" for part in ["train", "test"]
        )
        data.cells[data.folds != fold].to_csv(train, index=False)
        data.cells[data.folds == fold].to_csv(test, index=False)
        files.append((train, test))
    return files


def reports(data: Data, **options: object) -> list[Any]:
    """What `dtree eval` says of each fold."""

    def report(files: tuple[Path, Path]) -> Any:
        # `--test` would leave out copies of training rows, which the other tools are scored on.
        model = files[0].with_suffix(".json")
        dtree("train", files[0], out=model, task=data.task, threads=1, **options)
        return dtree("eval", files[1], model=model)

    with ThreadPoolExecutor() as pool:
        return list(pool.map(report, fold_files(data.path)))


def pooled(data: Data, reports: list[Any]) -> float:
    if data.regression:
        error = sum(report["rmse"] ** 2 * report["rows"] for report in reports) / data.rows
        return float(1 - error / data.y.var())
    return float(sum(report["accuracy"] * report["rows"] for report in reports) / data.rows)


def ours(data: Data, **options: object) -> Result:
    each = reports(data, **options)
    return Result(pooled(data, each), float(np.mean([report["leaves"] for report in each])))


def sklearn(data: Data, **options: object) -> Result:
    kind = DecisionTreeRegressor if data.regression else DecisionTreeClassifier
    predictions, leaves = np.zeros(data.rows), []
    for fold in range(FOLDS):
        held = data.folds == fold
        tree = kind(random_state=0, **options).fit(data.x[~held], data.y[~held])
        predictions[held] = tree.predict(data.x[held])
        leaves.append(tree.get_n_leaves())
    return Result(data.pooled(predictions), float(np.mean(leaves)))


def rpart(data: Data) -> Result:
    file, folds = scratch("rpart") / "data.csv", scratch("rpart") / "folds.txt"
    data.cells.assign(**{data.cells.columns[-1]: data.y}).to_csv(file, index=False)
    np.savetxt(folds, data.folds, fmt="%d")
    printed = run("Rscript", Path(__file__).with_name("rpart.R"), file, folds, data.task)
    predictions, leaves = np.loadtxt(printed.splitlines()).T
    return Result(data.pooled(predictions), float(leaves.mean()))


def j48(data: Data) -> Result:
    answers = weka.ask(
        "j48", data, [(data.folds != fold, data.folds == fold) for fold in range(FOLDS)]
    )
    predictions = np.zeros(data.rows)
    predictions[np.argsort(data.folds, kind="stable")] = answers["label"]
    return Result(data.pooled(predictions), float(answers["leaves"].mean()))
