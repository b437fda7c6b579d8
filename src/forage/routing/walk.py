"""Asking a chain of backends until one answers: fallback, waiting for a turn, and hedging."""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from forage.config.sections import FALLBACK_ON
from forage.core import Findings, ForageError
from forage.core.search import Failure
from forage.routing.chain import Candidate
from forage.routing.failures import skipped
from forage.routing.hits import Sifted
from forage.routing.ledger import LONGEST_WAIT, Hold, Ledger
from forage.system.threads import in_thread

HEDGE_FACTOR = 2.5
HEDGE_RANGE = (0.5, 5.0)
HEDGE_UNKNOWN = 3.0
MAX_TRIES = 3
_FREE_PATIENCE = 2.5
_RECHECK = 0.25

Ask = Callable[[Candidate, float], Awaitable[Findings]]
"""Runs one backend for at most so many seconds."""


@dataclass(frozen=True)
class Rules:
    """`named` makes the chain one backend that the user asked for."""

    timeout: float
    slow_timeout: float
    fallback_on: tuple[str, ...]
    hedge: bool
    named: bool = False


@dataclass(frozen=True)
class _Turn:
    candidate: Candidate
    last_resort: bool = False


@dataclass(frozen=True)
class _Attempt:
    candidate: Candidate
    started: float


