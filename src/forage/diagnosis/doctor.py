"""The live check, and its trying of each backend."""

import asyncio
import time
from pathlib import Path

from forage.config import sections
from forage.core import ForageError, Query, remedies
from forage.core.text import counted
from forage.diagnosis import recordings
from forage.diagnosis.attempts import attempt
from forage.diagnosis.checks import LEFT_OUT, TRY_ALL, Check
from forage.routing.chain import Candidate
from forage.routing.hits import sift
from forage.routing.ledger import Ledger
from forage.runtime.call import Call
from forage.service.searching import chooser

PROBE = "Python programming language"
_PROBE_HITS = 3


async def check_all(
    call: Call, only: str = "", *, everything: bool = False, record: Path | None = None
) -> tuple[list[Check], list[Check]]:
    """The backends' checks and the readers'. A half that is switched off has none, whatever is asked."""
    from forage.diagnosis.reader_checks import check_readers

    if record:
        recordings.prepare(record)
    searches = bool(only) or call.is_on("search") or not call.is_on("fetch")
    searching = await check_backends(call, only, everything=everything, record=record) if searches else []
    reads = not only and call.is_on("fetch")
    return searching, await check_readers(call, everything=everything, record=record) if reads else []


async def check_backends(
    call: Call, only: str = "", *, everything: bool = False, record: Path | None = None
) -> list[Check]:
    """`only` names backends as a search would. Unless named, a model vendor's key is not spent.

    `everything` takes in those that the config leaves out. Failures are saved in the folder `record`.
    """
    call.require("search")
    choices = chooser(call)
    chain = {candidate.id: candidate for candidate in choices.auto()}
    named = choices.names(only)
    chosen = named or chain
    is_narrowed = bool(named or call.config.get("search", sections.SEARCH_ORDER))

    async def check(id: str) -> Check:
        candidate = (
            choices.candidate(id) if id in named else chain.get(id) or choices.candidate(id, vendor_key=False)
        )
        if candidate is None:
            return Check.failed(id, choices.unusable(id))
        if id in chosen:
            return await _try_backend(call, candidate, record)
        remedy = f"Try it with {remedies.command('test', id)}."
        if candidate.availability.access == "vendor" and id not in chain:
            return Check(id, "skipped", "It would spend your own account with that vendor.", remedy=remedy)
        if everything:
            return await _try_backend(call, candidate, record)
        if is_narrowed:
            return Check(id, "skipped", LEFT_OUT, remedy=TRY_ALL)
        return Check(id, "skipped", "It runs only when named.", remedy=remedy)

    ids = chosen if only else dict.fromkeys([*named, *chain, *choices.usable()])
    call.progress("Trying backends")
    return list(await asyncio.gather(*map(check, ids)))


async def _try_backend(call: Call, candidate: Candidate, record: Path | None) -> Check:
    """Cool-downs are not obeyed but corrected: the point is to learn how things stand now."""
    query, ledger = Query(PROBE, limit=_PROBE_HITS, vendor_key=candidate.vendor_key), Ledger(call.store.state)
    id, label, started = candidate.id, candidate.backend.label, time.monotonic()

    async def search() -> str:
        limit = call.time_limit("search", slow=candidate.slow)
        hint = f"Check the network and proxy, or raise `search.{limit.name}`."
        try:
            async with call.deadline(call.config.get("search", limit), label, hint) as timed:
                findings = await candidate.backend.search(query, timed.context(f"backends.{id}"))
            found = sift(id, findings, query)
            if not found.hits and not found.answer:
                raise ForageError(
                    "bad_reply", f"{label} found nothing for {PROBE!r}.", "Use another backend."
                )
        except ForageError as error:
            await call.offload(ledger.failed, candidate, error)
            raise
        await call.offload(ledger.succeeded, candidate, time.monotonic() - started, findings)
        return f"{counted(len(found.hits), 'result')}."

    asked = {"backend": id, "search": {"query": PROBE, "limit": _PROBE_HITS}}
    return await attempt(call, recordings.Subject(id, f"backends.{id}", asked), search, record)
