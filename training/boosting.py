"""Fitting a forest with LightGBM, and laying it out for `Forest`."""

from typing import Any

import lightgbm
import numpy as np

from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.forest import LEAVES, Forest

SEED = 7
PARAMETERS = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.05,
    "feature_fraction": 0.25,
    "max_bin": 31,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 0.5,
    "lambda_l2": 2.0,
    "extra_trees": True,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "seed": SEED,
    "verbose": -1,
}


def fit_forest(rows: np.ndarray, label: Floats, weight: Floats, trees: int, **changes: Any) -> Forest:
    """`rows` has one row per block."""
    booster = lightgbm.train(PARAMETERS | changes, lightgbm.Dataset(rows, label, weight=weight), trees)
    forest = _lay_out([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])
    np.testing.assert_allclose(forest.chance(rows[:500].T), booster.predict(rows[:500]), atol=1e-4)
    return forest


def _lay_out(trees: list[dict[str, Any]]) -> Forest:
    tests: dict[tuple[int, float], int] = {}
    test = np.zeros((LEAVES - 1, len(trees)), np.int32)
    left = np.zeros((LEAVES - 1, len(trees)), np.uint16)
    value = np.zeros((len(trees), LEAVES), np.float32)

    def place(node: dict[str, Any], tree: int, first_leaf: int) -> int:
        """The number of the leaf after this node's last."""
        if "leaf_value" in node:
            value[tree, first_leaf] = node["leaf_value"]
            return first_leaf + 1
        middle = place(node["left_child"], tree, first_leaf)
        # Rounded down, a single-precision threshold parts single-precision values as the exact one does.
        threshold = np.float32(node["threshold"])
        if float(threshold) > node["threshold"]:
            threshold = np.nextafter(threshold, np.float32("-inf"))
        test[middle - 1, tree] = tests.setdefault((node["split_feature"], float(threshold)), len(tests))
        left[middle - 1, tree] = (1 << middle) - (1 << first_leaf)
        return place(node["right_child"], tree, middle)

    for number, root in enumerate(trees):
        place(root, number, 0)
    features, thresholds = zip(*tests, strict=True)
    return Forest(np.array(features, np.int16), np.array(thresholds, np.float32), test, left, value)