class Walk:
    """One query's way down one chain. `failures` holds every backend that failed or was skipped on it."""

    def __init__(
        self,
        chain: Sequence[Candidate],
        rules: Rules,
        ledger: Ledger,
        ask: Ask,
        sift: Callable[[Candidate, Findings], Sifted],
        progress: Callable[[str], None],
    ) -> None:
        self.failures: list[Failure] = []
        self.stopped_by: Failure | None = None
        self._rules, self._ledger, self._ask, self._sift, self._progress = rules, ledger, ask, sift, progress
        self._queue = deque(_Turn(candidate, last_resort=rules.named) for candidate in chain)
        self._running: dict[asyncio.Future[Findings], _Attempt] = {}
        self._tries: Counter[str] = Counter()
        self._filtered_out: Sifted | None = None
        self._hedge_at = math.inf
        self._end = time.monotonic() + (rules.slow_timeout if any(c.slow for c in chain) else rules.timeout)

    async def run(self) -> Sifted | None:
        try:
            while await self._start_what_is_due():
                done, _ = await asyncio.wait(
                    self._running, timeout=self._until_hedge(), return_when=asyncio.FIRST_COMPLETED
                )
                for task in [task for task in self._running if task in done]:
                    if answer := await self._settle(task):
                        return answer
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
        if self.stopped_by or self._filtered_out is None:
            return None
        self.failures = [f for f in self.failures if f.backend != self._filtered_out.backend]
        return self._filtered_out

    async def _start_what_is_due(self) -> bool:
        while self._queue and not self._running and self._left() > 0:
            await self._take(self._queue.popleft(), hedging=False)
        if self._until_hedge() == 0:
            self._hedge_at = time.monotonic() + _RECHECK
            for turn in [turn for turn in self._queue if turn.candidate.free]:
                self._queue.remove(turn)
                if await self._take(turn, hedging=True):
                    break
        return bool(self._running)

    def _until_hedge(self) -> float | None:
        """Only free backends race, so no paid quota is spent twice on a query."""
        racing = [attempt.candidate for attempt in self._running.values()]
        if not (self._hedges and racing and all(c.free for c in racing)) or self._left() <= 0:
            return None
        if not any(turn.candidate.free for turn in self._queue):
            return None
        return max(0.0, self._hedge_at - time.monotonic())

    @property
    def _hedges(self) -> bool:
        return self._rules.hedge and "timeout" in self._rules.fallback_on

    def _left(self) -> float:
        return self._end - time.monotonic()

    async def _take(self, turn: _Turn, *, hedging: bool) -> bool:
        """Start `turn`, or report it as skipped and, if it may soon be ready, put it last."""
        candidate = turn.candidate
        if not candidate.slow and not any(other.candidate.slow for other in self._queue):
            self._end = min(self._end, time.monotonic() + self._rules.timeout)
        hold, usual = await self._admit(turn, 0.0 if hedging else self._patience(turn))
        self.failures = [f for f in self.failures if not (f.skipped and f.backend == candidate.id)]
        if hold:
            if not self._tries[candidate.id]:
                self.failures.append(skipped(candidate, hold))
            if (not hold.firm or hold.seconds <= LONGEST_WAIT) and (hedging or not turn.last_resort):
                self._queue.append(replace(turn, last_resort=True))
            return False
        self._progress(f"Searching {candidate.backend.label}")
        self._tries[candidate.id] += 1
        now = time.monotonic()
        task = asyncio.ensure_future(self._ask(candidate, self._allowance(candidate)))
        self._running[task] = _Attempt(candidate, now)
        soonest, latest = HEDGE_RANGE
        wait = HEDGE_UNKNOWN if usual is None else min(max(HEDGE_FACTOR * usual, soonest), latest)
        self._hedge_at = now + min(wait, self._left() / 2)
        return True

    def _patience(self, turn: _Turn) -> float:
        if turn.last_resort or not self._queue:
            return 0.8 * self._left()
        return min(_FREE_PATIENCE if turn.candidate.free else LONGEST_WAIT, self._left() / 3)

    async def _admit(self, turn: _Turn, patience: float) -> tuple[Hold | None, float | None]:
        give_up = time.monotonic() + patience
        while True:
            hold, usual = await in_thread(self._ledger.admit, turn.candidate, last_resort=turn.last_resort)
            if hold is None or not (hold.why == "pace" or turn.last_resort):
                return hold, usual
            if hold.seconds > min(LONGEST_WAIT, give_up - time.monotonic()):
                return hold, usual
            self._progress(
                f"Waiting {math.ceil(hold.seconds)} s for {turn.candidate.backend.label}'s rate limit"
            )
            # Another query may meanwhile learn of a faster rate, or of a block.
            await asyncio.sleep(min(hold.seconds, _RECHECK))

    def _allowance(self, candidate: Candidate) -> float:
        """How long it may take, leaving time for those that cannot start until it has ended."""
        left = max(self._left(), 0.0)
        if not candidate.slow:
            left = min(left, self._rules.timeout)
        raced = self._hedges and candidate.free
        waiting = any(not (raced and turn.candidate.free) for turn in self._queue)
        if not waiting or not (candidate.unasked or "timeout" in self._rules.fallback_on):
            return left
        return left - min(self._rules.timeout, left / 2)

    async def _settle(self, task: asyncio.Future[Findings]) -> Sifted | None:
        attempt = self._running.pop(task)
        candidate, seconds = attempt.candidate, time.monotonic() - attempt.started
        # Whatever still runs was overdue before this one started.
        self._hedge_at = 0.0
        try:
            findings = task.result()
            sifted = self._sift(candidate, findings)
        except ForageError as error:
            await in_thread(self._ledger.failed, candidate, error)
            self._after_failure(candidate, error)
            return None
        await in_thread(self._ledger.succeeded, candidate, seconds, findings)
        if findings.hits and not sifted.hits:
            # A summary of nothing but unwanted sources goes with them.
            self._filtered_out = self._filtered_out or replace(sifted, answer="")
            message = f"None of {candidate.backend.label}'s results met the filters."
            self.failures.append(Failure(candidate.id, "unsupported", message))
            return None
        for other in self._running.values():
            if other.started < attempt.started:
                await self._overtaken(other)
        return sifted

    async def _overtaken(self, attempt: _Attempt) -> None:
        candidate, seconds = attempt.candidate, time.monotonic() - attempt.started
        message = f"{candidate.backend.label} had not answered after {seconds:.1f} s."
        self.failures.append(Failure(candidate.id, "timeout", message))
        await in_thread(self._ledger.overtaken, candidate, seconds)

    def _after_failure(self, candidate: Candidate, error: ForageError) -> None:
        failure = Failure(candidate.id, error.kind, error.message, error.hint, error.retry_after)
        if failure not in self.failures:
            self.failures.append(failure)
        if not self._rules.named and not self._falls_through(candidate, error):
            self.stopped_by = failure
            self._queue.clear()
        elif (
            error.kind in ("quota", "transient")
            and error.retry_after is not None
            and error.retry_after <= LONGEST_WAIT
            and self._tries[candidate.id] < MAX_TRIES
            and not self.stopped_by
        ):
            self._queue.append(_Turn(candidate, last_resort=True))

    def _falls_through(self, candidate: Candidate, error: ForageError) -> bool:
        if candidate.unasked or error.kind in self._rules.fallback_on:
            return True
        # The user set nothing up for a free backend, so there is no mistake of theirs to bring to light.
        return candidate.free and error.kind not in (*FALLBACK_ON.default, "config")
