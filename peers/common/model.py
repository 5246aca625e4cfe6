"""Reads a saved model as docs/model-format.md describes it, and routes rows through it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from common.data import Array, Data


@dataclass
class Node:
    """A saved node, with the indices of the rows that reach it."""

    saved: Any
    rows: Array
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    @property
    def majority(self) -> int:
        return int(max(self.saved["counts"], key=lambda count: count[1])[0])


def routed(path: Path, data: Data) -> Node:
    """The tree of a model that was trained on `data`, which has no missing cells."""
    model = json.loads(path.read_text())
    fields = {feature["name"]: feature for feature in model["features"]}
    columns = {name: np.asarray(data.frame[saved["column"]]) for name, saved in fields.items()}
    nodes = iter(model["nodes"])

    def read(rows: Array) -> Node:
        saved = next(nodes)
        if "feature" not in saved:
            return Node(saved, rows)
        values = columns[saved["feature"]][rows]
        if "each" in saved:
            sides = [values == label for label in saved["each"]]
        elif "among" in saved:
            sides = [np.isin(values, saved["among"]), ~np.isin(values, saved["among"])]
        else:
            sides = [values <= float(saved["at_most"]), values > float(saved["at_most"])]
        return Node(saved, rows, [read(rows[side]) for side in sides])

    return read(np.arange(data.rows))
