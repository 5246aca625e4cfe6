"""How time and memory grow with threads, rows and options."""

from collections.abc import Callable

import numpy as np

from bench import sets
from common.data import Data
from common.tools import dtree, table

MODELS: dict[str, dict[str, object]] = {
    "a tree of depth 10": {"algo": "cart", "prune": "none", "max_depth": 10},
    "50 rounds of boosting": {"algo": "boost", "trees": 50, "early_stopping": "false"},
    "a forest of 10": {"algo": "forest", "trees": 10},
}


def scaling(_: list[Data]) -> None:
    small, large, rows = sets.binary(200), sets.binary(2000), []
    for name, options in MODELS.items():
        measures = [
            sets.fit(data, **options, threads=threads)
            for data in [small, large]
            for threads in [1, 2]
        ]
        one, two, large_one, large_two = sets.in_turns(measures, patience=30)
        memory = [sets.peak_bytes(*sets.fit_command(data, **options)) for data in [small, large]]
        rows.append(
            [name, one / two, large_one / large_two, large_one / one, memory[1] / memory[0]]
        )
    header = [
        "two threads over one",
        "the same on ten times the rows",
        "their time",
        "their memory",
    ]
    table(f"Scaling from {small.name}", ["model", *header], rows)


def noise() -> Data:
    random = np.random.default_rng(0)
    return sets.generated(
        "noise_100k_x10", lambda: (random.random((100_000, 10)), random.integers(2, size=100_000))
    )


def chain(rows: int) -> Callable[[], float]:
    """The classes take turns along one feature, so each split parts off one row."""
    data = sets.generated(f"chain_{rows}", lambda: (np.arange(rows) * 1.5, np.arange(rows) % 2))
    return sets.fit(data, prune="none", optimize="true", max_leaves=rows // 2)


def corners(given: list[Data]) -> None:
    amounts = sets.friedman(100)

    def command(name: str, data: Data) -> Callable[[], float]:
        return lambda: sets.seconds(lambda: dtree(name, data.path, task=data.task, threads=1))

    measures = {
        f"`alpha = 0` on {amounts.name}, with and without `max_bytes = 32000`": [
            sets.fit(amounts, alpha=0, max_bytes=32000),
            sets.fit(amounts, alpha=0),
        ],
        f"`auto` and the default on {noise().name}": [
            sets.fit(noise(), algo="auto"),
            sets.fit(noise()),
        ],
        "`optimize` on chains of 800 and 400 rows": [chain(800), chain(400)],
        **{
            f"`sizes` and `train` on {data.name}": [command("sizes", data), command("train", data)]
            for data in [*given[:1], amounts]
        },
    }
    sets.pairs(
        "Options that cost time (s)",
        [[name, *sets.in_turns(pair)] for name, pair in measures.items()],
    )
