"""A small neural network that reads each block, lets the blocks around it have a say, and scores it."""

from dataclasses import dataclass

import numpy as np

from forage.extraction.html.selection.arrays import Floats, Ints, Rows

# BLAS shares a large product out among threads, which then spin and cost more CPU than the work does.
_ROWS_AT_ONCE = 16
_BLOCKS_AT_ONCE, _INPUTS_AT_ONCE = 512, 64  # These bound the memory that a long page takes.
LEAST_SAY = 0.02


def squashed(rows: Rows) -> Rows:
    """Counts and sizes matter by their order of magnitude, and shares stay much as they are."""
    out = np.abs(rows)
    out += 1
    np.log(out, out=out)  # Several times as quick as `log1p`.
    return np.copysign(out, rows, out=out)


def _layer(inputs: Rows, weights: Rows) -> Rows:
    """The last row of `weights` is the bias."""
    count = len(inputs)
    whole = count - count % _ROWS_AT_ONCE
    out = np.empty((count, weights.shape[1]), np.float32)
    batches = inputs[:whole].reshape(-1, _ROWS_AT_ONCE, inputs.shape[1])
    np.matmul(batches, weights[:-1], out=out[:whole].reshape(-1, _ROWS_AT_ONCE, out.shape[1]))
    np.matmul(inputs[whole:], weights[:-1], out=out[whole:])
    out += weights[-1]
    return out


def _active(values: Rows) -> Rows:
    return np.maximum(values, 0, out=values)


def _logistic(values: Rows) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * values, dtype=np.float64)
    return chances


@dataclass(frozen=True)
class Network:
    """Inputs are held between `low` and `high`, the range that training saw. The rest are layers, once
    for each member: networks trained apart err on different pages, so their mean ruins fewer.
    """

    low: Rows
    high: Rows
    read: Rows
    speak: Rows
    listen: Rows
    weigh: Rows
    decide: Rows

    def chances(self, rows: Rows, size: Floats, runs: Ints, twins: Ints) -> Floats:
        """Overwrites `rows`, which on a long page is the largest array of all."""
        for first in range(0, len(rows), _INPUTS_AT_ONCE):
            some = rows[first : first + _INPUTS_AT_ONCE]
            some[:] = squashed(some)
        inputs = np.minimum(np.maximum(rows, self.low, out=rows), self.high, out=rows)
        total = np.zeros(len(size))
        members = zip(self.read, self.speak, self.listen, self.weigh, self.decide, strict=True)
        for read, speak, listen, weigh, decide in members:
            state = _active(_layer(inputs.T, read))
            heard = _heard(_layer(state, speak), size, runs, twins)
            state += _active(_layer(np.concatenate([state, heard], axis=1), listen))
            total += _logistic(_layer(_active(_layer(state, weigh)), decide)[:, 0])
        return total / len(self.read)


def _heard(spoken: Rows, size: Floats, runs: Ints, twins: Ints) -> Rows:
    """The mean message in each run around a block, and among its twins. Column 0 is a block's own say."""
    count, width = spoken.shape
    say = (_logistic(spoken[:, 0]) + LEAST_SAY) * np.sqrt(size)
    messages = np.tanh(spoken) * say[:, None]
    messages[:, 0] = say
    sums = np.zeros((count + 1, width))
    messages.cumsum(axis=0, out=sums[1:])
    totals = np.empty((count, runs.shape[1] + 1, width), np.float32)
    for first in range(0, count, _BLOCKS_AT_ONCE):
        some = slice(first, first + _BLOCKS_AT_ONCE)
        totals[some, :-1] = sums.take(runs[1, :, some].T, axis=0) - sums.take(runs[0, :, some].T, axis=0)
    slots = (twins * width)[:, None] + np.arange(width)
    totals[:, -1] = np.bincount(slots.ravel(), messages.ravel())[slots]
    totals /= totals[:, :, :1] + 1
    return totals.reshape(count, -1)
