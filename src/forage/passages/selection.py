"""Choosing the best units that fit a budget."""

from collections.abc import Callable
from dataclasses import replace

from forage.passages.layout import Layout
from forage.passages.question import terms_of
from forage.passages.ranking import scores
from forage.passages.units import Unit, units_of
from forage.passages.words import fold, visible

# Filling a budget with what scores below this share of the best only spends the reader's tokens.
_WEAKEST = 0.2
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


def select(
    layout: Layout,
    question: str,
    room: int,
    *,
    within: tuple[int, int] | None = None,
    label_cost: Callable[[Unit], int] = lambda unit: 0,
    seen: Seen | None = None,
) -> list[Unit]:
    """The best runs of lines, in document order.

    They take at most `room` characters, counting each run's label and the fences or header that it lacks.
    """
    start, end = within or (0, len(layout.lines))
    # Labels differ, so a unit must leave room for the longest.
    starts = [Unit(end - 1, end, layout.heading_over(end - 1), (room, room))]
    starts += [Unit(end - 1, end, heading, (room, room)) for heading in layout.headings]
    limit = room - max(map(label_cost, starts))
    if limit < 1 or not (terms := terms_of(question)):
        return []
    units = units_of(layout, start, end, limit)
    score = scores(layout, units, terms)
    floor = max(score, default=0.0) * _WEAKEST
    ranked = sorted((at for at in range(len(units)) if score[at] > floor), key=lambda at: -score[at])

    chosen: dict[int, Unit] = {}
    texts: set[tuple[str, str]] = set()
    for at in ranked:
        unit = units[at]
        # Part of a line is a last resort, for when the best match is in a line that cannot fit.
        if unit.columns and not units[ranked[0]].columns:
            continue
        # Without its code, a bare "For example:" is worth showing only when there is nothing else.
        lead_alone = unit.lead and (not chosen or layout.size(unit.start, unit.lead) > _BARE_LEAD)
        for option in (unit, replace(unit, end=unit.lead)) if lead_alone else (unit,):
            cost = _cost(layout, option, chosen.get(at - 1), chosen.get(at + 1), label_cost)
            if cost > room and not chosen and not option.lead:
                cost = len(option.text(layout)) + label_cost(option)  # Its header is too long to bring.
            if cost <= room:
                key = (option.text(layout), option.heading.title if option.heading else "")
                if key in texts or (seen and seen.has(key[0])):
                    # A copy keeps its share, or a mirror would answer with its weakest passages.
                    room -= cost if key not in texts else 0
                    break
                texts.add(key)
                chosen[at] = option
                room -= cost
                break
    runs = _runs(layout, [chosen[at] for at in sorted(chosen)])
    if seen:
        seen.add("\n".join(run.text(layout) for run in runs))
    return runs


def _cost(
    layout: Layout, unit: Unit, before: Unit | None, after: Unit | None, label_cost: Callable[[Unit], int]
) -> int:
    size = unit.columns[1] - unit.columns[0] if unit.columns else layout.size(unit.start, unit.end)
    opening, closing = layout.surround(unit.start, unit.end)
    follows = before is not None and _touch(layout, before, unit)
    precedes = after is not None and _touch(layout, unit, after)
    size += 2 if follows else len(opening)
    size += 2 if precedes else len(closing)
    return size + (0 if follows or precedes else label_cost(unit))


def _touch(layout: Layout, first: Unit, second: Unit) -> bool:
    if first.columns or second.columns:
        return first.start == second.start and (first.columns or (0, 0))[1] == (second.columns or (0, 0))[0]
    gap = second.start - first.end
    return first.heading is second.heading and (gap == 0 or (gap == 1 and not layout.lines[first.end]))


def _runs(layout: Layout, units: list[Unit]) -> list[Unit]:
    runs: list[Unit] = []
    for unit in units:
        if runs and _touch(layout, last := runs[-1], unit):
            columns = (last.columns[0], unit.columns[1]) if last.columns and unit.columns else None
            runs[-1] = Unit(last.start, unit.end, last.heading, columns)
        else:
            runs.append(unit)
    return runs
