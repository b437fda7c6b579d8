"""Array operations over a page's run of blocks."""

from collections.abc import Iterable
from itertools import count as counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Rows = NDArray[np.float32]


def ints(values: list[int]) -> Ints:
    return np.fromiter(values, np.intp, len(values))


def stacked(parts: Iterable[NDArray[Any]]) -> Rows:
    """Single rows and blocks of rows, one under another."""
    return np.concatenate([part[None] if part.ndim == 1 else part for part in parts], dtype=np.float32)


def running(values: Floats) -> Floats:
    """Sums along the last axis such that `sums[end] - sums[start]` totals a range."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def within(sums: Floats, start: Ints, end: Ints) -> Floats:
    """From `running` sums, the total of each range."""
    return sums.take(end, axis=-1, mode="clip") - sums.take(start, axis=-1, mode="clip")


def shifted(values: Floats, by: int) -> Floats:
    """Each block's view of the block `by` places after it; -1 beyond the ends."""
    out = np.empty(values.shape)
    if by > 0:
        out[..., :-by], out[..., -by:] = values[..., by:], -1
    else:
        out[..., -by:], out[..., :-by] = values[..., :by], -1
    return out


def numbered(keys: list[Any]) -> Ints:
    """For each key, the position at which it first occurs."""
    first: dict[object, int] = {}
    return np.fromiter(map(first.setdefault, keys, counter()), np.intp, len(keys))


def covering(start: Ints, end: Ints, values: Floats, count: int) -> Floats:
    """For each of `count` blocks, the sum of the values whose range holds it."""
    return (np.bincount(start, values, count + 1) - np.bincount(end, values, count + 1)).cumsum()[:count]


def covering_rows(start: Ints, end: Ints, marked: Flags, count: int) -> Ints:
    """For each row of `marked`, how many of the ranges that it marks hold each block."""
    row, which = np.divmod(np.flatnonzero(marked), len(start))
    row *= count + 1
    size = len(marked) * (count + 1)
    steps = np.bincount(row + start[which], minlength=size) - np.bincount(row + end[which], minlength=size)
    return steps.cumsum().reshape(-1, count + 1)[:, :count]


def last_where(flags: Flags, position: Ints) -> Ints:
    """For each block, the nearest flagged one at or before it, or -1."""
    return np.maximum.accumulate(np.where(flags, position, -1))
