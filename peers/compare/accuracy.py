"""Each tool's defaults, on held-out rows."""

from collections.abc import Callable
from functools import partial

from common.data import Data
from common.tools import table
from compare import held_out
from compare.held_out import Result

# Ten folds say little about a smaller set.
LEAST_ROWS = 100


def means(
    title: str, sets: list[Data], tools: dict[str, Callable[[Data], Result]]
) -> dict[str, Result]:
    results = {name: [tool(data) for data in sets] for name, tool in tools.items()}
    averages = {name: Result.mean(column) for name, column in results.items()}
    rows = [[data.name, *row] for data, *row in zip(sets, *results.values(), strict=True)]
    table(title, ["set", *tools], [*rows, ["mean", *averages.values()]])
    return averages


def compare(sets: list[Data]) -> bool:
    """Fails if the default is worse on average than scikit-learn's, or C4.5 a point below J48."""
    tools: dict[str, Callable[[Data], Result]] = {
        "dtree": held_out.ours,
        "auto": partial(held_out.ours, algo="auto"),
        "scikit-learn": held_out.sklearn,
        "rpart": held_out.rpart,
    }
    passed = True
    if classified := [data for data in sets if data.rows >= LEAST_ROWS and not data.regression]:
        c45: dict[str, Callable[[Data], Result]] = {
            "c45": partial(held_out.ours, algo="c45"),
            "J48": held_out.j48,
        }
        mean = means("Held-out accuracy (leaves)", classified, {**tools, **c45})
        passed &= mean["dtree"].score >= mean["scikit-learn"].score
        passed &= mean["c45"].score >= mean["J48"].score - 0.01
    if estimated := [data for data in sets if data.rows >= LEAST_ROWS and data.regression]:
        mean = means("Held-out R² (leaves)", estimated, tools)
        passed &= mean["dtree"].score >= mean["scikit-learn"].score
    return passed
