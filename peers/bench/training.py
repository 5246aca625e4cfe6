"""Training an unpruned tree, from columns in memory, and reading a file."""

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bench import sets
from bench.sets import UNLIMITED, best, seconds
from common.data import Data
from common.tools import dtree, table

PEERS = ["scikit-learn", "scry-learn", "linfa-trees", "smartcore"]


def ours(data: Data, **options: object) -> float:
    options = {"threads": 1, **options}
    return best(lambda: float(dtree("train", data.path, **options)["train_seconds"]))


def sklearn(data: Data, **options: object) -> list[float]:
    tree = (DecisionTreeRegressor if data.regression else DecisionTreeClassifier)(**options)
    x, y = data.x.astype("float32", order="F"), data.y
    return [best(lambda: seconds(lambda: tree.fit(x, y))), data.pooled(tree.predict(x))]


def against_peers(given: list[Data]) -> None:
    made = [sets.continuous(20), sets.continuous(200), sets.continuous(10, 1000), sets.friedman()]
    rows, of_fastest, of_sklearn = [], [], []
    for data in given + made:
        numbers = sets.as_numbers(data)
        for depth in [UNLIMITED, 10]:
            options = {"task": data.task, "algo": "cart", "prune": "none", "max_depth": depth}
            peers, time = {"scikit-learn": sklearn(data, max_depth=depth)}, ours(data, **options)
            peers |= sets.native("train", numbers, data.task, depth)
            time = min(time, ours(data, **options))
            score = dtree("train", data.path, **options)["score"]
            # Subsets of categories beat one-hot columns, so only numbers must agree closely.
            gap = score - peers["scikit-learn"][1]
            assert abs(gap) < (0.002 if all(data.numeric) else 0.03), (data.name, score, peers)
            of_fastest.append(min(figure[0] for figure in peers.values()) / time)
            of_sklearn.append(peers["scikit-learn"][0] / time)
            times = [1e3 * peers[name][0] if name in peers else "" for name in PEERS]
            spread = max(abs(figure[1] - score) for figure in peers.values())
            rows.append(
                [
                    data.name,
                    "any" if depth == UNLIMITED else depth,
                    1e3 * time,
                    *times,
                    of_fastest[-1],
                    of_sklearn[-1],
                    f"{spread:.3f}",
                ]
            )
    rows.append(
        ["geometric mean", *[""] * 6, *map(sets.geometric_mean, [of_fastest, of_sklearn]), ""]
    )
    table(
        "Training on one thread (ms)",
        ["set", "depth", "dtree", *PEERS, "× fastest", "× scikit-learn", "scores differ by"],
        rows,
    )


def other_algorithms(given: list[Data]) -> None:
    rows = []
    for data in (data for data in [*given, sets.continuous(20)] if not data.regression):
        times = [
            ours(data, algo="id3"),
            ours(data, algo="c45"),
            sklearn(data, criterion="entropy")[0],
        ]
        rows.append([data.name, *(1e3 * time for time in times)])
    table(
        "ID3 and C4.5, its pruning included (ms)",
        ["set", "id3", "c45", "scikit-learn by entropy"],
        rows,
    )


def loading(given: list[Data]) -> None:
    made = [sets.continuous(200), sets.continuous(2000), sets.continuous(200, digits=17)]
    times = {
        data.name: sets.native("load", data.path)
        for data in [*(data for data in given if not data.regression), *made]
    }
    rows = [
        [name, 1e3 * time["dtree"][0], 1e3 * time["csv"][0], time["dtree"][0] / time["csv"][0]]
        for name, time in times.items()
    ]
    table("Reading a file (ms)", ["set", "dtree", "a bare `csv` loop", "ratio"], rows)
    memory = sets.peak_bytes(sets.native_program(), "load-once", made[1].path)
    ratios = [
        [
            "time for ten times the rows",
            times[made[1].name]["dtree"][0] / times[made[0].name]["dtree"][0],
        ],
        ["peak memory over the typed columns", memory / (2_000_000 * 21 * 4)],
    ]
    table("Reading 2 million rows", ["what", "ratio"], ratios)
