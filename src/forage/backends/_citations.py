"""Turning a vendor's offsets and inline markers into citations counted in code points."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from forage.backends._answers import untracked
from forage.core import Citation
from forage.core.patterns import regex
from forage.core.search import code_spans

_LINK = regex(r"\[((?:[^\[\]\n]|\[[^\[\]\n]*+\]){0,300}+)\]\((https?://(?:[^\s()]|\([^\s()]*+\))++)\)")
_PIECES = regex(
    # ChatGPT's own reference tokens, between private-use characters.
    r"(?P<token>\ue200[^\ue200\ue201\n]*+\ue201)"
    rf"|(?P<group>\({_LINK.pattern}(?:[,;] ?{_LINK.pattern})*+\))"
    rf"|(?<!!)(?P<link>{_LINK.pattern})"
)
_NUMBER = regex(r"\[[0-9]+\]")
_STOPS = frozenset(".!?。！？\n")


@dataclass(frozen=True)
class Span:
    """An annotation, with its offsets in the vendor's unit. `end` is 0 when it has none."""

    url: str
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    kept: str
    urls: tuple[str, ...]


def unit_starts(text: str, encoding: str) -> list[int]:
    """Where each code point starts, and the last one ends, counted in UTF-8 or UTF-16 code units."""
    width = 1 if encoding == "utf-8" else 2
    sizes = (len(character.encode(encoding, "surrogatepass")) // width for character in text)
    return list(accumulate(sizes, initial=0))


def unmark(text: str, spans: Sequence[Span], sources: Collection[str]) -> tuple[str, list[Citation]]:
    """`text` without the vendor's markers, and a citation where each stood or each claim ends.

    A marker is found by its shape, so it needs no offset. An ordinary link counts as a citation when it
    leads to one of `sources`, or when the vendor reported no source at all.
    """
    edits = _edits(text, sources)
    pieces: list[str] = []
    citations: list[Citation] = []
    position = length = 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.kept]
        length += edit.start - position + len(edit.kept)
        position = edit.end
        citations += [Citation(length, url) for url in edit.urls]

    marked = {citation.url for citation in citations}
    placed = [span for span in spans if span.end > 0]
    for span, end in zip(placed, _ends(text, placed, edits), strict=True):
        if untracked(span.url) not in marked:
            citations.append(Citation(_after_edits(end, edits), span.url))
    return "".join(pieces) + text[position:], citations


def _edits(text: str, sources: Collection[str]) -> list[_Edit]:
    edits: list[_Edit] = []
    code = code_spans(text)
    for piece in _PIECES.finditer(text):
        if any(start <= piece.start() < end for start, end in code):
            continue
        links = [(label, untracked(url)) for label, url in _LINK.findall(piece[0])]
        urls = tuple(url for _, url in links)
        start, end = piece.span()
        numbered = bool(links) and all(_NUMBER.fullmatch(label) for label, _ in links)
        if sources and not numbered and not all(url in sources for url in urls):
            continue
        if piece["link"] and not numbered:
            edits.append(_Edit(start, end, links[0][0], urls))
            continue
        floor = edits[-1].end if edits else 0
        start = floor + len(text[floor:start].rstrip(" "))
        edits.append(_Edit(start, end, "", urls))
    return edits


def _ends(text: str, spans: Sequence[Span], edits: Sequence[_Edit]) -> list[int]:
    """Vendors do not document their unit. Take the one under which spans best fit sentences and markers."""
    if not spans or text.isascii():
        return [min(span.end, len(text)) for span in spans]
    edges = {0, len(text), *(edit.end for edit in edits)}
    edges.update(at + side for at, character in enumerate(text) if character in _STOPS for side in (0, 1))

    def fit(starts: Sequence[int]) -> tuple[int, int]:
        offsets = [offset for span in spans for offset in (span.start, span.end)]
        places = [bisect_left(starts, offset) for offset in offsets]
        whole = [
            at for at, offset in zip(places, offsets, strict=True) if at <= len(text) and starts[at] == offset
        ]
        return len(whole), sum(at in edges or (text[at - 1] == " " and at - 1 in edges) for at in whole)

    units: list[Sequence[int]] = [
        range(len(text) + 1),
        unit_starts(text, "utf-16-le"),
        unit_starts(text, "utf-8"),
    ]
    best = max(units, key=fit)
    return [min(bisect_left(best, span.end), len(text)) for span in spans]


def _after_edits(position: int, edits: Sequence[_Edit]) -> int:
    removed = 0
    for edit in edits:
        if position <= edit.start:
            break
        position = max(position, edit.end)
        removed += edit.end - edit.start - len(edit.kept)
    return position - removed
