import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn import ensemble, tree

import imports
from common.data import Data
from common.tools import ROOT, scratch
from imports import case, parquet
from imports.case import Problem, Trained
from imports.libraries import (
    Settings,
    of_catboost,
    of_every_mode,
    of_lightgbm,
    of_onnx,
    of_spark,
    of_xgboost,
)

Recipe = tuple[Callable[[Path, Problem, Settings], Trained], int, Settings]
BAGS = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}
AMOUNTS = {
    of_xgboost: "reg:squarederror reg:absoluteerror count:poisson reg:gamma reg:tweedie",
    of_lightgbm: "regression huber poisson gamma cross_entropy cross_entropy_lambda",
    of_catboost: "RMSE MAE Poisson",
}
# A library, the number of classes, and the settings.
RECIPES: list[Recipe] = [
    *((fit, 0, {"objective": name}) for fit, names in AMOUNTS.items() for name in names.split()),
    (of_xgboost, 2, {"objective": "binary:logistic", "suffix": "json"}),
    (of_xgboost, 2, {"objective": "binary:logistic", "codes": True}),
    (of_xgboost, 2, {"objective": "binary:logistic", "booster": "dart", "rate_drop": 0.3}),
    (of_xgboost, 2, {"objective": "binary:logistic", "stops": True}),
    (of_xgboost, 2, {"objective": "binary:hinge"}),
    (of_xgboost, 4, {"objective": "multi:softprob", "num_parallel_tree": 2, "subsample": 0.6}),
    (of_xgboost, 3, {"objective": "multi:softprob", "stops": True, "suffix": "json"}),
    (of_lightgbm, 0, {"objective": "regression", "reg_sqrt": True, "use_missing": False}),
    (of_lightgbm, 0, {"objective": "regression", **BAGS}),
    (of_lightgbm, 2, {"objective": "binary", "sigmoid": 1.7, "zero_as_missing": True}),
    (of_lightgbm, 2, {"objective": "binary", "codes": True}),
    (of_lightgbm, 3, {"objective": "multiclass", **BAGS}),
    (of_lightgbm, 3, {"objective": "multiclassova", "boosting": "dart"}),
    (of_catboost, 2, {"objective": "Logloss", "nan_mode": "Max", "boost_from_average": True}),
    (of_catboost, 3, {"objective": "MultiClass"}),
    (of_catboost, 3, {"objective": "MultiClassOneVsAll", "grow_policy": "Lossguide"}),
    (of_onnx, 0, {"kind": tree.DecisionTreeRegressor}),
    (of_onnx, 0, {"kind": ensemble.RandomForestRegressor}),
    (of_onnx, 0, {"kind": ensemble.GradientBoostingRegressor}),
    (of_onnx, 2, {"kind": tree.DecisionTreeClassifier}),
    (of_onnx, 2, {"kind": ensemble.ExtraTreesClassifier}),
    (of_onnx, 2, {"kind": ensemble.GradientBoostingClassifier}),
    (of_onnx, 4, {"kind": tree.DecisionTreeClassifier}),
    (of_onnx, 3, {"kind": ensemble.RandomForestClassifier, "width": "f8"}),
    (of_onnx, 3, {"kind": ensemble.GradientBoostingClassifier}),
    (of_every_mode, 0, {}),
]
FIXTURES: dict[str, Recipe] = {
    "xgboost_json": (of_xgboost, 3, {"objective": "multi:softprob", "suffix": "json"}),
    "xgboost_codes": (of_xgboost, 2, {"objective": "binary:logistic", "codes": True}),
    "lightgbm": (of_lightgbm, 2, {"objective": "binary", "zero_as_missing": True}),
    "catboost": (of_catboost, 3, {"objective": "MultiClass"}),
    "onnx_tree": (of_onnx, 3, {"kind": tree.DecisionTreeClassifier}),
    "onnx_forest": (of_onnx, 3, {"kind": ensemble.RandomForestClassifier}),
    "onnx_boost": (of_onnx, 0, {"kind": ensemble.GradientBoostingRegressor}),
}


def make(folder: Path, recipe: Recipe, problem: Problem, types: str | None, copies: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    case.write(folder, recipe[0](folder, problem, recipe[2]), problem.random, types, copies)


def fixtures() -> None:
    data = Data(ROOT / "data/penguins.csv")
    x = data.frame.iloc[:, :-1].apply(
        lambda c: c.astype(float if c.dtype.kind in "if" else "category")
    )
    for name, recipe in FIXTURES.items():
        y = data.y if recipe[1] == 3 else (data.y == 1).astype(int if recipe[1] else float)
        problem = Problem(x, y, recipe[1], np.random.default_rng(0), 2, 2)
        make(
            ROOT / "tests/imports" / name,
            recipe,
            problem,
            "i16" if name == "onnx_boost" else None,
            1,
        )


parser = argparse.ArgumentParser("peers/run imports", description=imports.__doc__)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--spark", action="store_true", help="also train on Spark, which needs Java")
parser.add_argument("--fixtures", action="store_true", help="write the tests' files anew instead")
arguments = parser.parse_args()
if arguments.fixtures:
    fixtures()
    parquet.fixtures()
    sys.exit()
shutil.rmtree(scratch("imports"))
cases = [(recipe, types) for recipe in RECIPES for types in [None, "f32", "i16"]]
for index, (recipe, types) in enumerate(cases + [((of_spark, 2, {}), None)] * arguments.spark):
    problem = case.generated(1000 * arguments.seed + index, recipe[1])
    make(scratch("imports") / f"{index:03}_{recipe[0].__name__}", recipe, problem, types, 4)
test = ["cargo", "test", "--test", "imports", "every_case"]
environment = {**os.environ, "DTREE_MODELS": str(scratch("imports"))}
sys.exit(subprocess.run(test, cwd=ROOT, env=environment).returncode)
