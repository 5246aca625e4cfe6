"""The metrics of `dtree eval` against scikit-learn's functions, on `dtree predict`'s answers."""

from typing import Any

import numpy as np
from sklearn import metrics

from common.data import Data
from common.tools import DTREE, dtree, run, scratch, table
from compare.held_out import fold_files


def pairs(data: Data) -> list[tuple[Any, Any]]:
    (train, test), model = fold_files(data.path)[0], scratch("metrics") / "model.json"
    dtree("train", train, task=data.task, max_depth=4, out=model)
    report = dtree("eval", train, test=test, task=data.task, max_depth=4)
    actual = list(Data(test).cells.iloc[:, -1])
    predicted = run(DTREE, "predict", model, test).splitlines()[1:]
    if data.regression:
        amounts = np.array([actual, predicted], dtype=float)
        return [
            (report["rmse"], metrics.root_mean_squared_error(*amounts)),
            (report["mae"], metrics.mean_absolute_error(*amounts)),
            (report["r2"], metrics.r2_score(*amounts)),
        ]
    labels = [entry["label"] for entry in report["classes"]]
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        actual, predicted, labels=labels, zero_division=0
    )
    by_class = {"precision": precision, "recall": recall, "support": support}
    return [
        (report["accuracy"], metrics.accuracy_score(actual, predicted)),
        (report["confusion"], metrics.confusion_matrix(actual, predicted, labels=labels)),
        *(
            ([entry[name] for entry in report["classes"]], theirs)
            for name, theirs in by_class.items()
        ),
    ]


def compare(sets: list[Data]) -> bool:
    wrong = [
        data.name
        for data in sets
        if not all(np.allclose(*pair, rtol=1e-12, atol=0) for pair in pairs(data))
    ]
    table("Metrics against scikit-learn", ["sets", "that differ"], [[len(sets), wrong or "none"]])
    return not wrong
