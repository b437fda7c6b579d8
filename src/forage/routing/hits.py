"""Checking one backend's findings: addresses, duplicates, and the filters that it may have ignored."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import unquote

from forage.core import Citation, Findings, ForageError, Hit, Query, one_line
from forage.core.patterns import regex
from forage.core.search import RECENCY_DAYS, code_spans
from forage.core.urls import within
from forage.system.urls import Url, parse_url

TITLE_CHARS = 160
SNIPPET_CHARS = 400
_MOST_HITS = 200
# Several services take no count, and give a page of about this many.
_ONE_PAGE = 10
_LOOKED_AT = 8000
# A table's rule and a heading's mark mean nothing within one line.
_LINE_MARKS = regex(r"^\|[ :|-]*+$|^#{1,6} ", re.MULTILINE)
_TRACKER = regex(r"(?:utm_\w+|gclid|fbclid|msclkid|msockid|srsltid|mc_[ce]id)=.*", re.IGNORECASE)


@dataclass(frozen=True)
class Sifted:
    """`hits` are in rank order under their canonical URLs, which `citations` use too."""

    backend: str
    hits: dict[str, Hit]
    answer: str = ""
    citations: tuple[Citation, ...] = ()
    model: str = ""
    notes: tuple[str, ...] = ()


def sift(
    backend: str, findings: Findings, query: Query, permitted: Callable[[str], bool] = lambda host: True
) -> Sifted:
    """`permitted` is the user's domain policy."""
    cited = {citation.url for citation in findings.citations}
    found = [hit for rank, hit in enumerate(findings.hits) if rank < _MOST_HITS or hit.url in cited]
    addressed = [(hit, url) for hit in found if (url := _address(hit.url))]
    if found and not addressed:
        raise ForageError(
            "bad_reply", f"{backend} sent results without web addresses.", "Try another backend."
        )
    # A service that filters by date may go by a later edit than the date that it shows.
    oldest = _oldest(query) if "recency" in findings.unapplied and not findings.answer else ""
    hits: dict[str, Hit] = {}
    keys: dict[str, str] = {}
    left_out: Counter[str] = Counter()
    for hit, url in addressed:
        tidy = _tidy(hit, url)
        if not permitted(url.host):
            left_out["barred"] += 1
        elif (query.include and not within(url.host, query.include)) or within(url.host, query.exclude):
            left_out["elsewhere"] += 1
        elif tidy.date and tidy.date < oldest:
            left_out["old"] += 1
        else:
            key = keys[hit.url] = canonical(url)
            hits[key] = combined(hits[key], tidy) if key in hits else tidy

    notes = _notes(backend, findings, query, left_out, found=len(found), kept=len(hits))
    citations = tuple(Citation(c.end, keys[c.url]) for c in findings.citations if c.url in keys)
    return Sifted(backend, hits, findings.answer, citations, one_line(findings.model, 60), tuple(notes))


def _notes(
    backend: str, findings: Findings, query: Query, left_out: Counter[str], *, found: int, kept: int
) -> Iterator[str]:
    yield from map(one_line, findings.notes)
    if left_out["barred"]:
        yield f"The user's domain policy bars {left_out['barred']} of {backend}'s results."
    if query.recency and "recency" in findings.unapplied:
        dropped = f" ({left_out['old']} with an older date left out)" if left_out["old"] else ""
        yield f"{backend} could not apply recency: results may be older than a {query.recency}{dropped}."
    elsewhere = left_out["elsewhere"]
    missed_domains = elsewhere or "domains" in findings.unapplied
    if findings.answer and missed_domains:
        yield f"{backend} could not apply domains to its summary, only to the list of sources."
    elif kept < query.limit and missed_domains:
        yield f"{backend} could not apply domains itself; {elsewhere} of its results were left out."
    elif query.limit > max(_ONE_PAGE, found) and found and not findings.answer:
        yield f"limit was not reached: {backend} gave only {found}. Other words may find more."


def canonical(url: Url) -> str:
    """What the addresses of one page have in common. For comparing only: it may not load."""
    path, _, query = url.href.removeprefix(url.origin).partition("?")
    port = "" if url.port in (80, 443) else f":{url.port}"
    # Only a single-page app's fragment names another page.
    route = url.fragment if url.fragment.startswith(("/", "!")) else ""
    pairs = "&".join(sorted(map(unquote, _untracked(query))))
    return f"{url.host.removeprefix('www.')}{port}{unquote(path).rstrip('/')}?{pairs}#{route}"


def combined(first: Hit, second: Hit) -> Hit:
    return Hit(
        first.url, first.title or second.title, first.snippet or second.snippet, first.date or second.date
    )


def _address(text: str) -> Url | None:
    try:
        return parse_url(text)
    except ForageError:
        return None


def _untracked(query: str) -> list[str]:
    return [pair for pair in query.split("&") if pair and not _TRACKER.fullmatch(pair)]


def _tidy(hit: Hit, url: Url) -> Hit:
    # The address as given is often shorter, but only a plain one reads the same to every parser.
    plain = hit.url.isprintable() and re.fullmatch(r"https?://[^\s\\<>\"]+", hit.url)
    address = hit.url if plain else url.href + (f"#{url.fragment}" if url.fragment else "")
    address, hash_mark, fragment = address.partition("#")
    page, _, query = address.partition("?")
    if any(map(_TRACKER.fullmatch, query.split("&"))):
        address = f"{page}?{'&'.join(_untracked(query))}".removesuffix("?")
    return Hit(
        address + hash_mark + fragment,
        one_line(hit.title.lstrip()[:_LOOKED_AT], TITLE_CHARS),
        _snippet(hit.snippet.lstrip()[:_LOOKED_AT]),
        _day(hit.date),
    )


def _snippet(text: str) -> str:
    """One line. A code block would be wrong on one line, so it is only marked."""
    for start, end in reversed(code_spans(text)):
        if "\n" in text[start:end]:
            text = f"{text[:start]}[code]{text[end:]}"
    return one_line(_LINE_MARKS.sub("", text), SNIPPET_CHARS)


def _day(text: str) -> str:
    """The date in ISO form, or "" for a spelling that cannot be compared."""
    if not (text := text.strip()):
        return ""
    with suppress(ValueError):
        return date.fromisoformat(text[:10]).isoformat()
    for spelling, part in (("%b %d, %Y", text), ("%B %d, %Y", text), ("%a, %d %b %Y", text[:16])):
        with suppress(ValueError):
            return datetime.strptime(part, spelling).date().isoformat()
    return ""


def _oldest(query: Query) -> str:
    if query.recency is None:
        return ""
    return (datetime.now(UTC) - timedelta(days=RECENCY_DAYS[query.recency])).date().isoformat()
