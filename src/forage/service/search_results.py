"""From what backends found to a search's result: reading the top hits, the record, and the reply."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from forage.config import sections
from forage.core import ForageError, Query
from forage.core.redaction import SHORTEST_IN_CONTENT
from forage.core.search import Failure, Source
from forage.replies.searches import Listing, plain_text, render_search, room_for_passages
from forage.routing.hits import Sifted
from forage.routing.merging import merge
from forage.runtime.call import Call


@dataclass(frozen=True)
class SearchResult:
    """`text` is what a model is shown. `backend` lists those that answered, separated by commas.

    `answer` is a model's summary, if any, in which `[n]` cites `hits[n - 1]`. `id` names the stored record.
    """

    query: str
    text: str = field(repr=False)
    backend: str
    hits: tuple[Source, ...]
    answer: str = ""
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()
    id: str = ""

    def as_dict(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "text": self.text,
            "backend": self.backend,
            "sources": [self._source(source) for source in self.hits],
            "failures": [failure.as_dict() for failure in self.failures],
            **({"answer": self.answer} if self.answer else {}),
            **({"notes": list(self.notes)} if self.notes else {}),
        }

    def _source(self, source: Source) -> dict[str, Any]:
        found_by = list(source.found_by) if "," in self.backend else None
        optional = {"date": source.date, "found_by": found_by, "id": source.id}
        known = {name: value for name, value in optional.items() if value}
        return {"url": source.url, "title": source.title, "snippet": source.snippet, **known}


async def conclude(
    call: Call,
    query: Query,
    found: Sequence[Sifted],
    failures: Sequence[Failure] = (),
    *,
    read: int = 0,
    max_chars: int | None = None,
) -> SearchResult:
    budget = max_chars or call.config.get("fetch", sections.MAX_CHARS)
    merged = merge(found, query.limit)
    listing = Listing(
        ",".join(sifted.backend for sifted in found),
        merged.sources,
        merged.summaries,
        tuple(replace(f, message=call.redact(f.message), hint=call.redact(f.hint)) for f in failures),
        tuple(map(call.redact, merged.notes)),
    )
    if read and listing.sources:
        listing = await _with_passages(call, query.text, listing, read, budget)
    result = SearchResult(
        call.redactor.text(query.text, SHORTEST_IN_CONTENT),
        plain_text(listing),
        listing.backend,
        listing.sources,
        "\n\n".join(summary.text for summary in listing.summaries),
        listing.failures,
        listing.notes,
    )
    record_id = ""
    try:
        record = result.as_dict() | _arguments(query)
        record_id = (await call.offload(call.store.record_search, record, session=call.caller.session)).stem
    except ForageError as error:
        listing = replace(listing, notes=(*listing.notes, f"This search was not recorded: {error.message}"))
    text = render_search(listing, budget=budget, calls=call.calls, record_id=record_id)
    return replace(result, text=text, notes=listing.notes, id=record_id)


def _arguments(query: Query) -> dict[str, Any]:
    domains = [*query.include, *(f"-{domain}" for domain in query.exclude)]
    return {"limit": query.limit, "recency": query.recency, "domains": domains}


async def _with_passages(call: Call, query: str, listing: Listing, count: int, budget: int) -> Listing:
    from forage.service.digest import read_hits

    urls = [source.url for source in listing.sources[:count]]
    room = room_for_passages(listing, len(urls), budget=budget, calls=call.calls)
    try:
        call.require("fetch")
        texts = dict(zip(urls, await read_hits(call, query, urls, room), strict=True))
    except ForageError as error:
        return replace(listing, notes=(*listing.notes, f"No result was read: {call.redact(error.message)}"))
    return replace(
        listing,
        sources=tuple(replace(s, id=texts[s.url].id) if s.url in texts else s for s in listing.sources),
        passages={url: read.text for url, read in texts.items() if read.text},
        unread={url: call.redact(read.failure) for url, read in texts.items() if read.failure},
    )
