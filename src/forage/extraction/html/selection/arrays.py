"""Array operations over a page's run of blocks."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def running(values: Floats) -> Floats:
    """Sums along the last axis such that `sums[end] - sums[start]` totals a range."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def shifted(values: Floats, by: int) -> Floats:
    """Each block's view of the block `by` places after it; -1 beyond the ends."""
    out = np.full(values.shape, -1.0)
    if by > 0:
        out[..., :-by] = values[..., by:]
    else:
        out[..., -by:] = values[..., :by]
    return out


def numbered(keys: Iterable[object]) -> Ints:
    """For each key, the position at which it first occurs."""
    first: dict[object, int] = {}
    return np.array([first.setdefault(key, position) for position, key in enumerate(keys)], np.intp)


def covering(start: Ints, end: Ints, values: Floats, count: int) -> Floats:
    """For each of `count` blocks, the sum of the values whose range holds it."""
    return np.cumsum(np.bincount(start, values, count + 1) - np.bincount(end, values, count + 1))[:count]
