"""Passages and matches, each under a label that says where it stands."""

from dataclasses import dataclass, replace

from forage.core import one_line
from forage.markdown.spans import first_cell
from forage.passages.finding import contexts, matches
from forage.passages.partmap import PartMap
from forage.passages.selection import Seen, Selection, select
from forage.passages.units import Unit
from forage.replies.paths import path_of
from forage.replies.sheet import Sheet

_CUT = ", block cut"


@dataclass(frozen=True)
class Excerpts:
    """The runs of one snapshot, whose Markdown begins at line `first_line`, in `room` characters."""

    partmap: PartMap
    first_line: int
    room: int

    def best(
        self, question: str, within: tuple[int, int] | None = None, seen: Seen | None = None
    ) -> Selection:
        return select(
            self.partmap, question, self.room, within=within, label_cost=self._label_cost, seen=seen
        )

    def text(self, runs: list[Unit]) -> str:
        joined: list[Unit] = []
        for run in runs:
            if joined and self._is_next_entry(joined[-1], run):
                joined[-1] = replace(joined[-1], end=run.end)
            else:
                joined.append(run)
        return "\n\n".join(map(self.show, joined, [None, *joined]))

    def _is_next_entry(self, last: Unit, run: Unit) -> bool:
        """Entries in a row share a label, since each opens with its own name."""
        one, other = last.heading, run.heading
        if not (one and other and one.is_entry and other.is_entry) or last.columns or run.columns:
            return False
        opens = (one.start, other.start) == (last.start, run.start) and one.start < one.body
        same_place = self.partmap.place_of(last.start) == self.partmap.place_of(run.start)
        return opens and same_place and one.parent is other.parent and last.end == run.start

    def show(self, run: Unit, previous: Unit | None = None) -> str:
        """After a run of the same entry, the label is enough to name it."""
        partmap = self.partmap
        before, after = partmap.surround(run.start, run.end)
        entry = partmap.parted_from(run.start)
        again = previous is not None and partmap.entry_over(previous.start) is entry
        head = "" if again else partmap.reminder(run.start, run.columns[0] if run.columns else 0)
        text = run.text(partmap)
        label = self._label(run, named=bool(head) and entry is run.heading)
        if len(label) + len(head) + len(before) + len(text) + len(after) >= self.room:
            label, head = self._label(run), ""
        if len(label) + len(before) + len(text) + len(after) >= self.room:
            before = after = ""
        return f"{label}\n{head}{before}{text}{after}"

    def mentions(self, units: list[Unit]) -> str:
        """Where the matches stand that were not worth showing."""
        titles = map(_mentioned, units)
        places = (
            f"{self.first_line + u.start} {title}".strip() for u, title in zip(units, titles, strict=True)
        )
        return f"[weaker matches at lines: {'; '.join(places)}]" if units else ""

    def _label(self, run: Unit, *, named: bool = False) -> str:
        first, last = self.first_line + run.start, self.first_line + run.end - 1
        where = f"lines {first}-{last}" if last > first else f"line {first}"
        if run.columns:
            where += f", columns {run.columns[0] + 1}-{run.columns[1]}"
        # A cut block is given its fences, and would pass for a whole one.
        if any(self.partmap.surround(run.start, run.end)):
            where += _CUT
        if place := self.partmap.place_of(run.start):
            where += f", {place}"
        return f"[{where}{self._path(run, named)}]"

    def _path(self, run: Unit, named: bool) -> str:
        heading = run.heading
        mid_line = bool(run.columns and run.columns[0])
        opens_here = heading is not None and heading.start == run.start
        if heading and (named or (opens_here and heading.start < heading.body and not mid_line)):
            heading = heading.parent
        block = self.partmap.block_at(run.start)
        in_row = mid_line and not opens_here and block and block.kind == "table"
        row = one_line(first_cell(self.partmap.lines[run.start]), 60) if in_row else ""
        path = path_of(self.partmap, heading, min(140, self.room // 6), row)
        return f": {path}" if path else ""

    def _label_cost(self, run: Unit) -> int:
        # A run may grow to a later line, whose number is longer.
        return len(self._label(run)) + len(str(self.first_line + len(self.partmap.lines))) + 5


def _mentioned(unit: Unit) -> str:
    """A parameter or an "Examples" is told from its namesakes by the function that it belongs to."""
    if not (own := unit.heading):
        return ""
    above = own.lineage[-2::-1]
    owners = (o.part for o in above if o.part.names[1:] or (o.is_entry and (o.part.level or not o.parent)))
    owner = next(owners, None) if " " not in own.title else None
    name = owner.names[owner.kind == "heading"] if owner and owner.names else ""
    return " > ".join(one_line(title, 40) for title in (name, own.title) if title)


def focus_view(
    sheet: Sheet, question: str, start: int, end: int, budget: int, *, good_only: bool = False
) -> str | None:
    """None when nothing matches or, with `good_only`, nothing matches well."""
    frame = sheet.frame(budget, sheet.onward("Read on from one", line=sheet.number(end), column=end))
    excerpts = Excerpts(sheet.partmap, sheet.snapshot.first_line, frame.room)
    runs, others, is_poor = excerpts.best(question, (start, end))
    if not runs or (is_poor and good_only):
        return None
    summary = f"The {len(runs)} best passages." if len(runs) > 1 else "The best passage."
    if is_poor:
        summary = "Nothing matches well; try the page's own words."
    text, mentions = excerpts.text(runs), excerpts.mentions(others)
    if mentions and len(text) + len(mentions) + 2 <= frame.room:
        text += f"\n\n{mentions}"
    first = runs[0]
    column = first.columns[0] + 1 if first.columns else 0
    onward = sheet.onward("Read on from one", line=sheet.number(first.start), column=column)
    return frame.around(text, summary, onward)


def find_view(sheet: Sheet, text: str, start: int, column: int, end: int, budget: int) -> str | None:
    """The matches from `column` of line `start` on; None when there is none."""
    partmap = sheet.partmap
    found = [match for match in matches(partmap, text, start, end) if match[:2] >= (start, column)]
    if not found:
        return None
    repeated = text if len(text) <= budget // 6 else ""
    lead = "Next" if repeated else "Next, with the same `find`"
    frame = sheet.frame(budget, sheet.onward(lead, find=repeated, line=sheet.number(end), column=10**7))
    excerpts = Excerpts(partmap, sheet.snapshot.first_line, frame.room)

    shown: list[Unit] = []
    room = frame.room
    for unit in contexts(partmap, found, max(1, frame.room * 3 // 4 - 50)):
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
    return second.start - first.end <= 1 and not any(sheet.partmap.lines[first.end : second.start])
