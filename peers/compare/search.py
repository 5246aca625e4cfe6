"""`optimize = true` against greedy trees of the same size, and against proven optima."""

import multiprocessing
import time
from functools import partial

import numpy as np
from pycontree import ConTree

from common.data import Data
from common.tools import dtree, table
from compare import held_out
from compare.accuracy import LEAST_ROWS
from compare.held_out import Result

CONTREE_SECONDS = 120


def leaves_to_match(data: Data, leaves: int, score: float) -> str:
    """The fewest leaves, in steps of a tenth, at which scikit-learn reaches the score."""
    for ratio in np.arange(1.0, 4.05, 0.1):
        if held_out.sklearn(data, max_leaf_nodes=round(leaves * ratio)).score >= score:
            return f"{ratio:.1f}×"
    return "over 4×"


def at_size(sets: list[Data]) -> bool:
    """Fails if the search is worse on average than scikit-learn at the same size."""
    passed = True
    for leaves in [16, 32]:
        rows, groups = [], dict[str, list[list[Result]]]()
        for data in (data for data in sets if data.rows >= LEAST_ROWS):
            greedy = partial(held_out.sklearn, data)
            results = [
                held_out.ours(data, optimize="true", max_leaves=leaves),
                greedy(max_leaf_nodes=leaves),
                greedy(max_leaf_nodes=2 * leaves),
            ]
            ours, same, doubled = (result.score for result in results)
            limited = not data.regression and doubled >= same + 0.01
            for group in [data.task] + ["classification, limited by size"] * limited:
                groups.setdefault(group, []).append(results)
            needed = leaves_to_match(data, leaves, ours) if limited else ""
            rows.append([data.name, *results, f"{100 * (ours - same):+.1f}", needed])
        for group, members in groups.items():
            mean = [Result.mean(list(column)) for column in zip(*members, strict=True)]
            passed &= mean[0].score >= mean[1].score
            rows.append(
                [f"mean of {group}", *mean, f"{100 * (mean[0].score - mean[1].score):+.1f}", ""]
            )
        header = [
            "set",
            "dtree",
            "scikit-learn",
            "with twice the leaves",
            "points",
            "leaves to match",
        ]
        table(f"Held-out score (leaves) within {leaves} leaves", header, rows)
    return passed


def prove(data: Data) -> tuple[float, float]:
    x, y, start = data.x, data.y, time.perf_counter()
    tree = ConTree(max_depth=3, time_limit=2 * CONTREE_SECONDS)
    tree.fit(x, y)
    return time.perf_counter() - start, data.pooled(tree.predict(x))


def at_depth(sets: list[Data]) -> bool:
    """Fails if the search is on average over a point below the optimum."""
    rows = []
    for data in (
        data for data in sets if all(data.numeric) and data.complete and not data.regression
    ):
        with multiprocessing.Pool(1) as pool:
            try:
                seconds, optimum = pool.apply_async(prove, [data]).get(CONTREE_SECONDS)
            except multiprocessing.TimeoutError:
                continue
        ours = dtree(
            "train",
            data.path,
            task=data.task,
            optimize="true",
            max_depth=3,
            prune="none",
            threads=1,
        )
        rows.append([data.name, ours["score"], optimum, ours["train_seconds"], seconds])
    mean = np.array([row[1:] for row in rows], dtype=float).mean(axis=0)
    header = ["set", "dtree", "ConTree", "dtree, s", "ConTree, s"]
    table("Training accuracy at depth 3", header, [*rows, ["mean", *mean]])
    return bool(mean[0] >= mean[1] - 0.01)
