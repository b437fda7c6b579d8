"""A search as the model reads it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from forage.core import one_line
from forage.core.search import Failure, Source, Summary, code_spans
from forage.core.text import counted
from forage.replies.calls import Calls
from forage.replies.frame import MAX_BYTES, fence, within_host_limits

_WHOLE = 10**9
_FAILURE_CHARS = 200
_UNREAD_CHARS = 120
# What reading adds besides the passages: a mark for each source, and the closing line.
_READ_MARK_COST = _UNREAD_CHARS + 35
_READ_FOOTER_COST = 120


@dataclass(frozen=True)
class Listing:
    """`passages` and `unread` hold, by URL, what reading a source gave or why it failed."""

    backend: str
    sources: tuple[Source, ...]
    summaries: tuple[Summary, ...] = ()
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()
    passages: Mapping[str, str] = field(default_factory=dict)
    unread: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Detail:
    snippet_chars: int = _WHOLE
    reasons: bool = True
    passages: bool = True
    sources: int = _WHOLE
    summary_chars: int = _WHOLE


def plain_text(listing: Listing) -> str:
    """All of it, for the search's record. Whoever shows that sets it apart as web text."""
    return "\n\n".join(filter(None, (_heading(listing), _body(listing, _Detail()), *listing.notes)))


def room_for_passages(listing: Listing, count: int, *, budget: int, calls: Calls) -> int:
    """The characters that reading `count` sources may fill. Snippets give way to passages."""
    whole = len(_render(listing, _Detail(), calls, ""))
    brief = len(_render(listing, _Detail(snippet_chars=100), calls, ""))
    taken = min(whole, max(brief, budget // 3)) + count * _READ_MARK_COST + _READ_FOOTER_COST
    return max(0, min(budget - taken, (MAX_BYTES - 3 * taken) // 3))


def render_search(listing: Listing, *, budget: int, calls: Calls, record_id: str = "") -> str:
    """The most detail that fits. A shortened reply names the record that has the rest."""
    for detail in _details(listing, budget):
        text = _render(listing, detail, calls, record_id)
        if len(text) <= budget and within_host_limits(text):
            break
    return text


def _details(listing: Listing, budget: int) -> Iterator[_Detail]:
    """From the most detail to the least."""
    yield _Detail()
    yield _Detail(snippet_chars=200)
    for snippet_chars in (200, 100, 0):
        yield _Detail(snippet_chars, reasons=False)
    bare = _Detail(0, reasons=False, passages=False)
    yield bare
    count = len(listing.sources)
    if listing.summaries:
        # The list may take half, since a summary is only as good as the sources that can be checked.
        while count > 1 and len(_body(listing, replace(bare, sources=count, summary_chars=0))) > budget // 2:
            count -= 1
        chars = min(budget, MAX_BYTES)
        while chars := chars * 9 // 10:
            yield replace(bare, sources=count, summary_chars=chars // len(listing.summaries))
    for kept in range(count, -1, -1):
        yield replace(bare, sources=kept, summary_chars=0)


def _render(listing: Listing, detail: _Detail, calls: Calls, record_id: str) -> str:
    body = _body(listing, detail)
    lines = [_heading(listing), fence(body) if body else ""]
    failed = [failure for failure in listing.failures if not failure.skipped]
    lines += map(_failure, failed) if detail.reasons else [_in_brief("Failed", failed)]
    # A cool-down is repeated in every reply for as long as it lasts.
    lines.append(_in_brief("Skipped for now", [failure for failure in listing.failures if failure.skipped]))
    lines += listing.notes
    if read := next((source.id for source in listing.sources if source.id), ""):
        lines.append(f"Read on, by a source's id: {calls.spell('web_read', id=read)}")
    if detail != _Detail():
        shown = f" to {detail.sources} results" if detail.sources < len(listing.sources) else ""
        rest = f" All of it: {calls.spell('web_read', id=record_id)}" if record_id else ""
        lines.append(f"Shortened{shown}.{rest}")
    return "\n".join(filter(None, lines))


def _heading(listing: Listing) -> str:
    count, by = len(listing.sources), listing.backend.replace(",", ", ")
    results = counted(count, "result")
    if listing.summaries:
        return f"A model's summary (not the pages' own words) and {results} from {by}:"
    return f"{results} from {by}:" if count else f"No results from {by}. Try other words or fewer filters."


def _body(listing: Listing, detail: _Detail) -> str:
    blocks = []
    for summary in listing.summaries if detail.summary_chars else ():
        writer = ", ".join(filter(None, (summary.backend, summary.model)))
        blocks.append(f"Summary by {writer}:\n{_shortened(summary.text, detail.summary_chars)}")
    numbered = enumerate(listing.sources[: detail.sources], 1)
    blocks += [_source(number, source, listing, detail) for number, source in numbered]
    return "\n\n".join(blocks)


def _source(number: int, source: Source, listing: Listing, detail: _Detail) -> str:
    passages = listing.passages.get(source.url, "") if detail.passages else ""
    facts = [source.date]
    if "," in listing.backend:
        facts.append(f"found by {', '.join(source.found_by)}")
    if passages:
        facts.append("read")
    elif listing.passages or listing.unread:
        why = listing.unread.get(source.url, "") if detail.reasons else ""
        facts.append("snippet only" + (f": {one_line(why, _UNREAD_CHARS).rstrip('.')}" if why else ""))
    facts.append(source.id and f"id {source.id}")
    known = "; ".join(filter(None, facts))
    head = f"[{number}] {source.title or source.url}" + (f" ({known})" if known else "")
    snippet = one_line(source.snippet, detail.snippet_chars) if detail.snippet_chars else ""
    return "\n".join(filter(None, (head, source.url if source.title else "", passages or snippet)))


def _failure(failure: Failure) -> str:
    message = one_line(failure.message, _FAILURE_CHARS)
    # Only these need somebody to act.
    remedy = (
        one_line(failure.hint, _FAILURE_CHARS) if failure.kind in ("auth", "config", "missing_tool") else ""
    )
    return f"{failure.backend} failed ({failure.kind}): {message} {remedy}".rstrip()


def _in_brief(what: str, failures: list[Failure]) -> str:
    named = ", ".join(dict.fromkeys(f"{failure.backend} ({failure.kind})" for failure in failures))
    return named and f"{what}: {named}."


def _shortened(text: str, chars: int) -> str:
    """Cut between words, and never inside code."""
    if len(text) <= chars:
        return text
    space = max(text.rfind(" ", 0, chars), text.rfind("\n", 0, chars))
    cut = space if space > chars // 2 else chars
    cut = next((start for start, end in code_spans(text) if start < cut < end), cut)
    return f"{text[:cut].rstrip()}\n[…]".lstrip()
