"""The passages that best answer a question."""

from forage.core import Passage
from forage.passages.layout import Layout
from forage.passages.selection import select
from forage.passages.units import Unit


def best_passages(markdown: str, query: str, max_chars: int) -> list[Passage]:
    layout = Layout(markdown)
    runs = select(layout, query, max_chars)
    framed = _with_frames(layout, runs)
    fits = sum(len(unit.text(layout)) for unit in framed) <= max_chars
    return [
        Passage(
            unit.text(layout),
            unit.start + 1,
            unit.end,
            unit.heading.path if unit.heading else (),
            layout.place_of(unit.start),
        )
        for unit in (framed if fits else runs)
    ]


def _with_frames(layout: Layout, runs: list[Unit]) -> list[Unit]:
    covered = {line for run in runs for line in range(run.start, run.end)}
    frames = []
    for run in runs:
        before, after = layout.surround(run.start, run.end)
        wanted = []
        if before and (block := layout.block_at(run.start)):
            wanted.append(range(block.start, block.start + before.count("\n")))
        if after and (block := layout.block_at(run.end - 1)):
            closed = layout.lines[block.end - 1].strip(" \t>\r").startswith(block.closing.strip(" \t>"))
            wanted += [range(block.end - 1, block.end)] if closed else []
        for lines in wanted:
            if covered.isdisjoint(lines):
                covered.update(lines)
                frames.append(Unit(lines.start, lines.stop, run.heading))
    return sorted(runs + frames, key=lambda unit: unit.start)
