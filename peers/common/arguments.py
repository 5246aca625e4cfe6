"""The command line that the comparisons and the benchmarks share."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from common.tools import ROOT


def parse(name: str, description: str | None, parts: Iterable[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(f"peers/run {name}", description=description)
    parser.add_argument("--data", type=Path, default=ROOT / "data", help="a folder of CSV files")
    parser.add_argument("--sets", nargs="+", help="only the files with these stems")
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    return parser.parse_args()
