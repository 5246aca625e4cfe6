"""The library beside its yardsticks: a table beside a fit, and a loaded model beside its module."""

from pathlib import Path

from bench import sets
from common.data import Data
from common.tools import ROOT, dtree, scratch

DEPTH = 12
PAIRS = {
    "a table from columns, and one unpruned fit": ("table", "fit"),
    "`predict_batch`, at run time and generated": ("batch", "generated_batch"),
    "`predict_values`, and the generated `predict`": ("by_position", "generated"),
}


def measure(_: list[Data]) -> None:
    data, model = sets.continuous(200), scratch("library") / "model.json"
    dtree(
        "train",
        data.path,
        task=data.task,
        algo="cart",
        prune="none",
        max_depth=DEPTH,
        types="f32",
        out=model,
    )
    source = Path(__file__).with_suffix(".rs").read_text()
    source += f'dtree::dtree!(model = "{model}", name = tree);\nconst MODEL: &str = "{model}";\n'
    source += f'const FILE: &str = "{data.path}";\nconst WIDTH: usize = {len(data.numeric)};\n'
    dependencies = f'{sets.DEPENDENCY}dtree-learn = {{ path = "{ROOT}/dtree-learn" }}\n'
    times = sets.figures(
        sets.cargo(sets.crate("library", source, dependencies), "run", "--release")
    )
    rows = [[what, 1e3 * times[a][0], 1e3 * times[b][0]] for what, (a, b) in PAIRS.items()]
    sets.pairs(f"The library on {data.name} (ms)", rows)
