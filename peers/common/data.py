"""Clean CSV files, with a header, the target last and missing cells empty."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
FOLDS = 10
# A numeric target with more values than this is an amount.
MOST_CLASSES = 30


@dataclass
class Data:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def cells(self) -> pd.DataFrame:
        return pd.read_csv(self.path, dtype=str, keep_default_na=False)

    @cached_property
    def frame(self) -> pd.DataFrame:
        frame = pd.read_csv(self.path, keep_default_na=False, na_values=[""])
        for column in frame.select_dtypes("bool"):
            frame[column] = frame[column].map({True: "true", False: "false"})
        return frame

    @property
    def rows(self) -> int:
        return len(self.frame)

    @cached_property
    def numeric(self) -> list[bool]:
        """By feature: whether it holds numbers."""
        return [pd.api.types.is_numeric_dtype(kind) for kind in self.frame.dtypes[:-1]]

    @property
    def complete(self) -> bool:
        return not self.frame.isna().any(axis=None)

    @cached_property
    def regression(self) -> bool:
        target = self.frame.iloc[:, -1]
        return bool(pd.api.types.is_numeric_dtype(target) and target.nunique() > MOST_CLASSES)

    @property
    def task(self) -> str:
        return "regression" if self.regression else "classification"

    @cached_property
    def x(self) -> Array:
        """The features as scikit-learn takes them: each text column one-hot, in its place."""
        columns = []
        for (_, column), numeric in zip(self.frame.iloc[:, :-1].items(), self.numeric, strict=True):
            hot = None if numeric else pd.get_dummies(column, dummy_na=column.isna().any())
            columns.append(column if hot is None else hot)
        return np.asarray(pd.concat(columns, axis=1), dtype=float)

    @cached_property
    def y(self) -> Array:
        """Amounts, or each class's index in sorted order."""
        target = np.asarray(self.frame.iloc[:, -1])
        if self.regression:
            return target.astype(float)
        return np.asarray(np.unique(target, return_inverse=True)[1])

    @cached_property
    def folds(self) -> Array:
        """A row's position among the rows of its class, or among all rows, modulo 10."""
        groups = np.zeros(self.rows) if self.regression else self.y
        return np.asarray(pd.Series(groups).groupby(groups).cumcount() % FOLDS)

    def pooled(self, predictions: Array) -> float:
        """The accuracy or R² of a prediction for every row."""
        if self.regression:
            return float(1 - ((self.y - predictions) ** 2).mean() / self.y.var())
        return float((self.y == predictions).mean())


def folder(path: Path, only: list[str] | None = None) -> list[Data]:
    return [Data(file) for file in sorted(path.glob("*.csv")) if not only or file.stem in only]
