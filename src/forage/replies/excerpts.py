"""Passages and matches, each under a label that says where it stands."""

from dataclasses import dataclass

from forage.core import one_line
from forage.passages.finding import contexts, matches
from forage.passages.layout import Layout
from forage.passages.selection import Seen, select
from forage.passages.units import Unit
from forage.replies.sheet import Sheet

_CUT = ", block cut"


@dataclass(frozen=True)
class Excerpts:
    """The runs of one snapshot, whose Markdown begins at line `first_line`, in `room` characters."""

    layout: Layout
    first_line: int
    room: int

    def best(
        self, question: str, within: tuple[int, int] | None = None, seen: Seen | None = None
    ) -> list[Unit]:
        return select(self.layout, question, self.room, within=within, label_cost=self._label_cost, seen=seen)

    def text(self, runs: list[Unit]) -> str:
        return "\n\n".join(map(self.show, runs))

    def show(self, run: Unit) -> str:
        before, after = self.layout.surround(run.start, run.end)
        label, text = self._label(run), run.text(self.layout)
        if len(label) + len(before) + len(text) + len(after) >= self.room:
            before = after = ""
        return f"{label}\n{before}{text}{after}"

    def _label(self, run: Unit) -> str:
        first, last = self.first_line + run.start, self.first_line + run.end - 1
        where = f"lines {first}-{last}" if last > first else f"line {first}"
        if run.columns:
            where += f", columns {run.columns[0] + 1}-{run.columns[1]}"
        # A cut block is given its fences, and would pass for a whole one.
        if any(self.layout.surround(run.start, run.end)):
            where += _CUT
        if place := self.layout.place_of(run.start):
            where += f", {place}"
        return f"[{where}{self._path(run)}]"

    def _path(self, run: Unit) -> str:
        heading = run.heading
        if heading and heading.start == run.start:
            heading = heading.parent
        titles = list(heading.path) if heading else []
        top = self.layout.headings[0] if titles else None
        if (
            top
            and (top.start == 0 or (top.level == 1 and len(titles) > 1))
            and top.end == len(self.layout.lines)
        ):
            del titles[0]  # It names the whole page.
        limit = min(140, self.room // 6)
        while len(titles) > 1 and len(" > ".join(titles)) > limit:
            del titles[0]
        return f": {one_line(' > '.join(titles), limit)}" if titles and limit > 10 else ""

    def _label_cost(self, run: Unit) -> int:
        # A run may grow to a later line, whose number is longer.
        return len(self._label(run)) + len(str(self.first_line + len(self.layout.lines))) + 5


def focus_view(sheet: Sheet, question: str, start: int, end: int, budget: int) -> str | None:
    """None when nothing matches."""
    frame = sheet.frame(budget, sheet.onward("Read on from one", line=sheet.number(end), column=end))
    excerpts = Excerpts(sheet.layout, sheet.snapshot.first_line, frame.room)
    if not (runs := excerpts.best(question, (start, end))):
        return None
    summary = f"The {len(runs)} best passages." if len(runs) > 1 else "The best passage."
    first = runs[0]
    column = first.columns[0] + 1 if first.columns else 0
    onward = sheet.onward("Read on from one", line=sheet.number(first.start), column=column)
    return frame.around(excerpts.text(runs), summary, onward)


def find_view(sheet: Sheet, text: str, start: int, column: int, end: int, budget: int) -> str | None:
    """The matches from `column` of line `start` on; None when there is none."""
    layout = sheet.layout
    found = [match for match in matches(layout, text, start, end) if match[:2] >= (start, column)]
    if not found:
        return None
    repeated = text if len(text) <= budget // 6 else ""
    lead = "Next" if repeated else "Next, with the same `find`"
    frame = sheet.frame(budget, sheet.onward(lead, find=repeated, line=sheet.number(end), column=10**7))
    excerpts = Excerpts(layout, sheet.snapshot.first_line, frame.room)

    shown: list[Unit] = []
    room = frame.room
    for unit in contexts(layout, found, max(1, frame.room * 3 // 4 - 50)):
        if (room := room - len(excerpts.show(unit)) - 2) < 0 and shown:
            break
        last = shown[-1] if shown else None
        if (
            last
            and last.heading is unit.heading
            and not (last.columns or unit.columns)
            and _meet(sheet, last, unit)
        ):
            room += len(excerpts.show(unit)) + len(excerpts.show(last)) + 2
            last.end = unit.end
            room -= len(excerpts.show(last))
        else:
            shown.append(unit)

    rest = [(line, at) for line, at, length in found[1:] if (line, at + length) > shown[-1].reached]
    summary = f"{len(found):,} matches" if len(found) > 1 else "1 match"
    if not rest:
        return frame.around(excerpts.text(shown), f"{summary}.")
    line, at = rest[0]
    onward = sheet.onward(
        lead, find=repeated, line=sheet.number(line), column=at + 1 if line < shown[-1].end else 0
    )
    return frame.around(excerpts.text(shown), f"{summary}, {len(found) - len(rest):,} shown.", onward)


def _meet(sheet: Sheet, first: Unit, second: Unit) -> bool:
    return second.start - first.end <= 1 and not any(sheet.layout.lines[first.end : second.start])
