"""How two snapshots differ."""

from collections import Counter
from dataclasses import dataclass

from forage.core import Snapshot

# difflib is quadratic at worst; past this many differing lines the middle is shown as replaced.
_MAX_ALIGNED_LINES = 20_000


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


def count_changes(old: Snapshot, new: Snapshot) -> tuple[int, int]:
    """Lines added and removed, in linear time. A line that only moved counts as neither."""
    before, after = (Counter(snapshot.document.markdown.split("\n")) for snapshot in (old, new))
    return (after - before).total(), (before - after).total()


def compare(old: Snapshot, new: Snapshot) -> Diff:
    from difflib import SequenceMatcher

    before, after = (snapshot.document.markdown.split("\n") for snapshot in (old, new))
    head = max(0, _shared_start(before, after) - 3)
    tail = max(0, _shared_start(before[head + 3 :][::-1], after[head + 3 :][::-1]) - 3)
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(before), len(after)) > _MAX_ALIGNED_LINES:
        hunks = [[("replace", 0, len(before), 0, len(after))]] if before != after else []
    else:
        hunks = [list(hunk) for hunk in SequenceMatcher(None, before, after).get_grouped_opcodes()]

    rows = []
    for hunk in hunks:
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        rows.append(
            f"@@ -{old.first_line + head + old_start},{old_end - old_start}"
            f" +{new.first_line + head + new_start},{new_end - new_start} @@"
        )
        for tag, a, b, c, d in hunk:
            if tag == "equal":
                rows += [f" {line}" for line in before[a:b]]
            else:
                rows += [f"-{line}" for line in before[a:b]] + [f"+{line}" for line in after[c:d]]
    signs = Counter(row[0] for row in rows)
    text = "\n".join([f"--- {old.path}", f"+++ {new.path}", *rows]) if rows else ""
    return Diff(old, new, signs["+"], signs["-"], text)


def _shared_start(before: list[str], after: list[str]) -> int:
    pairs = enumerate(zip(before, after, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(before), len(after)))
