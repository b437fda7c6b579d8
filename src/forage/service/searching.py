"""A web search, from its arguments to its result."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from forage import backends
from forage.config import sections
from forage.core import Findings, ForageError, Hit, Query
from forage.core.redaction import SHORTEST_IN_CONTENT
from forage.core.search import Failure
from forage.routing.chain import Candidate, Chooser
from forage.routing.failures import chain_error, describe, named_error
from forage.routing.hits import Sifted, sift
from forage.routing.ledger import Ledger
from forage.routing.queries import MAX_LIMIT, build_query, check_range
from forage.routing.walk import Rules, Walk
from forage.runtime.call import Call
from forage.service.search_results import SearchResult, conclude

__all__ = ["SearchResult", "Step", "chooser", "present", "resting", "route", "search"]

MAX_READ = 5


@dataclass(frozen=True)
class Step:
    """A backend in `auto`'s chain and why it is there. `resting` says why it would be skipped just now."""

    backend: str
    reason: str
    resting: str = ""


async def search(
    call: Call,
    query: str,
    *,
    backend: str | Iterable[str] = "",
    limit: int = 5,
    recency: str | None = None,
    domains: str | Iterable[str] = (),
    read: int = 0,
    max_chars: int | None = None,
) -> SearchResult:
    with call.reporting():
        call.require("search")
        asked = build_query(query, limit, recency, domains)
        check_range("read", read, 0, MAX_READ)
        if names := chooser(call).names(backend if isinstance(backend, str) else ",".join(backend)):
            found, failures = await _ask_named(call, asked, names)
        else:
            found, failures = await _ask_auto(call, asked)
        return await conclude(call, asked, found, failures, read=read, max_chars=max_chars)


async def present(
    call: Call, query: str, backend: str, findings: Findings, *, max_chars: int | None = None
) -> SearchResult:
    """The result for findings that were got outside the chain, such as X search's."""
    asked = Query(query, limit=MAX_LIMIT)
    return await conclude(call, asked, [_sift(call, backend, findings, asked)], max_chars=max_chars)


def chooser(call: Call) -> Chooser:
    return Chooser(backends.catalog(), call.config, call.context)


def route(call: Call) -> list[Step]:
    """What `auto` would try, in order. Touches no network and resolves no secret."""
    return [Step(found.id, found.reason, resting(call, found)) for found in chooser(call).auto()]


def resting(call: Call, candidate: Candidate) -> str:
    hold = Ledger(call.store.state).hold(candidate)
    return describe(hold) if hold else ""


async def _ask_auto(call: Call, query: Query) -> tuple[list[Sifted], list[Failure]]:
    choices = chooser(call)
    chain = choices.auto()
    if not chain:
        first = choices.unusable(call.config.get("search", sections.SEARCH_ORDER)[0])
        raise ForageError("config", f"No backend in search.order is set up. {first.message}", first.hint)
    walk = _walk(call, query, chain, named=False)
    if found := await walk.run():
        return [found], [*choices.lacking_variables(), *walk.failures]
    raise chain_error(walk.failures, walk.stopped_by)


async def _ask_named(call: Call, query: Query, names: Sequence[str]) -> tuple[list[Sifted], list[Failure]]:
    choices = chooser(call)

    async def ask(id: str) -> tuple[Sifted | None, list[Failure]]:
        candidate = choices.candidate(id)
        if candidate is None:
            error = choices.unusable(id)
            return None, [Failure(id, error.kind, error.message, error.hint)]
        walk = _walk(call, query, [candidate], named=True)
        return await walk.run(), walk.failures

    outcomes = await asyncio.gather(*map(ask, names))
    found = [sifted for sifted, _ in outcomes if sifted]
    failures = [failure for _, failed in outcomes for failure in failed]
    if not found:
        ledger = Ledger(call.store.state)
        others = filter(None, (choices.candidate(id) for id in backends.ids() if id not in names))
        raise named_error(failures, [other.id for other in others if not ledger.is_barred(other)])
    return found, failures


def _walk(call: Call, query: Query, chain: Sequence[Candidate], *, named: bool) -> Walk:
    async def ask(candidate: Candidate, seconds: float) -> Findings:
        asked = replace(query, vendor_key=candidate.vendor_key)
        hint = f"Try again, or raise search.{call.time_limit('search', slow=candidate.slow).name}."
        # Even a bug in one backend leaves the others to be tried.
        with call.reporting():
            async with call.deadline(seconds, candidate.backend.label, hint) as timed:
                return await candidate.backend.search(asked, timed.context(f"backends.{candidate.id}"))

    return Walk(
        chain,
        _rules(call, named),
        Ledger(call.store.state),
        ask,
        lambda candidate, findings: _sift(call, candidate.id, findings, query),
        call.progress,
    )


def _sift(call: Call, backend: str, findings: Findings, query: Query) -> Sifted:
    def permitted(host: str) -> bool:
        try:
            call.guard.check_domain(host)
        except ForageError:
            return False
        return True

    return sift(backend, _without_secrets(call, findings), query, permitted)


def _without_secrets(call: Call, findings: Findings) -> Findings:
    """The transport masks the bytes of a reply, but misses an escaped spelling and a program's output."""

    def clean(text: str) -> str:
        return call.redactor.text(text, SHORTEST_IN_CONTENT)

    return replace(
        findings,
        hits=tuple(Hit(clean(h.url), clean(h.title), clean(h.snippet), h.date) for h in findings.hits),
        answer=clean(findings.answer),
        citations=tuple(replace(citation, url=clean(citation.url)) for citation in findings.citations),
        model=clean(findings.model),
    )


def _rules(call: Call, named: bool) -> Rules:
    config = call.config
    return Rules(
        config.get("search", call.time_limit("search", slow=False)),
        config.get("search", call.time_limit("search", slow=True)),
        config.get("search", sections.FALLBACK_ON),
        config.get("search", sections.SEARCH_HEDGE),
        named,
    )
