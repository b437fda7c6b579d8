"""Choosing the best units that fit a budget."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from forage.passages.partmap import PartMap
from forage.passages.question import parse_question
from forage.passages.ranking import Ranking, rank
from forage.passages.units import Unit, units_of
from forage.passages.words import fold, visible

# A passage is shown when it scores this share of the best. The share rises with how much of the question
# the best one holds, since the answer is then known, and with how much has been shown already.
_WEAKEST = 0.2
_WHEN_ANSWERED = 0.5
_DOUBTFUL_COVERAGE = 0.7
_FREE_CHARS = 1500
_RISE_PER_THOUSAND = 0.08
_POOR_COVERAGE = 0.3
# A poor match is a hint at the page's own words, and no more: the poorer, the shorter.
_POOR_CHARS = (1200, 3600)
_MENTIONED = 0.35
_MAX_MENTIONS = 4
_BARE_LEAD = 60
_SAME = 0.8
_SHINGLE = 16


class Seen:
    """What earlier pages gave, to keep mirrors and copies of it out."""

    def __init__(self) -> None:
        self._text = ""
        self.repeats = 0

    def add(self, text: str) -> None:
        self._text += f" {fold(visible(text))} "

    def has(self, text: str) -> bool:
        words = fold(visible(text))
        shingles = [words[at : at + _SHINGLE] for at in range(0, len(words) - _SHINGLE + 1, _SHINGLE // 2)]
        repeated = bool(shingles) and sum(part in self._text for part in shingles) >= _SAME * len(shingles)
        self.repeats += repeated
        return repeated


class Selection(NamedTuple):
    """`runs` are in document order, and `others`, the best that were left out, by rank."""

    runs: list[Unit]
    others: list[Unit]
    is_poor: bool = False


def select(
    partmap: PartMap,
    question: str,
    room: int,
    *,
    within: tuple[int, int] | None = None,
    label_cost: Callable[[Unit], int] = lambda unit: 0,
    seen: Seen | None = None,
) -> Selection:
    """The best runs of lines, until relevance falls away.

    They take at most `room` characters, with each run's label and the head, fences or header it lacks.
    """
    start, end = within or (0, len(partmap.lines))
    # Labels differ, so a unit must leave room for the longest: that of the longest path.
    deepest = max(partmap.headings, key=lambda heading: sum(map(len, heading.path)), default=None)
    limit = room - label_cost(Unit(end - 1, end, deepest, (room, room)))
    asked = parse_question(question)
    if limit < 1 or not (asked.terms or asked.names):
        return Selection([], [])
    units = units_of(partmap, start, end, limit)
    ranking = rank(partmap, units, asked)
    score, best = ranking.scores, max(ranking.scores, default=0.0)
    ranked = sorted(
        (at for at in range(len(units)) if score[at] > best * _WEAKEST), key=lambda at: -score[at]
    )

    is_poor = ranking.coverage < _POOR_COVERAGE
    enough = max(_POOR_CHARS[0], _POOR_CHARS[1] * ranking.coverage / _POOR_COVERAGE) if is_poor else room
    chosen: dict[int, Unit] = {}
    texts: set[tuple[str, str]] = set()
    spent = 0
    for at in ranked:
        unit = units[at]
        if spent >= enough or score[at] < best * _floor(ranking, spent):
            break
        # Part of a line is a last resort, for when the best match is in a line that cannot fit.
        if unit.columns and not units[ranked[0]].columns:
            continue
        # Without its code, a bare "For example:" is worth showing only when there is nothing else.
        lead_alone = unit.lead and (not chosen or partmap.size(unit.start, unit.lead) > _BARE_LEAD)
        for option in (unit, replace(unit, end=unit.lead)) if lead_alone else (unit,):
            cost = _cost(partmap, option, chosen.get(at - 1), chosen.get(at + 1), label_cost)
            if cost > room - spent and not chosen and not option.lead:
                cost = len(option.text(partmap)) + label_cost(option)  # Its header is too long to bring.
            # The longer a passage, the better it must be.
            worth_it = not chosen or score[at] >= best * _floor(ranking, spent + cost // 2)
            if worth_it and cost <= room - spent:
                key = (option.text(partmap), option.heading.title if option.heading else "")
                if key in texts or (seen and seen.has(key[0])):
                    # A copy keeps its share, or a mirror would answer with its weakest passages.
                    spent += cost if key not in texts else 0
                    break
                texts.add(key)
                chosen[at] = option
                spent += cost
                break
    runs = _runs(partmap, [chosen[at] for at in sorted(chosen)])
    if seen:
        seen.add("\n".join(run.text(partmap) for run in runs))
    others = [units[at] for at in ranked if at not in chosen and score[at] >= best * _MENTIONED]
    return Selection(runs, _elsewhere(others, runs), is_poor)


def _floor(ranking: Ranking, spent: int) -> float:
    answered = (ranking.coverage - _DOUBTFUL_COVERAGE) / (1 - _DOUBTFUL_COVERAGE)
    rise = _RISE_PER_THOUSAND * (spent - _FREE_CHARS) / 1000
    return _WEAKEST + max(0.0, (_WHEN_ANSWERED - _WEAKEST) * answered, rise)


def _elsewhere(others: list[Unit], runs: list[Unit]) -> list[Unit]:
    """The first few, each under a heading that has not come up yet."""
    met = {id(run.heading) for run in runs if run.heading}
    found: list[Unit] = []
    for unit in others:
        if id(unit.heading) not in met and len(found) < _MAX_MENTIONS:
            found.append(unit)
            met |= {id(unit.heading)} if unit.heading else set()
    return found


def _cost(
    partmap: PartMap, unit: Unit, before: Unit | None, after: Unit | None, label_cost: Callable[[Unit], int]
) -> int:
    size = unit.columns[1] - unit.columns[0] if unit.columns else partmap.size(unit.start, unit.end)
    opening, closing = partmap.surround(unit.start, unit.end)
    follows = before is not None and _touch(partmap, before, unit)
    precedes = after is not None and _touch(partmap, unit, after)
    size += 2 if follows else len(opening) + len(partmap.reminder(unit.start, 1))
    size += 2 if precedes else len(closing)
    return size + (0 if follows or precedes else label_cost(unit))


def _touch(partmap: PartMap, first: Unit, second: Unit) -> bool:
    if first.columns or second.columns:
        return first.start == second.start and (first.columns or (0, 0))[1] == (second.columns or (0, 0))[0]
    gap = second.start - first.end
    return first.heading is second.heading and (gap == 0 or (gap == 1 and not partmap.lines[first.end]))


def _runs(partmap: PartMap, units: list[Unit]) -> list[Unit]:
    runs: list[Unit] = []
    for unit in units:
        if runs and _touch(partmap, last := runs[-1], unit):
            columns = (last.columns[0], unit.columns[1]) if last.columns and unit.columns else None
            runs[-1] = Unit(last.start, unit.end, last.heading, columns)
        else:
            runs.append(unit)
    return runs
