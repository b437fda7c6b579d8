"""Work for the pool's tests. A child imports this file, so it loads nothing slow."""

import os
import sys
import time
from pathlib import Path

from forage.core.errors import NeedsLogin


def pid_after(seconds, payload=b""):
    time.sleep(seconds)
    return os.getpid()


def hold(mark):
    """Never returns, and never lets go of the interpreter, like a parser that is stuck."""
    Path(f"{mark}.new").write_text(str(os.getpid()))
    Path(f"{mark}.new").replace(mark)
    return sum(range(10**13))


def noisy(data):
    print("noise", flush=True)
    os.write(1, b"more noise")
    return data + sys.stdin.buffer.read()


def refuse():
    error = NeedsLogin("blocked", "It wants a login.", "Use another.", 3.0)
    error.source = "<html>"
    raise error


def panic():
    class PanicException(BaseException):
        pass

    raise PanicException("index out of bounds")
