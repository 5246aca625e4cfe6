"""The metrics of `dtree eval` against scikit-learn's functions, on `dtree predict`'s answers.

The tree is shallow, so many rows tie. Each set is scored as it is, and with random weights.
"""

import io
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

from common.data import Array, Data
from common.tools import DTREE, dtree, run, scratch, table
from compare.held_out import fold_files

Pairs = list[tuple[Any, Any]]


def of_amounts(report: Any, actual: Array, predicted: Array, weights: Array) -> Pairs:
    functions = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    amounts = actual.astype(float), predicted.astype(float)
    return [(report[key], f(*amounts, sample_weight=weights)) for key, f in functions.items()]


def of_answers(report: Any, actual: Array, predicted: Array, weights: Array) -> Pairs:
    labels = [entry["label"] for entry in report["classes"]]

    def theirs(function: Any, **more: object) -> Any:
        return function(actual, predicted, sample_weight=weights, **more)

    by_class = theirs(metrics.precision_recall_fscore_support, labels=labels, zero_division=0)
    scope = (
        {"average": "macro"} if report["positive"] is None else {"pos_label": report["positive"]}
    )
    overall = {
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "f1": metrics.f1_score,
    }
    return [
        (report["accuracy"], theirs(metrics.accuracy_score)),
        (report["balanced_accuracy"], theirs(metrics.balanced_accuracy_score)),
        (report["confusion"], theirs(metrics.confusion_matrix, labels=labels)),
        *((report[key], theirs(f, zero_division=0, **scope)) for key, f in overall.items()),
        *(
            ([entry[key] for entry in report["classes"]], values)
            for key, values in zip(["precision", "recall", "f1", "support"], by_class, strict=True)
        ),
    ]


def of_probabilities(report: Any, actual: Array, shares: pd.DataFrame, weights: Array) -> Pairs:
    labels = [entry["label"] for entry in report["classes"]]
    # The shares are printed as the shortest text of an f32.
    columns = shares.reindex(columns=[f"p({label})" for label in labels], fill_value="0")
    p = np.asarray(columns, dtype="float32").astype(float)
    y = np.array([labels.index(label) for label in actual])
    ranked = [labels.index(report["positive"])] if report["positive"] else np.unique(y)
    every = {"sample_weight": weights, "labels": range(len(labels))}
    losses = {"log_loss": metrics.log_loss, "brier": metrics.brier_score_loss}
    pairs = [(report[key], function(y, p, **every)) for key, function in losses.items()]
    rankings = {"auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
    for key, function in rankings.items() if len(np.unique(y)) > 1 else []:
        each = [function(y == own, p[:, own], sample_weight=weights) for own in ranked]
        pairs.append((report[key], np.mean(each)))
    return pairs


def pairs(data: Data, weighted: bool) -> Pairs:
    (train, test), folder = fold_files(data.path)[0], scratch("metrics")
    model, scored, cells = folder / "model.json", folder / "rows.csv", Data(test).cells
    dtree("train", train, task=data.task, max_depth=4, out=model)
    weights = (
        np.random.default_rng(0).uniform(1, 3, len(cells)) if weighted else np.ones(len(cells))
    )
    cells.assign(row_weight=weights).to_csv(scored, index=False)
    report = dtree("eval", scored, model=model, weight="row_weight")
    printed = run(DTREE, "predict", model, test, *([] if data.regression else ["--proba"]))
    answers = pd.read_csv(io.StringIO(printed), dtype=str, keep_default_na=False)
    actual, predicted = np.array(cells.iloc[:, -1]), np.array(answers["prediction"])
    if data.regression:
        return of_amounts(report, actual, predicted, weights)
    with warnings.catch_warnings():
        # A small fold may lack a class.
        warnings.simplefilter("ignore")
        return of_answers(report, actual, predicted, weights) + of_probabilities(
            report, actual, answers, weights
        )


def compare(sets: list[Data]) -> bool:
    wrong = [
        data.name
        for data in sets
        if not all(
            np.allclose(*pair, rtol=1e-12, atol=1e-15)
            for weighted in [False, True]
            for pair in pairs(data, weighted)
        )
    ]
    table("Metrics against scikit-learn", ["sets", "that differ"], [[len(sets), wrong or "none"]])
    return not wrong
