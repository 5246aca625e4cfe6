"""Trains one model in each library, and saves it as a user would."""

import json
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import skl2onnx
import xgboost

from imports.case import Problem, Trained, answers

Settings = dict[str, Any]


def as_codes(problem: Problem) -> pd.DataFrame:
    """Categories as whole numbers, whose names the library never learns."""
    names = problem.x.select_dtypes("category")
    return problem.x.assign(**{name: problem.numbers()[name].astype("Int64") for name in names})


def of_booster(booster: Any, problem: Problem, x: pd.DataFrame, kinds: Any = None) -> Trained:
    def answer(rows: pd.DataFrame) -> pd.DataFrame:
        given = rows.to_numpy(float, na_value=np.nan) if kinds else rows
        data = xgboost.DMatrix(given, enable_categorical=True, feature_types=kinds)
        best = booster.attr("best_iteration")
        rounds = {"iteration_range": (0, int(best) + 1 if best else 0)}
        raw = booster.predict(data, output_margin=True, **rounds)
        return answers(booster.predict(data, **rounds), raw, problem.classes)

    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    cuts = [
        (column, cut)
        for tree in model.get("gbtree", model)["model"]["trees"]
        for column, cut, left in zip(
            tree["split_indices"], tree["split_conditions"], tree["left_children"], strict=True
        )
        if left >= 0 and x.dtypes.iloc[column] == "float64"
    ]
    return Trained(x, cuts, answer)


def of_xgboost(folder: Path, problem: Problem, settings: Settings) -> Trained:
    settings = {"max_depth": problem.depth, "nthread": 1, **settings}
    settings |= {"num_class": problem.classes} if problem.classes > 2 else {}
    x, kinds = problem.x, None
    if settings.pop("codes", False):
        x, kinds = as_codes(problem), ["q" if kind == "float64" else "c" for kind in x.dtypes]
    given = x.to_numpy(float, na_value=np.nan) if kinds else x
    data = xgboost.DMatrix(given, problem.y, enable_categorical=True, feature_types=kinds)
    stops, suffix = settings.pop("stops", False), settings.pop("suffix", "ubj")
    held_out = [(data.slice(range(0, 60)), "held")]
    stopping = (
        {"evals": held_out, "early_stopping_rounds": 2, "verbose_eval": False} if stops else {}
    )
    booster = xgboost.train(
        settings,
        data.slice(range(60, len(x))) if stops else data,
        40 if stops else problem.rounds,
        **stopping,
    )
    booster.save_model(folder / f"model.{suffix}")
    return of_booster(booster, problem, x, kinds)


def of_lightgbm(folder: Path, problem: Problem, settings: Settings) -> Trained:
    small = {"min_data_in_leaf": 4, "min_data_per_group": 4, "cat_smooth": 1, "verbose": -1}
    settings = {"max_depth": problem.depth, **small, **settings}
    settings |= {"num_class": problem.classes} if problem.classes > 2 else {}
    names = list(problem.x.select_dtypes("category"))
    x = as_codes(problem) if settings.pop("codes", False) else problem.x
    y = problem.y / problem.y.max() if "entropy" in settings["objective"] else problem.y
    model = lightgbm.train(
        settings, lightgbm.Dataset(x, y, categorical_feature=names), problem.rounds
    )
    model.save_model(folder / "model.txt")
    nodes = model.trees_to_dataframe().query("decision_type == '<='")
    cuts = [
        (list(x).index(name), cut)
        for name, cut in zip(nodes.split_feature, nodes.threshold, strict=True)
    ]
    return Trained(
        x,
        cuts,
        lambda rows: answers(
            model.predict(rows), model.predict(rows, raw_score=True), problem.classes
        ),
    )


def of_catboost(folder: Path, problem: Problem, settings: Settings) -> Trained:
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    x = problem.numbers()
    model = catboost.CatBoost(
        {"depth": problem.depth, "iterations": problem.rounds, **quiet, **settings}
    ).fit(x, problem.y)
    # These describe the build and the run, and would change a fixture each time.
    for key in ["catboost_version_info", "model_guid", "train_finish_time", "training"]:
        model.get_metadata()[key] = "{}"
    model.save_model(folder / "model.json", format="json")
    is_count = settings["objective"].startswith(("Poisson", "Tweedie"))
    kind = "Probability" if problem.classes else "Exponent" if is_count else "RawFormulaVal"
    cuts = [(column, cut) for column, borders in model.get_borders().items() for cut in borders]
    return Trained(
        x,
        cuts,
        lambda rows: answers(
            model.predict(rows, kind), model.predict(rows, "RawFormulaVal"), problem.classes
        ),
    )


