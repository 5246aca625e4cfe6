"""C4.5 against Weka's J48, and ID3 against its Id3."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from common.data import Array, Data
from common.model import routed
from common.tools import dtree, run, scratch, table

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
# J48 sees no gap between values less than 0.00001 apart. This exact factor opens every gap.
MAGNIFIED = 2.0**30


def ask(
    algorithm: str, data: Data, splits: list[tuple[Array, Array]], scale: float = 1
) -> pd.DataFrame:
    """The prediction, leaves and path for the test rows of each pair of row masks."""
    columns, head = {}, ["@relation data"]
    for index, (name, column) in enumerate(data.frame.items()):
        kind = "numeric"
        if index == len(data.numeric):
            column = pd.Series(data.y)
        if index == len(data.numeric) or not data.numeric[index]:
            codes = column if index == len(data.numeric) else pd.Series(pd.factorize(column)[0])
            column = codes.where(codes >= 0).astype("Int64")
            kind = "{" + ",".join(map(str, column.dropna().unique())) + "}"
        columns[name] = column * scale if kind == "numeric" else column
        head.append(f"@attribute column{index} {kind}")
    coded, files = pd.DataFrame(columns), []
    for number, rows in enumerate(mask for split in splits for mask in split):
        files.append(scratch("weka") / f"{number}.arff")
        body = coded[rows].to_csv(index=False, header=False, na_rep="?")
        files[-1].write_text("\n".join([*head, "@data", body]))
    printed = run("java", "-cp", JAR, Path(__file__).with_name("Leaves.java"), algorithm, *files)
    answers = pd.DataFrame(
        map(str.split, printed.splitlines()), columns=["label", "leaves", "path"]
    )
    return answers.astype({"label": int, "leaves": float})


def partition(answers: pd.DataFrame) -> set[tuple[int, ...]]:
    return {tuple(group) for group in answers.groupby("path").indices.values()}


def compare(sets: list[Data]) -> bool:
    rows = []
    model = scratch("weka") / "model.json"
    for data in (data for data in sets if data.complete and not data.regression):
        for ours, theirs in [("c45", "j48")] + [("id3", "id3")] * (not any(data.numeric)):
            dtree("train", data.path, algo=ours, out=model)
            leaves = routed(model, data).leaves()
            our_partition = {tuple(leaf.rows) for leaf in leaves}
            everything = [(np.ones(data.rows, dtype=bool),) * 2]
            answers = ask(theirs, data, everything)
            if partition(answers) == our_partition:
                verdict = "same"
            elif partition(ask(theirs, data, everything, MAGNIFIED)) == our_partition:
                verdict = "same once the columns are magnified"
            else:
                verdict = "DIFFERENT"
            labels = np.asarray(answers["label"])
            agreed = sum(int((labels[leaf.rows] == leaf.majority).sum()) for leaf in leaves)
            rows.append(
                [data.name, ours, len(leaves), len(partition(answers)), agreed / data.rows, verdict]
            )
    header = ["set", "algo", "leaves", "Weka's", "same predictions", "rows in each leaf"]
    table("C4.5 and ID3 against Weka", header, rows)
    return all(row[-1] != "DIFFERENT" for row in rows)
