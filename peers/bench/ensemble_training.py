"""Boosting and forests on one thread, at equal settings, from columns in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import daal4py
import lightgbm
import numpy as np
import sklearn.ensemble
import sklearnex.ensemble
import xgboost

from bench import sets
from common.data import Data
from common.tools import dtree, scratch, table

TREES, LEAVES, BINS, MIN_LEAF, RATE, L2 = 100, 31, 255, 20, 0.1, 1.0
# scikit-learn's forest takes minutes on more.
FOREST_ROWS = 60_000

daal4py.daalinit(nthreads=1)


@dataclass
class Entrant:
    """Trains on four fifths of the rows, and then scores the others."""

    seconds: Callable[[], float]
    score: Callable[[], float]


def ours(data: Data, **options: object) -> Entrant:
    train, test = (sets.part(data, is_test(data) == side, f"fifths/{side}") for side in [0, 1])
    model, metric = scratch("fifths") / "model.json", "r2" if data.regression else "accuracy"
    options = {"task": data.task, "trees": TREES, "threads": 1, **options}

    def score() -> float:
        dtree("train", train.path, **options, out=model)
        return float(dtree("eval", test.path, model=model)[metric])

    return Entrant(sets.fit(train, **options), score)


def is_test(data: Data) -> Any:
    return data.folds >= 8


def theirs(data: Data, x: Any, model: Any) -> Entrant:
    test = is_test(data)
    train, y = x[~test], data.y[~test]
    return Entrant(
        lambda: sets.seconds(lambda: model.fit(train, y)),
        lambda: float(model.score(x[test], data.y[test])),
    )


def race(*entrants: Entrant) -> list[tuple[float, float]]:
    times = sets.in_turns([entrant.seconds for entrant in entrants])
    return [(time, entrant.score()) for time, entrant in zip(times, entrants, strict=True)]


def trees_per_round(data: Data) -> int:
    classes = len(np.unique(data.y))
    return 1 if data.regression or classes == 2 else classes


def lightgbm_model(data: Data, rounds: int, leaves: int) -> Any:
    kind: Any = lightgbm.LGBMRegressor if data.regression else lightgbm.LGBMClassifier
    sizes = {"n_estimators": rounds, "num_leaves": leaves, "min_child_samples": MIN_LEAF}
    return kind(**sizes, max_bin=BINS, learning_rate=RATE, reg_lambda=L2, n_jobs=1, verbose=-1)


def xgboost_model(data: Data) -> Any:
    kind = xgboost.XGBRegressor if data.regression else xgboost.XGBClassifier
    shape = {"n_estimators": TREES, "max_leaves": LEAVES, "max_depth": 0, "max_bin": BINS}
    rates = {"learning_rate": RATE, "reg_lambda": L2}
    return kind(**shape, **rates, grow_policy="lossguide", enable_categorical=True, n_jobs=1)


def boosting_options(data: Data) -> dict[str, object]:
    sizes = {"max_leaves": LEAVES, "bins": BINS, "min_leaf": MIN_LEAF}
    rates = {"learning_rate": RATE, "l2": L2, "max_features": len(data.numeric)}
    return {"algo": "boost", "early_stopping": "false", **sizes, **rates}


def boosted(data: Data) -> list[tuple[float, float]]:
    x = sets.categorical(data)
    peers = [lightgbm_model(data, TREES, LEAVES), xgboost_model(data)]
    return race(ours(data, **boosting_options(data)), *(theirs(data, x, peer) for peer in peers))


def forest_shape(data: Data) -> dict[str, int]:
    """dtree's defaults: Breiman's for classes, and for amounts half the features and 5 rows."""
    width = len(data.numeric)
    features = -(-width // 2) if data.regression else round(width**0.5)
    return {"max_features": features, "min_leaf": 5 if data.regression else 1}


def forest_model(data: Data, library: Any) -> Any:
    """Text is one-hot here, so each node draws the same share of the columns."""
    kind = library.RandomForestRegressor if data.regression else library.RandomForestClassifier
    shape = forest_shape(data)
    features = round(shape["max_features"] * data.x.shape[1] / len(data.numeric))
    return kind(TREES, max_features=features, min_samples_leaf=shape["min_leaf"], n_jobs=1)


def forest(data: Data) -> list[tuple[float, float]]:
    x = np.asarray(data.x, dtype="float32")
    peers = [
        theirs(data, x, forest_model(data, each)) for each in [sklearn.ensemble, sklearnex.ensemble]
    ]
    return race(ours(data, algo="forest", **forest_shape(data)), *peers)


def report(title: str, peers: list[str], results: dict[str, list[tuple[float, float]]]) -> None:
    rows: list[list[object]] = []
    ratios = {
        name: [time / own[0] for time, _ in others] for name, (own, *others) in results.items()
    }
    for name, result in results.items():
        scores = " / ".join(f"{score:.3f}" for _, score in result)
        rows.append([name, *(time for time, _ in result), *ratios[name], scores])
    means = [sets.geometric_mean(list(column)) for column in zip(*ratios.values(), strict=True)]
    header = ["set", "dtree", *peers, *(f"× {peer}" for peer in peers), "held-out scores"]
    table(title, header, [*rows, ["geometric mean", "", "", "", *means, ""]])


def boosting(given: list[Data]) -> None:
    made = [sets.binary(20, gaps=0.1), sets.binary(200), sets.continuous(20), sets.friedman()]
    results = {data.name: boosted(data) for data in given + made}
    report("Boosting on one thread (s)", ["LightGBM", "XGBoost"], results)


def forests(given: list[Data]) -> None:
    small = [data for data in given if data.rows <= FOREST_ROWS and data.complete]
    results = {data.name: forest(data) for data in [*small, sets.continuous(20), sets.friedman()]}
    report("A forest on one thread (s)", ["scikit-learn", "oneDAL"], results)
