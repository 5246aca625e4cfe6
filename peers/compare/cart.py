"""CART against scikit-learn: the same splits of the rows, and the same pruning.

Where two splits differ, exact arithmetic must show a tie, or that ours is better, which is a loss
of precision there: scikit-learn rounds features to 32 bits. Below such a node scikit-learn is
fitted again on each of our children, so every node of our tree gets compared.
"""

import itertools
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal, getcontext
from fractions import Fraction
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.tree._tree import Tree, ccp_pruning_path

from common.data import Array, Data
from common.model import Node, routed
from common.tools import dtree, scratch, table

getcontext().prec = 60


@dataclass
class Case:
    data: Data
    criterion: str
    max_depth: int
    min_leaf: int
    weights: Array

    def fit(self, rows: Array, depth: int) -> Any:
        """Our `min_leaf` counts weight, which scikit-learn takes as a share."""
        share = (self.min_leaf - 0.5) / self.weights[rows].sum()
        if depth == self.max_depth or share > 0.5:
            return None
        kind = DecisionTreeRegressor if self.data.regression else DecisionTreeClassifier
        tree = kind(
            criterion=self.criterion,
            max_depth=self.max_depth - depth,
            min_weight_fraction_leaf=share,
            random_state=0,
        )
        return tree.fit(self.data.x[rows], self.data.y[rows], self.weights[rows])

    def risk(self, rows: Array) -> Fraction:
        """Weight times impurity: exactly, or for entropy to 60 digits."""
        y, weights = self.data.y[rows], self.weights[rows]
        total = int(weights.sum())
        if self.data.regression:
            pairs = [
                (Fraction(str(value)), int(weight))
                for value, weight in zip(y, weights, strict=True)
            ]
            return Fraction(
                sum(w * v * v for v, w in pairs)
                - Fraction(sum(w * v for v, w in pairs)) ** 2 / total
            )
        counts = [int(count) for count in np.bincount(y, weights) if count]
        if self.criterion == "gini":
            return total - Fraction(sum(count * count for count in counts), total)
        return Fraction(
            sum(count * (Decimal(total) / count).ln() for count in counts) / Decimal(2).ln()
        )


def compare_splits(case: Case, root: Node, tally: Counter[str]) -> None:
    x = case.data.x.astype(np.float32)
    pending = [(root, 0, case.fit(root.rows, 0), 0)]
    while pending:
        node, depth, fitted, at = pending.pop()
        theirs: list[tuple[Array, int]] = []
        if fitted and fitted.tree_.children_left[at] >= 0:
            tree = fitted.tree_
            left = x[node.rows, tree.feature[at]].astype(float) <= tree.threshold[at]
            theirs = [
                (node.rows[left], tree.children_left[at]),
                (node.rows[~left], tree.children_right[at]),
            ]
        twins = {rows.tobytes(): child for rows, child in theirs}
        if set(twins) == {child.rows.tobytes() for child in node.children}:
            tally["same"] += 1
            pending += [
                (child, depth + 1, fitted, twins[child.rows.tobytes()]) for child in node.children
            ]
            continue
        our_risk = sum(case.risk(child.rows) for child in node.children or [node])
        their_risk = sum(case.risk(rows) for rows, _ in theirs or [(node.rows, 0)])
        tied = abs(float(our_risk - their_risk)) < 1e-40
        tally["tie" if tied else "precision" if our_risk < their_risk else "WORSE"] += 1
        pending += [
            (child, depth + 1, case.fit(child.rows, depth + 1), 0) for child in node.children
        ]


def as_sklearn(case: Case, root: Node) -> Any:
    """Our splits in a scikit-learn tree, so that ties in growth do not hide a fault in pruning."""
    fitted = case.fit(root.rows, 0)
    state = fitted.tree_.__getstate__()
    nodes = list(root.walk())
    index = {id(node): at for at, node in enumerate(nodes)}
    records = np.zeros(len(nodes), dtype=state["nodes"].dtype)
    for record, node in zip(records, nodes, strict=True):
        children = [index[id(child)] for child in node.children] or [-1, -1]
        record["left_child"], record["right_child"] = children
        record["weighted_n_node_samples"] = weight = case.weights[node.rows].sum()
        record["impurity"] = float(case.risk(node.rows)) / weight
    values = np.zeros((len(nodes), *state["values"].shape[1:]))
    fitted.tree_ = Tree(fitted.n_features_in_, fitted.tree_.n_classes, 1)
    fitted.tree_.__setstate__(
        {**state, "node_count": len(nodes), "nodes": records, "values": values}
    )
    return fitted


def compare_pruning(case: Case, root: Node, steps: Any, prune: Any, tally: Counter[str]) -> None:
    fitted = as_sklearn(case, root)
    theirs = np.asarray(ccp_pruning_path(fitted.tree_)["ccp_alphas"])
    ours = np.array([step["alpha"] for step in steps])
    # scikit-learn lists links that are equally weak one by one, and a useless one as about 0.
    close = np.isclose(ours[:, None], theirs[None, :], rtol=1e-7, atol=1e-13 * theirs[-1])
    tally[
        "sequence" if close.any(axis=0).all() and close.any(axis=1).all() else "WRONG SEQUENCE"
    ] += 1
    whole = fitted.tree_
    for step in sorted({len(ours) // 3, 2 * len(ours) // 3} - {len(ours) - 1}):
        fitted.tree_, fitted.ccp_alpha = whole, (ours[step] + ours[step + 1]) / 2
        fitted._prune_tree()
        their_sizes = fitted.tree_.weighted_n_node_samples.tolist()
        our_sizes = [case.weights[node.rows].sum() for node in prune(fitted.ccp_alpha).walk()]
        tally["pruned" if our_sizes == their_sizes else "WRONG PRUNING"] += 1


def compare_case(case: Case, tally: Counter[str]) -> None:
    folder, data = scratch("cart"), case.data
    file, model = folder / "weighted.csv", folder / "model.json"
    data.cells.assign(row_weight=case.weights).to_csv(file, index=False)
    options = {
        "task": data.task,
        "criterion": case.criterion,
        "max_depth": case.max_depth,
        "min_leaf": case.min_leaf,
        "weight": "row_weight",
        "out": model,
    }

    def prune(alpha: float) -> Node:
        dtree("train", file, **options, alpha=alpha)
        return routed(model, data)

    steps = dtree("train", file, "--pruning-table", **options, prune="none", folds=2)[
        "pruning_table"
    ]
    root = routed(model, data)
    compare_splits(case, root, tally)
    if root.children:
        compare_pruning(case, root, steps, prune, tally)


def compare(sets: list[Data]) -> bool:
    rows, passed = [], True
    kinds = ["same", "tie", "precision", "sequence", "pruned"]
    for data in (data for data in sets if all(data.numeric) and data.complete):
        tally: Counter[str] = Counter()
        criteria = ["squared_error"] if data.regression else ["gini", "entropy"]
        weightings = [
            np.ones(data.rows, dtype=int),
            np.random.default_rng(0).integers(1, 5, data.rows),
        ]
        for criterion, (depth, min_leaf), weights in itertools.product(
            criteria, [(3, 1), (8, 5), (100, 20), (100, 1)], weightings
        ):
            compare_case(Case(data, criterion, depth, min_leaf, weights), tally)
        faults = {kind: count for kind, count in tally.items() if kind not in kinds}
        passed &= not faults
        rows.append([data.name, *(tally[kind] for kind in kinds), faults or "none"])
    header = ["set", "same nodes", "exact ties", "its precision", "same sequences", "same prunings"]
    table("CART against scikit-learn", [*header, "faults"], rows)
    return passed
