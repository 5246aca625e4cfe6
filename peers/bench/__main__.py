import bench
from bench import (
    budgets,
    building,
    ensemble_prediction,
    ensemble_training,
    flash,
    growth,
    library,
    prediction,
    sets,
    training,
)
from common import data
from common.arguments import parse

PARTS = {
    "training": training.against_peers,
    "algorithms": training.other_algorithms,
    "boosting": ensemble_training.boosting,
    "forests": ensemble_training.forests,
    "scaling": growth.scaling,
    "growth": growth.corners,
    "loading": training.loading,
    "building": building.measure,
    "long-builds": building.long_builds,
    "prediction": prediction.measure,
    "boosted-prediction": ensemble_prediction.boosted,
    "forest-prediction": ensemble_prediction.forests,
    "library": library.measure,
    "flash": flash.measure,
    "flash-estimates": flash.estimates,
    "budgets": budgets.measure,
}

arguments = parse("bench", bench.__doc__, PARTS)
given = data.folder(arguments.data, arguments.sets)
large = [each for each in given if arguments.sets or each.rows >= sets.LEAST_ROWS]
for part in arguments.parts:
    PARTS[part](given if part.startswith(("flash", "budgets")) else large)
