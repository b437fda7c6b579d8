"""How two snapshots differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from forage.core import Snapshot

_CONTEXT = 3
# The shortest diff takes a bit of memory for each pair of lines. Beyond this, one that is nearly as short.
_MAX_PAIRS = 10**9


@dataclass(frozen=True)
class Diff:
    """`text` is a unified diff of the Markdown, numbered by the files' lines; empty when they are equal."""

    old: Snapshot
    new: Snapshot
    added: int
    removed: int
    text: str

    def as_dict(self) -> dict[str, str | int]:
        return {
            "old": self.old.id,
            "new": self.new.id,
            "added": self.added,
            "removed": self.removed,
            "text": self.text,
        }


class _Change(NamedTuple):
    """The old lines `start` to `end` gave way to the new lines `new_start` to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def count_changes(old: Snapshot, new: Snapshot) -> tuple[int, int]:
    """Lines added and removed."""
    diff = compare(old, new)
    return diff.added, diff.removed


def compare(old: Snapshot, new: Snapshot) -> Diff:
    before, after = (snapshot.document.markdown.split("\n") for snapshot in (old, new))
    changes = list(_changes(before, after))
    rows = [f"--- {old.path}", f"+++ {new.path}"] if changes else []
    for hunk in _hunks(changes):
        above, below = min(_CONTEXT, hunk[0].start), min(_CONTEXT, len(before) - hunk[-1].end)
        at, end = hunk[0].start - above, hunk[-1].end + below
        new_at, new_end = hunk[0].new_start - above, hunk[-1].new_end + below
        rows.append(f"@@ -{old.first_line + at},{end - at} +{new.first_line + new_at},{new_end - new_at} @@")
        for change in hunk:
            rows += [f" {line}" for line in before[at : change.start]]
            rows += [f"-{line}" for line in before[change.start : change.end]]
            rows += [f"+{line}" for line in after[change.new_start : change.new_end]]
            at = change.end
        rows += [f" {line}" for line in before[at:end]]
    added = sum(change.new_end - change.new_start for change in changes)
    return Diff(old, new, added, added - len(after) + len(before), "\n".join(rows))


def _changes(before: list[str], after: list[str]) -> Iterator[_Change]:
    at = new_at = 0
    for line, new_line in (*_kept_lines(before, after), (len(before), len(after))):
        if (line, new_line) != (at, new_at):
            yield _Change(at, line, new_at, new_line)
        at, new_at = line + 1, new_line + 1


def _kept_lines(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Indel, Levenshtein

    # A line that only one side has cannot be kept. Without those, most pairs of versions are nearly equal.
    present = set(after)
    numbers = {line: number for number, line in enumerate(before) if line in present}
    old_at, new_at = ([at for at, line in enumerate(lines) if line in numbers] for lines in (before, after))
    old, new = [numbers[before[at]] for at in old_at], [numbers[after[at]] for at in new_at]
    if len(old) * len(new) <= _MAX_PAIRS:
        steps = Indel.opcodes(old, new)
    else:
        steps = Levenshtein.opcodes(old, new, score_hint=abs(len(old) - len(new)))
    for run in steps.as_matching_blocks():
        yield from zip(old_at[run.a : run.a + run.size], new_at[run.b : run.b + run.size], strict=True)


def _hunks(changes: list[_Change]) -> list[list[_Change]]:
    hunks: list[list[_Change]] = []
    for change in changes:
        if hunks and change.start - hunks[-1][-1].end <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    return hunks