def of_onnx(folder: Path, problem: Problem, settings: Settings) -> Trained:
    estimator, x, width = (
        settings["kind"](max_depth=problem.depth, random_state=0),
        problem.numbers(),
        settings.get("width", "f4"),
    )
    estimator.set_params(
        **{
            key: problem.rounds
            for key in ["n_estimators", "max_iter"]
            if key in estimator.get_params()
        }
    )
    estimator.fit(x.fillna(0).to_numpy(width), problem.y)
    graph = skl2onnx.to_onnx(
        estimator, x[:1].to_numpy(width), target_opset={"": 17, "ai.onnx.ml": 3}
    )
    return of_graph(folder, graph, problem, width)


def of_graph(folder: Path, graph: Any, problem: Problem, width: str) -> Trained:
    onnx.save(graph, folder / "model.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)

    def answer(rows: pd.DataFrame) -> pd.DataFrame:
        out = session.run(None, {"X": rows.to_numpy(width)})
        if not problem.classes:
            return answers(out[0], out[0], 0)
        return answers(pd.DataFrame(out[1]).to_numpy(), None, problem.classes, out[0])

    lists = {
        each.name: onnx.helper.get_attribute_value(each)
        for node in graph.graph.node
        for each in node.attribute
    }
    tensor = lists.get("nodes_splits") or lists.get("nodes_values_as_tensor")
    values = onnx.numpy_helper.to_array(tensor).tolist() if tensor else lists["nodes_values"]
    return Trained(
        problem.numbers(), list(zip(lists["nodes_featureids"], values, strict=True)), answer
    )


def of_every_mode(folder: Path, problem: Problem, _: Settings) -> Trained:
    """A `TreeEnsemble` of one stump for each kind of test, with and without missing values true."""
    count, helper, tensor = 14, onnx.helper, onnx.numpy_helper.from_array
    # The sets get a column of codes and no threshold, as the runtime truncates only some fractions.
    is_set = np.arange(count) % 7 == 6
    thresholds = np.where(is_set, 1e31, problem.random.integers(-2, 3, count))
    operator = helper.make_node(
        "TreeEnsemble",
        ["X"],
        ["Y"],
        domain="ai.onnx.ml",
        n_targets=1,
        tree_roots=range(count),
        nodes_modes=tensor(np.arange(count, dtype="u1") % 7),
        nodes_splits=tensor(thresholds.astype("f4")),
        nodes_featureids=np.where(is_set, 4, 3).tolist(),
        nodes_missing_value_tracks_true=[0] * 7 + [1] * 7,
        nodes_truenodeids=range(count),
        nodes_falsenodeids=range(count, 2 * count),
        nodes_trueleafs=[1] * count,
        nodes_falseleafs=[1] * count,
        membership_values=tensor(np.array([-1, 2, np.nan, 0, 1, 3, np.nan], "f4")),
        leaf_targetids=[0] * 2 * count,
        leaf_weights=tensor(problem.random.normal(size=2 * count).astype("f4")),
    )
    ends = [
        [helper.make_tensor_value_info(name, 1, [None, size])]
        for name, size in [("X", 6), ("Y", 1)]
    ]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 5)]
    graph = helper.make_model(
        helper.make_graph([operator], "modes", *ends), opset_imports=opsets, ir_version=10
    )
    return of_graph(folder, graph, problem, "f4")


def of_spark(folder: Path, problem: Problem, _: Settings) -> Trained:
    """XGBoost's Spark estimator, on two local workers."""
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession
    from xgboost.spark import SparkXGBClassifier

    spark = (
        SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    )
    x = problem.numbers()
    assembler = VectorAssembler(inputCols=list(x), outputCol="features", handleInvalid="keep")

    def frame(rows: pd.DataFrame) -> Any:
        return assembler.transform(spark.createDataFrame(rows))

    model = SparkXGBClassifier(num_workers=2, n_estimators=20).fit(frame(x.assign(label=problem.y)))
    model.get_booster().save_model(folder / "model.ubj")

    def answer(rows: pd.DataFrame) -> pd.DataFrame:
        found = model.transform(frame(rows)).collect()
        shares, raw = (
            np.array([row[key].toArray() for row in found])
            for key in ["probability", "rawPrediction"]
        )
        return answers(shares, raw[:, 1], 2, [int(row.prediction) for row in found])

    return Trained(x, of_booster(model.get_booster(), problem, x).cuts, answer)
