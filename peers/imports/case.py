"""A model with the rows that try it hardest, written as `tests/imports.rs` reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.data import Array


@dataclass
class Problem:
    x: pd.DataFrame
    y: Array
    # 0 for an amount.
    classes: int
    random: np.random.Generator
    depth: int
    rounds: int

    def numbers(self) -> pd.DataFrame:
        """The features with each category as its code."""
        return self.x.apply(
            lambda c: c if c.dtype == float else c.cat.codes.replace(-1, np.nan)
        ).astype(float)


@dataclass
class Trained:
    x: pd.DataFrame
    # Each column's index with a threshold on it.
    cuts: list[tuple[int, float]]
    # The columns `prediction`, `p_*` and `raw*` for some rows.
    answers: Callable[[pd.DataFrame], pd.DataFrame]


def answers(linked: Any, raw: Any, classes: int, labels: Any = None) -> pd.DataFrame:
    linked = np.asarray(linked, dtype=float)
    if not classes:
        frame = pd.DataFrame({"prediction": linked.ravel()})
    else:
        shares = np.column_stack([1 - linked, linked]) if linked.ndim == 1 else linked
        frame = pd.DataFrame(shares).add_prefix("p_")
        frame.insert(0, "prediction", shares.argmax(axis=1) if labels is None else labels)
    if raw is None:
        return frame
    return frame.join(pd.DataFrame(np.asarray(raw, dtype=float)).add_prefix("raw"))


def generated(seed: int, classes: int) -> Problem:
    """Columns of unlike scales, with zeros, gaps and categories."""
    random, rows = np.random.default_rng(seed), 400
    scales = {"tiny": 1e-3, "plain": 1.0, "large": 3000.0}
    x = pd.DataFrame({name: random.normal(size=rows) * scale for name, scale in scales.items()})
    x["whole"] = random.integers(-3, 4, rows).astype(float)
    signal = (
        np.sin(x.tiny * 2000) + x.plain * (x.large > 0) + (x.whole == 0) + random.normal(size=rows)
    )
    for name, count in [("few", 3), ("many", 40)]:
        codes = random.integers(0, count, rows)
        signal += random.normal(size=count)[codes]
        x[name] = pd.Categorical.from_codes(
            codes, [f"k{code}" for code in random.permutation(count)]
        )
    x = x.mask(random.random(x.shape) < random.choice([0, 0.15], x.shape[1]))
    y = pd.qcut(signal, classes, labels=False) if classes else np.exp(signal / 3)
    return Problem(
        x, np.asarray(y), classes, random, int(random.integers(1, 7)), int(random.integers(1, 12))
    )


def neighbours(cut: float, types: str | None) -> list[float]:
    if types == "i16":
        return [float(np.clip(np.floor(cut) + step, -(2**15), 2**15 - 1)) for step in [-1, 0, 1, 2]]
    narrow = [
        float(np.nextafter(np.float32(cut), np.float32(end))) for end in [-np.inf, cut, np.inf]
    ]
    return (
        narrow
        if types
        else [*narrow, *(float(np.nextafter(cut, end)) for end in [-np.inf, cut, np.inf])]
    )


def hard_rows(
    trained: Trained, random: np.random.Generator, types: str | None, copies: int
) -> pd.DataFrame:
    """Rows on and beside every threshold, and rows with gaps and zeros."""
    x, numeric = trained.x, list(trained.x.select_dtypes(float))
    cuts = {(x.columns[column], cut) for column, cut in trained.cuts if abs(cut) < 1e30}
    edges = [(name, value) for name, cut in sorted(cuts) for value in neighbours(cut, types)]
    edges += [(name, value) for name in numeric for value in [0.0, -0.0, 1e-36, -1e-36]]
    edges = [*edges, *((name, np.nan) for name in x)] * copies
    rows = x.sample(len(edges) + 10 * copies, replace=True, random_state=random).reset_index(
        drop=True
    )
    for name in x:
        places = [place for place, edge in enumerate(edges) if edge[0] == name]
        rows.loc[places, name] = [edges[place][1] for place in places]
    if types:
        rows[numeric] = (
            rows[numeric].round() if types == "i16" else rows[numeric].astype("f4").astype(float)
        )
    return rows


def write(
    folder: Path,
    trained: Trained,
    random: np.random.Generator,
    types: str | None = None,
    copies: int = 4,
) -> None:
    rows = hard_rows(trained, random, types, copies)
    rows.to_csv(folder / "rows.csv", index=False)
    trained.answers(rows).to_csv(folder / "expected.csv", index=False)
    if types:
        (folder / "types").write_text(types)
