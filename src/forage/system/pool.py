"""Work for the CPU, in turn and in reused child processes.

A thread shares one core with the event loop, and can be neither stopped at a deadline nor made to give its
memory back. `multiprocessing` would run the user's main module again, and its pools cannot end one job.
"""

import asyncio
import os
import pickle
import subprocess
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from forage.core import ForageError
from forage.system import heap, pool_child, processes
from forage.system.threads import in_thread

A = TypeVarTuple("A")
R = TypeVar("R")

# However many cores there are: one large page takes over 100 MB while it is parsed.
WORKERS = 2
# A job this slow gives up its place, so that two long PDFs do not starve the pages behind them.
_SLOW_SECONDS = 15.0
_MOST_WORKERS = 3
_IDLE_SECONDS = 20.0
# A child costs as much to start as ten small pages do to parse, so only a lasting backlog starts one.
_BACKLOG_JOBS = 4
_BACKLOG_SECONDS = 0.5


class _Child:
    """Its process starts with the first job."""

    def __init__(self) -> None:
        self.reusable = True
        self._ended = False
        self._process: subprocess.Popen[bytes] | None = None
        self._ties = ExitStack()

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def run(self, work: Callable[..., R], args: tuple[Any, ...]) -> R:
        process = self._process = self._process or self._start()
        self.reusable = False
        try:
            outcome = await in_thread(_exchange, process, (work, args))
        except Exception as error:
            if not (self._ended or isinstance(error, EOFError | OSError | pickle.UnpicklingError)):
                raise
            self.end()
            raise ForageError(
                "bad_reply",
                f"The parser stopped on this content (exit code {process.returncode}).",
                "Try a part of it, another copy, or `mode: raw`.",
            ) from None
        self.reusable = not outcome.worn
        if outcome.error:
            raise outcome.error
        return cast(R, outcome.value)

    def _start(self) -> subprocess.Popen[bytes]:
        # What needs a child comes back as a large document.
        heap.expect_large_blocks()
        try:
            process = subprocess.Popen(
                processes.module_command(pool_child.__name__),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                # Out of reach of the terminal's Ctrl+C, which the caller may mean to survive.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise ForageError(
                "missing_tool", f"Python could not be started: {error.strerror}.", "Check that it runs."
            ) from None
        # An idle child ends when its input closes, but a busy one would not notice.
        self._ties.enter_context(processes.ends_with_us(process.pid))
        return process

    def end(self) -> None:
        self.reusable, self._ended = False, True
        if process := self._process:
            process.kill()
            self._ties.close()
            # Closes the pipes and reaps it. A job that was half written cannot be flushed.
            with suppress(OSError), process:
                process.wait()


def _exchange(process: subprocess.Popen[bytes], job: object) -> pool_child.Outcome:
    assert process.stdin and process.stdout
    # Pickled twice, so that a job which the child cannot load is an error that it can answer with.
    pickle.dump(pickle.dumps(job, pickle.HIGHEST_PROTOCOL), process.stdin, pickle.HIGHEST_PROTOCOL)
    process.stdin.flush()
    return cast(pool_child.Outcome, pickle.load(process.stdout))


class _Turn(NamedTuple):
    place: asyncio.Future[_Child | None]
    """None stands for this process."""
    since: float
    large: bool


class Pool:
    """Belongs to one event loop."""

    def __init__(self) -> None:
        self._heavy: deque[_Turn] = deque()
        self._light: deque[_Turn] = deque()
        self._busy_here = False
        self._busy: dict[_Child, asyncio.TimerHandle] = {}
        self._slow: set[_Child] = set()
        self._large: set[_Child] = set()
        self._idle: dict[_Child, asyncio.TimerHandle] = {}

    async def run(self, work: Callable[[*A], R], *args: *A, light: bool = False, large: bool = False) -> R:
        """`work` is a top-level function; its arguments, and its result or error, must pickle.

        A cancel ends the child that runs it. `light` work takes well under a second: it runs on a thread of
        this process, one job at a time, and in a child only when it would otherwise wait. `large` work takes
        much memory: it waits for other such work, until that would put its deadline at risk.
        """
        place: asyncio.Future[_Child | None] = asyncio.get_running_loop().create_future()
        (self._light if light else self._heavy).append(_Turn(place, time.monotonic(), large))
        self._hand_out()
        try:
            child = await place
            return await (child.run(work, args) if child else in_thread(work, *args))
        finally:
            if place.done() and not place.cancelled():
                self._take_back(place.result())

    def close(self) -> None:
        """Ends every child, and so fails the jobs in them. The pool can be used again."""
        for turn in (*self._heavy, *self._light):
            turn.place.cancel()
        for child in self._busy:
            child.end()
        for child in list(self._idle):
            self._retire(child)

    def _hand_out(self) -> None:
        if not self._busy_here and _has_waiting(self._light):
            self._busy_here = True
            self._light.popleft().place.set_result(None)
        self._heavy = deque(turn for turn in self._heavy if not turn.place.cancelled())
        while len(self._busy) < min(WORKERS + len(self._slow), _MOST_WORKERS):
            if turn := next(filter(self._may_start, self._heavy), None):
                self._heavy.remove(turn)
            elif _has_waiting(self._light) and (self._idle or _is_backlog(self._light)):
                turn = self._light.popleft()
            else:
                return
            child = self._free_child()
            self._busy[child] = turn.place.get_loop().call_later(_SLOW_SECONDS, self._make_room, child)
            if turn.large:
                self._large.add(child)
            turn.place.set_result(child)

    def _may_start(self, turn: _Turn) -> bool:
        waits = turn.large and self._large - self._slow and time.monotonic() - turn.since < _SLOW_SECONDS
        return not waits

    def _free_child(self) -> _Child:
        while self._idle:
            child, timer = self._idle.popitem()
            timer.cancel()
            if child.is_alive:
                return child
            child.end()
        return _Child()

    def _make_room(self, child: _Child) -> None:
        self._slow.add(child)
        self._hand_out()

    def _take_back(self, child: _Child | None) -> None:
        if child is None:
            self._busy_here = False
        else:
            self._busy.pop(child).cancel()
            self._slow.discard(child)
            self._large.discard(child)
            if child.reusable and child.is_alive:
                self._idle[child] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, child)
            else:
                child.end()
        self._hand_out()

    def _retire(self, child: _Child) -> None:
        self._idle.pop(child).cancel()
        child.end()


def _has_waiting(turns: deque[_Turn]) -> bool:
    while turns and turns[0].place.cancelled():
        turns.popleft()
    return bool(turns)


def _is_backlog(turns: deque[_Turn]) -> bool:
    return len(turns) >= _BACKLOG_JOBS and time.monotonic() - turns[0].since >= _BACKLOG_SECONDS
