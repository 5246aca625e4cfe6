import bench
from bench import building, flash, library, prediction, sets, training
from common import data
from common.arguments import parse

PARTS = {
    "training": training.against_peers,
    "algorithms": training.other_algorithms,
    "scaling": training.scaling,
    "loading": training.loading,
    "building": building.measure,
    "prediction": prediction.measure,
    "library": library.measure,
    "flash": flash.measure,
}

arguments = parse("bench", bench.__doc__, PARTS)
given = data.folder(arguments.data, arguments.sets)
large = [each for each in given if arguments.sets or each.rows >= sets.LEAST_ROWS]
for part in arguments.parts:
    PARTS[part](given if part == "flash" else large)
