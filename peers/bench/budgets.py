"""Held-out accuracy against measured flash, for each kind of model and for emlearn."""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np
from sklearn.ensemble import RandomForestClassifier

from bench.firmware import emlearn_flash, flash, in_c
from common.data import FOLDS, Data
from common.tools import ROOT, dtree, scratch, table
from compare import held_out

SETS = ["digits", "segment", "breast_cancer", "wine"]
BUDGETS = [250, 500, 1000, 2000, 4000]
# A pruned tree stops growing far sooner.
TREE_BUDGETS = [60, 90, 140, 2000, 4000]
KINDS: dict[str, dict[str, object]] = {
    "tree": {"algo": "cart", "criterion": "entropy"},
    "forest": {"algo": "forest"},
    "boosting": {"algo": "boost"},
}
Point = tuple[int, float]


def ours(data: Data, budget: int, options: dict[str, object]) -> Point:
    model = scratch("flash") / "model.json"
    dtree("train", data.path, task=data.task, out=model, max_bytes=budget, **options)
    return flash(in_c(model, "smallest")), held_out.ours(data, max_bytes=budget, **options).score


def theirs(data: Data) -> list[Point]:
    """The forests that no smaller one beats, on features that are scaled to 16 bits for nothing."""
    x, points = data.x, []
    if not (x == x.astype("int16")).all():
        x = ((x - x.min(0)) / np.ptp(x, axis=0).clip(1e-12) * 30_000).round()
    for trees, leaves in product([1, 3, 5, 10, 20], [4, 8, 16, 32, 64, 128]):
        forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, random_state=0)
        if trees == 1:
            forest.set_params(max_features=None, bootstrap=False)
        votes = np.zeros((data.rows, data.y.max() + 1))
        for held in (data.folds == fold for fold in range(FOLDS)):
            for tree in forest.fit(x[~held], data.y[~held]):
                votes[held, tree.predict(x[held]).astype(int)] += 1
        size = min(emlearn_flash(forest[0] if trees == 1 else forest, True).values())
        points.append((size, data.pooled(votes.argmax(1))))
    return [
        p
        for p in sorted(points)
        if not any(q[0] <= p[0] and q[1] >= p[1] and q != p for q in points)
    ]


def plot(curves: dict[str, dict[str, list[Point]]]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dtree", "font.size": 9})
    figure, panels = plt.subplots(2, 2, figsize=(8, 5.6), layout="constrained")
    for panel, (name, lines) in zip(panels.flat, curves.items(), strict=False):
        for (label, points), colour in zip(
            lines.items(), ["#0072b2", "#009e73", "#d55e00", "#777777"], strict=True
        ):
            panel.plot(
                *zip(*points, strict=True), marker="o", markersize=3, color=colour, label=label
            )
        panel.set(
            title=name, xscale="log", xlim=(150, 10_000), ylim=(0.7 if name == SETS[0] else 0.88, 1)
        )
        panel.set_xticks(
            [250, 500, 1000, 2000, 4000, 8000], ["250", "500", "1000", "2000", "4000", "8000"]
        )
        panel.minorticks_off()
        panel.grid(color="#eeeeee")
    figure.supxlabel("bytes of flash for the whole function, on a Cortex-M0")
    figure.supylabel("held-out accuracy")
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=4,
        frameon=False,
    )
    figure.savefig(ROOT / "docs/budgets.svg", metadata={"Date": None, "Creator": None})


def measure(given: list[Data]) -> None:
    curves, scores = {}, {}
    for data in (data for name in SETS for data in given if data.name == name):
        lines = {
            kind: [
                ours(data, budget, options)
                for budget in (TREE_BUDGETS if kind == "tree" else BUDGETS)
            ]
            for kind, options in KINDS.items()
        }
        scores[data.name] = [
            held_out.ours(data).score,
            *(line[BUDGETS.index(2000)][1] for line in lines.values()),
        ]
        curves[data.name] = {**lines, "emlearn": theirs(data)}
    rows = [
        [name, *each] for name, each in [*scores.items(), ("mean", np.mean([*scores.values()], 0))]
    ]
    table("Held-out accuracy at max_bytes = 2000", ["set", "default tree, no budget", *KINDS], rows)
    plot(curves)
