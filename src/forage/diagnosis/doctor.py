"""Trying each usable backend once, for real."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from forage import backends
from forage.core import ForageError, Kind, Query, remedies
from forage.core.text import counted
from forage.routing.chain import Candidate
from forage.routing.hits import sift
from forage.routing.ledger import Ledger
from forage.runtime.call import Call
from forage.service.searching import chooser

PROBE = "Python programming language"


@dataclass(frozen=True)
class Check:
    """`kind` is the error's, when it failed."""

    backend: str
    state: Literal["ok", "failed", "skipped"]
    message: str
    seconds: float | None = None
    kind: Kind | None = None
    remedy: str = ""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


async def check_backends(call: Call, only: str = "") -> list[Check]:
    """`only` names backends as a search would. Unless named, a model vendor's key is not spent."""
    call.require("search")
    choices = chooser(call)
    chain = {candidate.id: candidate for candidate in choices.auto()}
    named = choices.names(only)

    async def check(id: str) -> Check:
        candidate = (
            choices.candidate(id) if id in named else chain.get(id) or choices.candidate(id, vendor_key=False)
        )
        if candidate is None:
            error = choices.unusable(id)
            return Check(id, "failed", error.message, None, error.kind, error.hint)
        if id not in named and id not in chain and (reason := _held_back(candidate)):
            return Check(id, "skipped", reason, remedy=f"Try it with {remedies.command('test', id)}.")
        return await _try(call, candidate)

    ids = (named or chain) if only else dict.fromkeys([*named, *chain, *choices.usable()])
    call.progress(f"Trying {len(ids)} of {len(backends.ids())} backends")
    return list(await asyncio.gather(*map(check, ids)))


def checks_text(checks: Sequence[Check]) -> str:
    width = max((len(check.backend) for check in checks), default=0)
    lines = ["Live check"]
    for check in checks:
        took = "" if check.seconds is None else f"{check.seconds:.1f} s"
        message = f"{check.kind}: {check.message}" if check.kind else check.message
        lines.append(
            f"  {check.state:<7}  {check.backend:<{width}}  {took:>7}  {message} {check.remedy}".rstrip()
        )
    return "\n".join(lines)


def _held_back(candidate: Candidate) -> str:
    if candidate.availability.access == "vendor":
        return "It would spend your own account with that vendor."
    return "It runs only when named." if candidate.backend.named_only else ""


async def _try(call: Call, candidate: Candidate) -> Check:
    """Cool-downs are not obeyed but corrected: the point is to learn how things stand now."""
    query, ledger = Query(PROBE, limit=3, vendor_key=candidate.vendor_key), Ledger(call.store.state)
    limit = call.time_limit("search", slow=candidate.slow)
    hint = f"Check the network and proxy, or raise `search.{limit.name}`."
    started = time.monotonic()
    try:
        with call.reporting():
            async with call.deadline(
                call.config.get("search", limit), candidate.backend.label, hint
            ) as timed:
                findings = await candidate.backend.search(query, timed.context(f"backends.{candidate.id}"))
            found = sift(candidate.id, findings, query)
            if not found.hits and not found.answer:
                raise ForageError(
                    "bad_reply",
                    f"{candidate.backend.label} found nothing for {PROBE!r}.",
                    "Use another backend.",
                )
    except ForageError as error:
        seconds = round(time.monotonic() - started, 3)
        await call.offload(ledger.failed, candidate, error)
        return Check(candidate.id, "failed", error.message, seconds, error.kind, error.hint)
    seconds = round(time.monotonic() - started, 3)
    await call.offload(ledger.succeeded, candidate, seconds, findings)
    return Check(candidate.id, "ok", f"{counted(len(found.hits), 'result')}.", seconds)
