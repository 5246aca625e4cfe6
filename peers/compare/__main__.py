import argparse
import sys
from pathlib import Path

import compare
from common import data
from common.tools import ROOT
from compare import accuracy, cart, metrics, search, weka

PARTS = {
    "cart": cart.compare,
    "weka": weka.compare,
    "metrics": metrics.compare,
    "accuracy": accuracy.compare,
    "size": search.at_size,
    "depth": search.at_depth,
}

parser = argparse.ArgumentParser("peers/run compare", description=compare.__doc__)
parser.add_argument("--data", type=Path, default=ROOT / "data", help="a folder of CSV files")
parser.add_argument("--sets", nargs="+", help="only the files with these stems")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
arguments = parser.parse_args()
sets = data.folder(arguments.data, arguments.sets)
failed = [part for part in arguments.parts if not PARTS[part](sets)]
print(f"\n{len(arguments.parts) - len(failed)} passed, {len(failed)} failed")
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
