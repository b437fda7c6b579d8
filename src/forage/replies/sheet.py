"""What surrounds every view of one snapshot: its source above, our notes and the way onward below."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from forage.core import Snapshot, one_line
from forage.passages.partmap import PartMap
from forage.replies.calls import Calls
from forage.replies.frame import FENCE_COST, fence

_LONGEST_SUMMARY = 60
_BYLINE_CHARS = 300
_LONGEST_REPEATED_ARGUMENT = 80


@dataclass(frozen=True)
class Frame:
    """`room` is what remains for the page's own text."""

    head: str
    notes: str
    stored: str
    room: int

    def around(self, body: str, summary: str, onward: str = "", *, outline: str = "") -> str:
        text = f"{self.head}\n\n{body}" if self.head and body else self.head or body
        parts = (fence(text), outline, self.notes, f"{summary} {self.stored}", onward)
        return "\n".join(filter(None, parts))


@dataclass(frozen=True)
class Sheet:
    """`section` is the argument that keeps the next call inside the section being read.

    `bearings` are rows of the page's own titles that say where the text stands.
    """

    snapshot: Snapshot
    partmap: PartMap
    calls: Calls
    notes: Sequence[str] = ()
    section: str = ""
    bearings: Sequence[str] = ()

    def noting(self, note: str) -> "Sheet":
        return replace(self, notes=(note, *self.notes))

    def number(self, line: int) -> int:
        return self.snapshot.first_line + line

    def span(self, start: int, end: int) -> str:
        return f"{self.number(start)}-{self.number(end - 1)}" if end > start + 1 else str(self.number(start))

    def onward(self, lead: str, **arguments: str | int) -> str:
        """A call to read on, or nothing when the page could not be stored."""
        if not self.snapshot.id:
            return ""
        if 0 < len(self.section) <= _LONGEST_REPEATED_ARGUMENT:
            arguments = {"section": self.section, **arguments}
        given = {name: value for name, value in arguments.items() if value}
        return f"{lead}: {self.calls.spell('web_read', id=self.snapshot.id, **given)}"

    def frame(self, budget: int, onward: str, *, start: int = -1) -> Frame:
        """Share out `budget`, given the longest `onward` possible and the line that the text starts at.

        In a very small budget the text keeps a fifth; the path, the notes and the source get the rest.
        """
        snapshot = self.snapshot
        stored = f"Page: {len(snapshot.document.markdown):,} characters"
        stored += f", id {snapshot.id}" if snapshot.id else "."
        room = budget - FENCE_COST - _LONGEST_SUMMARY - len(stored) - len(onward) - 6
        spare = room - budget // 5
        if snapshot.id and len(path := f", file {snapshot.path}") <= spare:
            stored += path
            spare, room = spare - len(path), room - len(path)
        notes = _within(self._notes(start), min(spare * 2 // 3, budget // 3))
        head = _within(self._head(start), min(spare - len(notes), budget // 3))
        return Frame(head, notes, stored, max(1, room - len(notes) - len(head)))

    def _head(self, start: int) -> list[str]:
        document = self.snapshot.document
        rows = [one_line(self.snapshot.url, 500)]
        first = self.partmap.headings[0] if self.partmap.headings else None
        shown = start == 0 and first and self.partmap.size(0, first.start) < _BYLINE_CHARS
        if not (first and shown and _letters(first.title) == _letters(document.title)):
            rows.append(one_line(document.title, 200))
        if start <= 0:
            opening = document.markdown[:_BYLINE_CHARS] if start == 0 else ""
            facts = (fact for fact in (document.author, document.date) if fact and fact not in opening)
            rows.append(", ".join(one_line(fact, 80) for fact in facts))
        return [*rows, *self.bearings]

    def _notes(self, start: int) -> list[str]:
        notes = [*self.notes, *self.snapshot.document.notes]
        if self.snapshot.via and start <= 0:
            notes.append(f"Read via {self.snapshot.via}.")
        if self.snapshot.original and start <= 0:
            notes.append(f"The original is kept as {self.snapshot.original}")
        return [one_line(note, 1000) for note in dict.fromkeys(notes)]


def _letters(title: str) -> str:
    return "".join(filter(str.isalnum, title))


def _within(rows: list[str], room: int) -> str:
    text = "\n".join(filter(None, rows))
    if len(text) <= room:
        return text
    return f"{text[: room - 1].rstrip()}…" if room >= 20 else ""
