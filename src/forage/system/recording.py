"""Keeping the exchanges of one piece of work, so that its failure can be replayed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from forage.core import ForageError


@dataclass
class Exchange:
    """One request and its reply, secrets and all. `url` is the service's own, before any override.

    With a `program`, `body` is its output and `status` its exit code. `status` is None when nothing came
    back, and `error` may say why.
    """

    method: str = ""
    url: str = field(default="", repr=False)
    sent_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    sent: bytes = field(default=b"", repr=False)
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | bytearray = field(default=b"", repr=False)
    program: str = ""
    error: ForageError | None = None


_tape: ContextVar[list[Exchange] | None] = ContextVar("tape", default=None)


@contextmanager
def recording() -> Iterator[list[Exchange]]:
    """The exchanges of this task and of those that it starts, in the order in which they began."""
    tape: list[Exchange] = []
    token = _tape.set(tape)
    try:
        yield tape
    finally:
        _tape.reset(token)


def record(exchange: Exchange) -> Exchange:
    if (tape := _tape.get()) is not None:
        tape.append(exchange)
    return exchange
