import sys

import compare
from common import data
from common.arguments import parse
from compare import accuracy, boosting, cart, ensembles, metrics, search, weka

PARTS = {
    "cart": cart.compare,
    "weka": weka.compare,
    "metrics": metrics.compare,
    "accuracy": accuracy.compare,
    "boosting": boosting.compare,
    "ensembles": ensembles.compare,
    "size": search.at_size,
    "depth": search.at_depth,
}

arguments = parse("compare", compare.__doc__, PARTS)
sets = data.folder(arguments.data, arguments.sets)
failed = [part for part in arguments.parts if not PARTS[part](sets)]
print(f"\n{len(arguments.parts) - len(failed)} passed, {len(failed)} failed")
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
