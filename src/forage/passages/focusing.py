"""The passages that best answer a question."""

from forage.core import Document, Passage
from forage.passages.partmap import PartMap
from forage.passages.selection import select
from forage.passages.units import Unit


def best_passages(document: Document, query: str, max_chars: int) -> list[Passage]:
    partmap = PartMap(document)
    runs = select(partmap, query, max_chars).runs
    framed = _with_frames(partmap, runs, max_chars - sum(len(run.text(partmap)) for run in runs))
    return [
        Passage(
            unit.text(partmap),
            unit.start + 1,
            unit.end,
            unit.heading.path if unit.heading else (),
            partmap.place_of(unit.start),
        )
        for unit in framed
    ]


def _with_frames(partmap: PartMap, runs: list[Unit], room: int) -> list[Unit]:
    """The runs with the heads, fences and header rows that they lack, as far as `room` allows."""
    covered = {line for run in runs for line in range(run.start, run.end)}
    frames = []
    for run in runs:
        before, after = partmap.surround(run.start, run.end)
        entry = partmap.parted_from(run.start)
        wanted = [range(entry.start, entry.body)] if entry else []
        if before and (block := partmap.block_at(run.start)):
            wanted.append(range(block.start, block.start + before.count("\n")))
        if after and (block := partmap.block_at(run.end - 1)):
            closed = partmap.lines[block.end - 1].strip(" \t>\r").startswith(block.closing.strip(" \t>"))
            wanted += [range(block.end - 1, block.end)] if closed else []
        for lines in wanted:
            if covered.isdisjoint(lines) and (size := partmap.size(lines.start, lines.stop)) <= room:
                room -= size
                covered.update(lines)
                frames.append(Unit(lines.start, lines.stop, partmap.heading_over(lines.start)))
    return sorted(runs + frames, key=lambda unit: unit.start)
