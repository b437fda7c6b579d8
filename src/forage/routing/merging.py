"""One ranked list of sources from one or several backends, with answers that cite it by number."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from forage.core import Hit, printable
from forage.core.patterns import regex
from forage.core.search import Source, Summary, code_spans
from forage.routing.hits import Sifted, combined

# Reciprocal rank fusion's usual constant: agreement between backends outweighs one backend's order.
_RANK_OFFSET = 60
_ENDS_LIKE_CODE = regex(r"(?:[\w/][./_]\w+[/=-]?|\w\(\)|\|)$", re.ASCII)
_LONGEST_TOKEN = 100
# What continues the character before it: accents, variation selectors, skin tones and joined emoji.
_SAME_CHARACTER = regex("(?:[\u0300-\u036f\ufe00-\ufe0f\u20e3\U0001f3fb-\U0001f3ff]|\u200d.)*")


@dataclass(frozen=True)
class Merged:
    sources: tuple[Source, ...]
    summaries: tuple[Summary, ...]
    notes: tuple[str, ...]


def merge(lists: Sequence[Sifted], limit: int) -> Merged:
    hits: dict[str, Hit] = {}
    scores: dict[str, float] = defaultdict(float)
    finders: dict[str, list[str]] = defaultdict(list)
    for found in lists:
        for rank, (key, hit) in enumerate(found.hits.items(), 1):
            hits[key] = combined(hits[key], hit) if key in hits else hit
            scores[key] += 1 / (_RANK_OFFSET + rank)
            finders[key].append(found.backend)
    ranked = sorted(hits, key=lambda key: -scores[key])

    cited = {citation.url for found in lists for citation in found.citations}
    kept = cited.union([key for key in ranked if key not in cited][: max(0, limit - len(cited))])
    numbers = {key: number for number, key in enumerate((key for key in ranked if key in kept), 1)}
    notes = [note for found in lists for note in found.notes]
    if len(cited) > limit:
        notes.append(f"limit was not applied: the summary cites {len(cited)} sources.")
    return Merged(
        tuple(
            Source(hit.url, hit.title, hit.snippet, hit.date, tuple(finders[key]))
            for key in numbers
            for hit in (hits[key],)
        ),
        tuple(Summary(f.backend, f.model, _numbered(f, numbers)) for f in lists if f.answer.strip()),
        tuple(dict.fromkeys(notes)),
    )


def _numbered(found: Sifted, numbers: Mapping[str, int]) -> str:
    text, code = found.answer, code_spans(found.answer)
    marks: dict[int, set[int]] = defaultdict(set)
    for citation in found.citations:
        marks[_place(text, citation.end, code)].add(numbers[citation.url])
    pieces, position = [], 0
    for place in sorted(marks):
        pieces += [text[position:place], _gap(text, place, code), *(f"[{n}]" for n in sorted(marks[place]))]
        position = place
    return printable("".join(pieces) + text[position:]).strip()


def _gap(text: str, place: int, code: Sequence[tuple[int, int]]) -> str:
    """After a closing fence a number would reopen the block; after code or a URL it would be part of it."""
    for start, end in code:
        if end == place:
            return "\n" if "\n" in text[start:end] or text[start] in " \t" else " "
    return " " if _ENDS_LIKE_CODE.search(text[max(0, place - _LONGEST_TOKEN) : place]) else ""


def _place(text: str, end: int, code: Sequence[tuple[int, int]]) -> int:
    """The nearest spot to `end` that is on the claim's line and splits neither code nor a character."""
    end = len(text[: max(end, 0)].rstrip())
    end = next((stop for start, stop in code if start < end < stop), end)
    rest = _SAME_CHARACTER.match(text, end - text[:end].endswith("\u200d"))
    return max(end, rest.end() if rest else end)
