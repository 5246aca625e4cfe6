"""Runs programs, and prints results."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
DTREE = TARGET / "release" / "dtree"


def scratch(name: str) -> Path:
    path = TARGET / "peers" / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def run(*command: object, **options: Any) -> str:
    done = subprocess.run(
        [str(part) for part in command], capture_output=True, text=True, **options
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return str(done.stdout)


def flags(options: dict[str, object]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def dtree(subcommand: str, file: Path, *switches: str, **options: object) -> Any:
    """The JSON that a subcommand prints."""
    return json.loads(run(DTREE, subcommand, file, "--json", *switches, *flags(options)))


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        cells = [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row]
        print("| " + " | ".join(cells) + " |", flush=True)
