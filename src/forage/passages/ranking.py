"""BM25 over a document's units, counting their headings and their neighbours."""

from bisect import bisect_right
from collections import defaultdict
from heapq import nlargest
from itertools import accumulate
from math import log
from typing import NamedTuple

from forage.core.patterns import regex
from forage.passages.partmap import PartMap, qualifies
from forage.passages.question import Question, Term
from forage.passages.units import Unit
from forage.passages.words import fold, visible

_K1 = 1.0
_B = 0.65
# A word in the heading counts as this many in the text; each level above it counts for a part of that.
_HEADING = 1.0
_PARENT = 0.4
_FAINTEST = 0.001
_NEIGHBOUR = 0.15
# The leading units gain by the terms that stand together in one of their sentences.
_LEADERS = 20
_TOGETHER = 0.4
# An entry that the question calls by its name gains this many rare words, and its opening half as much again.
_NAMED = 0.8
_LOOKALIKE = 0.4
# A unit that holds the question word for word leads, by this share of its own score.
_QUOTED = 0.2
# What the other passages keep of their score when a named entry or a quoted passage holds the whole question.
_BESIDE_THE_ANSWER = 0.6
_WHOLE_QUESTION = 0.95
# The words inside a camelCase name. Its first word is found anyway, as the start of the whole.
_LATER_HUMPS = regex(r"[A-Z](?:(?<=[A-Za-z]{2})[a-z]++|(?<=[a-z].)[A-Z]+(?![a-z]))")
_DESCRIBED = regex(r" *[-*+] `[^`]+`.*?(?: [a-z]+){4}")
_GOES_ON = regex(r"\w")
_SENTENCE_END = regex(r"[.?!]\s+|[。？！।؟]|\n\n")


class Ranking(NamedTuple):
    """One score for each unit, all 0 when nothing matches, and how much of the question the best holds."""

    scores: list[float]
    coverage: float = 0.0


class _Texts:
    """Many texts in one string, so that looking for a part takes one pass in C."""

    def __init__(self, texts: list[str]) -> None:
        self._all = "\n".join(texts)
        self._starts = [0, *accumulate(len(text) + 1 for text in texts)]

    def counts(self, part: str) -> dict[int, int]:
        found, text, starts = {}, self._all, self._starts
        at = text.find(part)
        while at >= 0:
            after = bisect_right(starts, at)
            found[after - 1] = text.count(part, at, starts[after])
            at = text.find(part, starts[after])
        return found


class _Field:
    def __init__(self, texts: list[str], *, literals: bool) -> None:
        folded = [f" {fold(' '.join([text, *_LATER_HUMPS.findall(text)]))} " for text in texts]
        self.lengths = [len(text) for text in folded]
        self._folded = _Texts(folded)
        self._written = _Texts([text.lower().replace("\\", "") for text in texts] if literals else [])

    def holding(self, words: str) -> set[int]:
        return set(self._folded.counts(words))

    def frequencies(self, term: Term) -> list[dict[int, int]]:
        """For each of the term's parts, how often it stands in each text that holds the term."""
        counts = [(self._written if term.literal else self._folded).counts(part) for part in term.parts]
        if term.needed == 1:
            return counts
        held: dict[int, int] = defaultdict(int)
        for found in counts:
            for at in found:
                held[at] += 1
        return [{at: n for at, n in found.items() if held[at] >= term.needed} for found in counts]


