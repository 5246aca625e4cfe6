"""Ensembles and probabilities at each tool's defaults, on held-out rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from common.data import FOLDS, Data
from common.tools import table
from compare import held_out
from compare.accuracy import LEAST_ROWS

# The accuracy and the log-loss, or R² alone.
Scores = list[float]


def ours(data: Data, **options: object) -> Scores:
    reports = held_out.reports(data, **options)
    score = held_out.pooled(data, reports)
    if data.regression:
        return [score]
    return [score, sum(report["log_loss"] * report["rows"] for report in reports) / data.rows]


def theirs(data: Data, model: Any, x: Any) -> Scores:
    answers = np.zeros(data.rows if data.regression else (data.rows, data.y.max() + 1))
    for held in (data.folds == fold for fold in range(FOLDS)):
        model.fit(x[~held], data.y[~held])
        answers[held] = (model.predict if data.regression else model.predict_proba)(x[held])
    if data.regression:
        return [data.pooled(answers)]
    right = answers[np.arange(data.rows), data.y].clip(np.finfo(float).eps)
    return [data.pooled(answers.argmax(axis=1)), float(-np.log(right).mean())]


def forest(data: Data) -> Scores:
    kind = RandomForestRegressor if data.regression else RandomForestClassifier
    return theirs(data, kind(random_state=0, n_jobs=-1), data.x)


def lightgbm(data: Data) -> Scores:
    columns = zip(data.frame.iloc[:, :-1].items(), data.numeric, strict=True)
    x = pd.DataFrame(
        {
            f"x{index}": column if numeric else column.astype("category")
            for index, ((_, column), numeric) in enumerate(columns)
        }
    )
    return theirs(
        data, (LGBMRegressor if data.regression else LGBMClassifier)(verbose=-1, n_jobs=1), x
    )


def compare(sets: list[Data]) -> bool:
    """Fails if either ensemble is on average half a point below its peer."""
    passed = True
    for title, regression in [("accuracy (log-loss)", False), ("R²", True)]:
        tools: dict[str, Callable[[Data], Scores]] = {
            "one tree": ours,
            **({} if regression else {"by log-loss": partial(ours, metric="log_loss")}),
            "forest": partial(ours, algo="forest"),
            "boost": partial(ours, algo="boost"),
            "scikit-learn's forest": forest,
            "LightGBM": lightgbm,
        }
        scored = {
            data.name: [tool(data) for tool in tools.values()]
            for data in sets
            if data.rows >= LEAST_ROWS and data.regression == regression
        }
        if not scored:
            continue
        scored["mean"] = np.mean(list(scored.values()), axis=0).tolist()
        rows = [
            [
                name,
                *(f"{own[0]:.4f}" + "".join(f" ({loss:.4f})" for loss in own[1:]) for own in row),
            ]
            for name, row in scored.items()
        ]
        table(f"Ensembles: held-out {title}", ["set", *tools], rows)
        our_forest, boost, their_forest, their_boost = (own[0] for own in scored["mean"][-4:])
        passed &= our_forest > their_forest - 0.005 and boost > their_boost - 0.005
    return passed
