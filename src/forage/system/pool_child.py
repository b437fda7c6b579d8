"""A child of the pool: it answers each pickled job on standard input with a pickled outcome."""

import gc
import os
import pickle
import time
from typing import Any, NamedTuple

# Python keeps much of the memory that a job took. After one this large, a new child costs little beside it.
_WORN_BYTES = 4 << 20
_WORN_SECONDS = 5.0
_WORTH_COLLECTING_SECONDS = 0.25


class Outcome(NamedTuple):
    value: Any
    error: Exception | None
    worn: bool
    """Whether this child should be given no more work."""


def main() -> None:
    # What a library prints must not reach the pipe, and what it reads must not come from there.
    jobs, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    # Parsing makes many objects and little garbage, so the default of 700 collects for nothing.
    gc.set_threshold(100_000)
    while jobs.peek(1):
        start = time.process_time()
        outcomes.write(_answer(pickle.load(jobs)))
        outcomes.flush()
        if time.process_time() - start > _WORTH_COLLECTING_SECONDS:
            gc.collect()
    os._exit(0)


def _answer(job: bytes) -> bytes:
    start, value, error = time.process_time(), None, None
    try:
        work, args = pickle.loads(job)
        value = work(*args)
    except BaseException as caught:  # A panic in a Rust library is no `Exception`.
        error = _portable(caught)
    worn = len(job) > _WORN_BYTES or time.process_time() - start > _WORN_SECONDS
    return pickle.dumps(Outcome(value, error, worn), pickle.HIGHEST_PROTOCOL)


def _portable(error: BaseException) -> Exception:
    """The error as the parent can raise it, with the traceback that pickling would lose."""
    import traceback

    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = None
    portable = copy if isinstance(copy, Exception) else RuntimeError(repr(error))
    portable.add_note("In the child process:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return portable
