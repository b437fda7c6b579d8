"""Finding a page's entries: the terms and signatures that own the description after them."""

from collections.abc import Iterator
from typing import NamedTuple

from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Box, Kind, Layout
from forage.extraction.html.names import term_names

_HEADS = frozenset({"summary", "header", "hgroup"})


class Entry(NamedTuple):
    """Blocks `start` to `end` (exclusive), of which those before `body` are terms. `box` holds its end."""

    start: int
    body: int
    end: int
    box: Box


def is_signature(block: Block) -> bool:
    return block.kind == Kind.SIGNATURE or bool(block.box.hints & hints.SIGNATURE)


def find_entries(layout: Layout, signatures: list[int]) -> list[Entry]:
    """Outer ones first. `signatures` are the indexes of the blocks that are one."""
    entries = list(_definitions(layout))
    terms = {index for entry in entries for index in range(entry.start, entry.body)}
    entries += _declarations(layout.blocks, [index for index in signatures if index not in terms])
    return sorted(entries, key=lambda entry: (entry.start, -entry.end))


def _definitions(layout: Layout) -> Iterator[Entry]:
    """A run of `dt` with the `dd` that follow it."""
    runs: dict[Box | None, Entry] = {}
    for box in layout.definitions:
        run = runs.get(box.parent)
        if box.end == box.start:
            continue
        if box.tag == "dd":
            if run:
                runs[box.parent] = Entry(run.start, run.body, box.end, box)
        elif run and run.body == run.end == box.start:
            runs[box.parent] = Entry(run.start, box.end, box.end, box)
        else:
            if run:
                yield run
            runs[box.parent] = Entry(box.start, box.end, box.end, box)
    yield from runs.values()


def _declarations(blocks: list[Block], signatures: list[int]) -> Iterator[Entry]:
    """A signature, or a run of overloads, with what follows it up to the next of its rank."""
    known = set(signatures)
    body = 0
    for start in signatures:
        if start < body:
            continue
        first = blocks[start]
        body = start + 1
        while body in known and not first.level and blocks[body].box.parent is first.box.parent:
            body += 1
        holder = first.box
        while holder.parent and (holder.end <= body or _is_head(holder)):
            if holder.tag in ("li", "td", "details", "article"):
                break
            holder = holder.parent
        level = first.level
        if not level and start and _is_titled(blocks[start - 1], first):
            start -= 1
            level = blocks[start].level
        end = body
        while end < holder.end and not _ends(blocks[end], end in known, level, holder.start >= start):
            end += 1
        yield Entry(start, body, end, holder)


def _is_head(box: Box) -> bool:
    return box.tag in _HEADS or (box.parent is not None and box.parent.tag in _HEADS)


def _is_titled(before: Block, signature: Block) -> bool:
    """Whether the block before a signature is a heading that only repeats its name."""
    if before.kind != Kind.HEADING or is_signature(before):
        return False
    return any(name in before.text for name in term_names([(signature, True)], ())[0])


def _ends(block: Block, is_declaration: bool, level: int, has_own_box: bool) -> bool:
    if block.kind != Kind.HEADING:
        return is_declaration
    if is_declaration or not has_own_box:
        return not level or block.level <= level
    return False
