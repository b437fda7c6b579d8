"""Boosted trees evaluated with array operations, with no walk down any tree.

Every split that a block fails rules out the leaves on that split's left. The leftmost leaf still
standing is where the block lands (Lucchese and others, "QuickScorer", 2015).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LEAVES = 16
_CHUNK = 256  # Blocks at a time, so that the work stays in the processor's cache.
_LOWEST_BIT = np.zeros(1 << LEAVES, np.uint8)
for _bit in range(LEAVES):
    _LOWEST_BIT[1 << _bit :: 2 << _bit] = _bit


@dataclass(frozen=True)
class Forest:
    """Test `t` is `rows[feature[t]] > threshold[t]`. `test` and `left` are (split, tree): the test
    that a split makes, and its left leaves as bits. `value` is (tree, leaf).
    """

    feature: NDArray[np.int16]
    threshold: NDArray[np.float32]
    test: NDArray[np.int32]
    left: NDArray[np.uint16]
    value: NDArray[np.float32]

    def chance(self, rows: NDArray[np.float32]) -> NDArray[np.float64]:
        margin = np.empty(rows.shape[1])
        offsets = np.arange(len(self.value))[:, None] * LEAVES
        for start in range(0, len(margin), _CHUNK):
            part = np.ascontiguousarray(rows[:, start : start + _CHUNK])
            right = (part.take(self.feature, axis=0) > self.threshold[:, None]).astype(np.uint16)
            ruled_out = np.zeros((len(self.value), part.shape[1]), np.uint16)
            for test, left in zip(self.test, self.left, strict=True):
                outcome = right.take(test, axis=0)
                outcome *= left[:, None]
                ruled_out |= outcome
            margin[start : start + _CHUNK] = self.value.take(_LOWEST_BIT.take(~ruled_out) + offsets).sum(
                axis=0
            )
        chance: NDArray[np.float64] = 1 / (1 + np.exp(-margin))
        return chance
