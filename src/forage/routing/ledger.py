"""Cool-downs, pacing and usual speeds, kept in one file that all processes share."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from forage.core import Findings, ForageError, Kind, Pace
from forage.routing.chain import Candidate
from forage.system.files import locked, write_atomic

FORMAT = 1
LONGEST_WAIT = 10.0
"""A longer wait for one turn is not sat through."""

_QUOTA_REST = 120.0
_LONGEST_GUESS = 2 * 3600.0
_LONGEST_REST = 24 * 3600.0
_FAULTS: tuple[Kind, ...] = ("network", "timeout", "transient", "bad_reply", "blocked")
_FAULTS_IN_A_ROW = 3
_FAULT_REST = 120.0
_SLOWED_FOR = 60.0
_SAMPLES = 9
_FORGET_AFTER = 30 * 86400.0
_LOCK_TIMEOUT = 1.0


class _Account(msgspec.Struct, omit_defaults=True):
    seen: float = 0.0
    rest_until: float = 0.0
    rest_kind: Kind = "quota"
    # The service asked for this rest, or would punish an early try.
    firm: bool = False
    strikes: int = 0
    faults: int = 0
    failing_until: float = 0.0
    failing_kind: Kind = "network"
    pace: Pace | None = None
    pace_until: float = 0.0
    starts: list[float] = []
    seconds: list[float] = []


class _Book(msgspec.Struct):
    format: int = FORMAT
    accounts: dict[str, _Account] = {}


@dataclass(frozen=True)
class Hold:
    """Why a backend should not be asked for another `seconds`.

    "rest" follows a used-up quota or a block, "failing" other failures, and "pace" keeps to its rate.
    One that is not `firm` is our own guess, and gives way when nobody else is left to ask.
    """

    why: Literal["rest", "failing", "pace"]
    kind: Kind
    seconds: float
    firm: bool = True


# Stands in for a file that cannot be written, so that one process still keeps to the limits.
_unsaved: dict[Path, bytes] = {}
_changing = threading.Lock()


class Ledger:
    """Its methods block on the disk, and never fail because of it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"search-{FORMAT}.json"

    def hold(self, candidate: Candidate) -> Hold | None:
        return _hold(self._account(candidate), candidate, last_resort=False)

    def is_barred(self, candidate: Candidate) -> bool:
        """Whether even naming it would not get it asked."""
        hold = _hold(self._account(candidate), candidate, last_resort=True)
        return hold is not None and hold.seconds > LONGEST_WAIT

    def admit(self, candidate: Candidate, *, last_resort: bool) -> tuple[Hold | None, float | None]:
        """Take a turn unless something holds it back. Also gives the backend's usual seconds, if known."""
        account = self._account(candidate)
        hold = _hold(account, candidate, last_resort=last_resort)
        if hold is None and _pace(account, candidate):
            with self._change(candidate) as account:
                hold = _hold(account, candidate, last_resort=last_resort)
                if hold is None:
                    _note_start(account, candidate)
        return hold, sorted(account.seconds)[len(account.seconds) // 2] if account.seconds else None

    def succeeded(self, candidate: Candidate, seconds: float, findings: Findings) -> None:
        now = time.time()
        with self._change(candidate) as account:
            account.seconds = [*account.seconds, round(seconds, 3)][-_SAMPLES:]
            account.faults, account.failing_until = 0, 0.0
            # A search that was already under way says nothing about a limit met since.
            if account.rest_until <= now or not account.firm or account.seen < now - seconds:
                account.strikes, account.firm = 0, False
                account.rest_until, account.rest_kind = now + min(findings.rest, _LONGEST_GUESS), "quota"
            if findings.pace:
                account.pace, account.pace_until = findings.pace, now + _FORGET_AFTER

    def overtaken(self, candidate: Candidate, seconds: float) -> None:
        """A hedge answered first. Its time so far counts, so that a backend that got slower is waited for."""
        with self._change(candidate) as account:
            account.seconds = [*account.seconds, round(seconds, 3)][-_SAMPLES:]
            _note_fault(account, "timeout")

    def failed(self, candidate: Candidate, error: ForageError) -> None:
        with self._change(candidate) as account:
            if error.retry_after is not None:
                _rest_as_asked(account, error.kind, error.retry_after)
            # A paid service's block is often its content filter, which is about one query.
            elif error.kind == "quota" or (error.kind == "blocked" and candidate.free):
                _rest_by_guess(account, error.kind, candidate)
            elif error.kind in _FAULTS:
                _note_fault(account, error.kind)

    def _account(self, candidate: Candidate) -> _Account:
        return self._read().accounts.get(candidate.account) or _Account()

    def _read(self) -> _Book:
        try:
            book = msgspec.json.decode(_unsaved.get(self._path) or self._path.read_bytes(), type=_Book)
        except (OSError, ValueError, msgspec.DecodeError):
            return _Book()
        now = time.time()
        # An entry from the future was written before the clock was set back.
        book.accounts = {k: a for k, a in book.accounts.items() if now - _FORGET_AFTER < a.seen < now + 60}
        return book

    @contextmanager
    def _change(self, candidate: Candidate) -> Iterator[_Account]:
        with _changing, ExitStack() as stack:
            try:
                stack.enter_context(locked(self._path.with_suffix(".lock"), _LOCK_TIMEOUT))
                shared = True
            except OSError:
                shared = False
            book = self._read()
            account = book.accounts.setdefault(candidate.account, _Account())
            yield account
            account.seen = time.time()
            self._save(msgspec.json.encode(book), shared)

    def _save(self, data: bytes, shared: bool) -> None:
        _unsaved[self._path] = data
        if shared:
            try:
                write_atomic(self._path, data, durable=False)
            except OSError:
                return
            del _unsaved[self._path]


def _hold(account: _Account, candidate: Candidate, *, last_resort: bool) -> Hold | None:
    now = time.time()
    if account.rest_until > now and (account.firm or not last_resort):
        return Hold("rest", account.rest_kind, account.rest_until - now, account.firm)
    if account.failing_until > now and not last_resort:
        return Hold("failing", account.failing_kind, account.failing_until - now, firm=False)
    pace, starts = _pace(account, candidate), account.starts
    if pace is None or not starts:
        return None
    ready = starts[-1] + pace.gap
    if 0 < pace.count <= len(starts):
        ready = max(ready, starts[-pace.count] + pace.window)
    return Hold("pace", "quota", ready - now) if ready > now else None


def _pace(account: _Account, candidate: Candidate) -> Pace | None:
    return account.pace if account.pace_until > time.time() else candidate.backend.pace


def _note_start(account: _Account, candidate: Candidate) -> None:
    declared = candidate.backend.pace or Pace()
    account.starts = [*account.starts, time.time()][-max(declared.count, 1) :]


def _note_fault(account: _Account, kind: Kind) -> None:
    account.faults += 1
    if account.faults >= _FAULTS_IN_A_ROW:
        account.failing_until, account.failing_kind = time.time() + _FAULT_REST, kind


def _rest_as_asked(account: _Account, kind: Kind, seconds: float) -> None:
    now = time.time()
    until = now + min(seconds, _LONGEST_REST)
    if seconds > 0 and (until > account.rest_until or not account.firm):
        account.rest_until, account.rest_kind, account.firm = until, kind, True
    if kind == "quota" and 0 < seconds <= LONGEST_WAIT and account.pace_until <= now:
        # The rest of a batch would otherwise all come back at the same moment, and be refused again.
        account.pace, account.pace_until = Pace(gap=seconds), now + _SLOWED_FOR


def _rest_by_guess(account: _Account, kind: Kind, candidate: Candidate) -> None:
    now = time.time()
    # The queries of a batch fail together, which is one strike.
    if account.rest_until > now:
        return
    first = _QUOTA_REST if kind == "quota" else candidate.backend.rest_when_blocked
    account.rest_until = now + min(first * 2 ** min(account.strikes, 10), _LONGEST_GUESS)
    account.rest_kind = kind
    account.firm = kind == "blocked" and candidate.availability.access == "scraped"
    account.strikes += 1
