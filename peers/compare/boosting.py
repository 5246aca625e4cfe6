"""Boosting's first rounds against LightGBM's, on a table whose few values leave binning no say."""

import io
import json

import lightgbm
import numpy as np
import pandas as pd

from common.data import Data
from common.tools import DTREE, dtree, run, scratch, table

ROWS, FEATURES, ROUNDS, LEAVES, MIN_LEAF = 4000, 5, 5, 8, 20
RATE, L2 = 0.3, 1.5


def difference(objective: str) -> tuple[bool, float]:
    """Whether each tree has the same splits, and the most that a row's raw score differs."""
    random = np.random.default_rng(1)
    x = random.integers(0, 9, (ROWS, FEATURES))
    amount = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 20 + random.normal(size=ROWS)
    y = amount if objective == "regression" else (amount > 1).astype(int)
    file, model = scratch("boosting") / "rows.csv", scratch("boosting") / "model.json"
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(file, index=False)
    sizes = {"trees": ROUNDS, "max_leaves": LEAVES, "min_leaf": MIN_LEAF, "max_features": FEATURES}
    dtree(
        "train",
        file,
        algo="boost",
        early_stopping="false",
        learning_rate=RATE,
        l2=L2,
        out=model,
        **sizes,
    )
    settings = {
        "objective": objective,
        "num_leaves": LEAVES,
        "min_data_in_leaf": MIN_LEAF,
        "learning_rate": RATE,
        "lambda_l2": L2,
        "verbose": -1,
    }
    theirs = lightgbm.train(settings, lightgbm.Dataset(x, y), ROUNDS)
    splits = theirs.trees_to_dataframe().dropna(subset="split_feature")
    their_splits = [
        (name.replace("Column_", "x"), int(cut))
        for name, cut in zip(splits["split_feature"], splits["threshold"], strict=True)
    ]
    nodes = json.loads(model.read_text())["nodes"]
    our_splits = [(node["feature"], int(node["at_most"])) for node in nodes if "feature" in node]
    raw = pd.read_csv(io.StringIO(run(DTREE, "predict", model, file, "--raw")))["raw"]
    return our_splits == their_splits, float(np.abs(raw - theirs.predict(x, raw_score=True)).max())


def compare(_: list[Data]) -> bool:
    rows = [(objective, *difference(objective)) for objective in ["regression", "binary"]]
    table(
        f"{ROUNDS} rounds of boosting against LightGBM",
        ["loss", "same splits", "raw scores differ by"],
        rows,
    )
    return all(same and gap < 1e-5 for _, same, gap in rows)
