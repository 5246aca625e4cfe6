import argparse
from pathlib import Path

import bench
from bench import building, flash, prediction, sets, training
from common import data
from common.tools import ROOT

PARTS = {
    "training": training.against_peers,
    "algorithms": training.other_algorithms,
    "scaling": training.scaling,
    "loading": training.loading,
    "building": building.measure,
    "prediction": prediction.measure,
    "flash": flash.measure,
}

parser = argparse.ArgumentParser("peers/run bench", description=bench.__doc__)
parser.add_argument("--data", type=Path, default=ROOT / "data", help="a folder of CSV files")
parser.add_argument("--sets", nargs="+", help="only the files with these stems")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
arguments = parser.parse_args()
given = data.folder(arguments.data, arguments.sets)
large = [each for each in given if arguments.sets or each.rows >= sets.LEAST_ROWS]
for part in arguments.parts:
    PARTS[part](given if part == "flash" else large)