def rank(partmap: PartMap, units: list[Unit], question: Question) -> Ranking:
    literals = any(term.literal for term in question.terms)
    bodies = _Field([visible(unit.text(partmap)) for unit in units], literals=literals)
    titles = _Field([heading.part.title for heading in partmap.headings], literals=literals)
    under = _units_under(partmap, units)
    named = _named(partmap, question)
    called = set(named)
    average = sum(bodies.lengths) / max(1, len(units))
    damping = [1 - _B + _B * length / average for length in bodies.lengths]

    own, matched = [0.0] * len(units), False
    weights: list[tuple[str, float, dict[int, int]]] = []
    asked: list[tuple[float, dict[int, float]]] = []
    for term in question.terms:
        for part, in_body, in_title in zip(
            term.parts, bodies.frequencies(term), titles.frequencies(term), strict=True
        ):
            weight = term.weight / len(term.parts) * _rarity(len(in_body), len(units))
            frequencies = {at: count / damping[at] for at, count in in_body.items()}
            for title in in_title:
                for at, share in under[title]:
                    frequencies[at] = frequencies.get(at, 0.0) + (_HEADING if title in called else share)
            if term.is_word:
                asked.append((weight, frequencies))
            if not (in_body or in_title):
                continue
            matched = matched or term.telling
            weights += [] if term.literal else [(part, weight, in_body)]
            for at, frequency in frequencies.items():
                own[at] += weight * frequency / (frequency + _K1)
    if not (matched or named) or not units:
        return Ranking([0.0] * len(units))
    total = _with_neighbours(units, own)
    for at in nlargest(_LEADERS, range(len(units)), key=total.__getitem__):
        held = [(part, weight) for part, weight, holders in weights if at in holders]
        total[at] += _TOGETHER * _best_sentence(units[at].text(partmap), held)
    bonus = _NAMED * _rarity(len(named), len(units))
    # With a parameter's name, the function's only says whose it is.
    owners = {id(outer) for title in named for outer in partmap.headings[title].lineage[:-1]}
    for title in (title for title in named if id(partmap.headings[title]) not in owners):
        for order, (at, share) in enumerate(under[title]):
            total[at] += bonus * share * (1.0 if order else 1.5)
    asked_for = {at for title in named for at, _ in under[title]}
    mistaken = {at for title in _lookalikes(partmap, named, question) for at, _ in under[title]}
    for at in mistaken - asked_for:
        total[at] *= _LOOKALIKE
    highest = max(total)
    quoting = bodies.holding(question.quoted) if question.quoted.strip() else set()
    for at in quoting:
        total[at] = highest + _QUOTED * total[at]
    # A head without what it names would seem to name the passage after it.
    described = [
        0.0 if _is_bare_head(partmap, unit.end - 1) else s for unit, s in zip(units, total, strict=True)
    ]
    total = described if any(described) else total
    best = max(range(len(units)), key=total.__getitem__)
    covered = sum(weight for weight, holders in asked if best in holders)
    coverage = covered / sum(weight for weight, _ in asked) if asked else 1.0
    if best in asked_for and len(question.words) == 1:
        coverage = 1.0  # The page may spell the name without its class.
    answers = quoting or asked_for
    if best in answers and coverage >= _WHOLE_QUESTION:
        total = [score if at in answers else score * _BESIDE_THE_ANSWER for at, score in enumerate(total)]
    return Ranking(total, coverage)


def _is_bare_head(partmap: PartMap, line: int) -> bool:
    """A parameter that has parameters of its own may still be described beside its name."""
    return partmap.is_head(line) and not _DESCRIBED.match(visible(partmap.lines[line][:1000]))


def _named(partmap: PartMap, question: Question) -> list[int]:
    """The parts that the question calls by name, and the entries that it names along with their part."""
    named, called_until = [], 0
    for at, heading in enumerate(partmap.headings):
        if question.calls(heading):
            named.append(at)
            called_until = max(called_until, heading.end)
        elif heading.start < called_until and heading.is_entry and question.words & {*heading.part.names}:
            named.append(at)
        elif heading.part.kind == "heading" and question.words.intersection(heading.names):
            called_until = max(called_until, heading.end)
    return named


def _lookalikes(partmap: PartMap, named: list[int], question: Question) -> list[int]:
    """The parts that only resemble a named one, as `-N` does `-n`, and `fs.rmdir` or `os.rm` `fs.rm`."""
    names = {name for at in named for name in partmap.headings[at].part.names}
    twins = {name.swapcase() for name in names if name[:1] == "-"} - names
    starts = tuple(name for name in names if any(q == name or qualifies(q, name) for q in question.names))
    namesakes = {*starts} - question.names

    def resembles(name: str) -> bool:
        longer = (name.startswith(start) and _GOES_ON.match(name, len(start)) for start in starts)
        return name in twins or name in namesakes or any(longer)

    return [at for at, h in enumerate(partmap.headings) if names and any(map(resembles, h.part.names))]


def _rarity(holders: int, units: int) -> float:
    holders = min(max(1, holders), units)
    return log(1 + (units - holders + 0.5) / (holders + 0.5))


def _best_sentence(text: str, weights: list[tuple[str, float]]) -> float:
    sentences = (f" {fold(sentence)} " for sentence in _SENTENCE_END.split(visible(text)))
    return max(sum(weight for part, weight in weights if part in sentence) for sentence in sentences)


def _units_under(partmap: PartMap, units: list[Unit]) -> list[list[tuple[int, float]]]:
    """For each heading, the units that it speaks for, and how much."""
    number = {id(heading): at for at, heading in enumerate(partmap.headings)}
    under: list[list[tuple[int, float]]] = [[] for _ in partmap.headings]
    for at, unit in enumerate(units):
        heading, share = unit.heading, _HEADING
        while heading and share > _FAINTEST:
            under[number[id(heading)]].append((at, share))
            heading, share = heading.parent, share * _PARENT
    return under


def _with_neighbours(units: list[Unit], own: list[float]) -> list[float]:
    """An answer often follows the words that name its subject, or comes just before them."""
    total = own.copy()
    for at in range(1, len(units)):
        if units[at].heading is units[at - 1].heading:
            total[at] += _NEIGHBOUR * own[at - 1]
            total[at - 1] += _NEIGHBOUR / 2 * own[at]
    return total
