"""Finding a page's entries: the terms and signatures that own the description after them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forage.core.patterns import regex
from forage.extraction.html import blocks as b
from forage.extraction.html.blocks import Block, Box, Kind, Layout
from forage.extraction.html.terms import is_index_line, is_signature, terms_in
from forage.markdown.names import entry_names, heading_names

_LEAD = regex(r"(--?\w[\w-]*|[$@*]{0,2}[^\W\d][\w.$\[\]-]*)(?:\(\))?(?:[= ]\S+)?:?")
_AFTER_LEAD = regex(r"\??(?: ?[:{]| [-–—<(\[]|, --?\w|$)")
_OPTIONS = regex(r"--?\w[^ ]*(?:(?:,| \||) (?:--?\w[^ ]*|[<\[{][^ ]*|[\w.|-]+)){0,6}")
_WORD = regex(r"\w{2,}")
_LONGEST_OPTIONS, _LONGEST_SYNOPSIS = 100, 300
_SERIES = 3
_FARTHEST_NAME = 8
_HEADS = frozenset({"summary", "header", "hgroup"})


class Entry(NamedTuple):
    """Blocks `start` to `end` (exclusive), of which those before `body` are terms. `box` holds its end."""

    start: int
    body: int
    end: int
    box: Box
    names: tuple[str, ...] = ()
    """Where the terms are only some words of their blocks, those words."""


def find_entries(layout: Layout, signatures: list[int], headings: list[int], led: list[int]) -> list[Entry]:
    """Outer ones first. The lists index blocks; those in `led` open in code or bold."""
    entries = [*_definitions(layout), *_functions(layout.blocks, headings)]
    terms = {index for entry in entries for index in range(entry.start, entry.body)}
    signatures = sorted({*signatures, *_fields(layout, led)})
    entries += _declarations(layout.blocks, [index for index in signatures if index not in terms])
    taken = {entry.start for entry in entries}
    entries += (entry for entry in _unmarked(layout.blocks, led) if entry.start not in taken)
    taken = {entry.start for entry in entries}
    entries += _anchored(layout, [index for index in led if index not in taken])
    taken = terms.union(entry.start for entry in entries)
    entries += (entry for entry in _series(layout) if entry.start not in taken)
    return sorted(entries, key=lambda entry: (entry.start, -entry.end))


def _functions(blocks: list[Block], headings: list[int]) -> Iterator[Entry]:
    """A box that opens with calls as headings, where sections would part them from their description."""
    for start in headings:
        first = blocks[start]
        box = first.box.parent
        if not box or box.start != start or box.tag not in ("article", "section") or not _is_call(first):
            continue
        body = start + 1
        while body < box.end and blocks[body].level == first.level and _is_call(blocks[body]):
            body += 1
        inner = {block.level for block in blocks[body : box.end] if block.level}
        if first.level not in inner and (body > start + 1 or min(inner, default=9) < first.level):
            yield Entry(start, body, box.end, box)


def _is_call(heading: Block) -> bool:
    return "(" in heading.text and not is_signature(heading) and len(heading_names(heading.text)) > 1


def _fields(layout: Layout, led: list[int]) -> Iterator[int]:
    """A line of code is a signature too when its id ends in its name, as `field.size` on `size: u32`."""
    lines = {index for index in led if all(style[0] & b.CODE for style in layout.blocks[index].styles)}
    for anchor, index in layout.anchors.items() if lines else ():
        if index in lines and "." in anchor and layout.blocks[index].box.tag not in ("li", "dd"):
            name = anchor.rpartition(".")[2]
            if name.isidentifier() and re.match(rf"{name}\b", layout.blocks[index].text):
                yield index


def _definitions(layout: Layout) -> Iterator[Entry]:
    """A run of `dt` with the `dd` that follow it."""
    runs: dict[Box | None, Entry] = {}
    for box in layout.definitions:
        run = runs.get(box.parent)
        if box.end == box.start:
            # After a plain term an empty description only holds the anchors of its synonym.
            if run and box.tag == "dd" and _stands_alone(layout.blocks[run.body - 1]):
                yield runs.pop(box.parent)
            continue
        if box.tag == "dd":
            if run:
                runs[box.parent] = Entry(run.start, run.body, box.end, box)
        elif run and run.body == run.end == box.start and not is_index_line(layout.blocks[box.start - 1]):
            runs[box.parent] = Entry(run.start, box.end, box.end, box)
        else:
            if run:
                yield run
            runs[box.parent] = Entry(box.start, box.end, box.end, box)
    yield from runs.values()


def _stands_alone(term: Block) -> bool:
    return is_signature(term) or (bool(term.styles) and term.styles[0][1][:1] not in ("", "#"))


def _declarations(blocks: list[Block], signatures: list[int]) -> Iterator[Entry]:
    """A signature, or a run of overloads, with what follows it up to the next of its rank."""
    known = set(signatures)
    body = 0
    for start in signatures:
        if start < body:
            continue
        first = blocks[start]
        body = start + 1
        while body in known and first.kind == Kind.SIGNATURE and blocks[body].box.parent is first.box.parent:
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


def _unmarked(blocks: list[Block], led: list[int]) -> Iterator[Entry]:
    """Entries that no tag marks: an item that opens with a name, and options on a line of their own."""
    options = {index for index in led if _is_options(blocks[index])}
    for index in led:
        block = blocks[index]
        item = block.box if block.box.tag in ("li", "dd") else block.box.parent
        if (
            item
            and item.start == index
            and (item.tag == "li" or (item.tag == "dd" and item.end == index + 1))
        ):
            if index in options:
                yield Entry(index, index + 1, item.end, item)
            elif name := _leading_name(block, item):
                yield Entry(index, index + 1, item.end, item, (name,))
        elif index in options and index - 1 not in options and (holder := block.box.parent):
            body = index + 1
            while body in options:
                body += 1
            while holder.end <= body and holder.parent:
                holder = holder.parent
            if (end := _description_end(blocks, body, holder, options)) > body:
                yield Entry(index, body, end, holder)


def _anchored(layout: Layout, led: list[int]) -> Iterator[Entry]:
    """In a hand-written manual, a series of synopses in bold, each with an anchor that holds its name."""
    blocks = layout.blocks
    bold = {index for index in led if _is_synopsis(blocks[index])}
    names: dict[int, str] = {}
    for anchor, index in layout.anchors.items() if len(bold) >= _SERIES else ():
        if index in bold and index not in names:
            words = [word for word in _WORD.findall(blocks[index].text) if anchor.endswith(word)]
            if words:
                names[index] = max(words, key=len)
    for index, name in names.items() if len(names) >= _SERIES else ():
        holder = blocks[index].box.parent or blocks[index].box
        end = index + 1
        while end < holder.end and end not in names and blocks[end].kind != Kind.HEADING:
            end += 1
        yield Entry(index, index + 1, end, holder, (name,))


def _series(layout: Layout) -> Iterator[Entry]:
    """Lines of one class that each set a name apart and have an anchor for it, as `v:map` on `map :: …`."""
    blocks = layout.blocks
    looks: dict[str, dict[int, str]] = {}
    for anchor, index in layout.anchors.items():
        if index < len(blocks) and (block := blocks[index]).box.names and _may_declare(block):
            for name in map(str.strip, block.pieces[:_FARTHEST_NAME]):
                if name and anchor.endswith(name) and anchor.removesuffix(name)[-1:] in ("", *":.-_"):
                    looks.setdefault(block.box.names, {}).setdefault(index, name)
    for look, names in looks.items():
        if len(names) < _SERIES:
            continue
        # An operator's anchor is encoded, so the look alone must do for it.
        alike = [at for at, block in enumerate(blocks) if block.box.names == look and _may_declare(block)]
        if 2 * len(names) < len(alike):
            continue
        names = {at: names.get(at) or blocks[at].pieces[0].strip() for at in alike}
        body = 0
        for start in alike:
            if start < body:
                continue
            holder, body = blocks[start].box.parent or blocks[start].box, start + 1
            while body < holder.end and names.get(body, "").endswith(names[start]):
                body += 1
            end = body
            while end < holder.end and (holder.start == start or blocks[end].kind != Kind.HEADING):
                if end in names and blocks[end].box.parent is holder:
                    break
                end += 1
            yield Entry(
                start, body, end, holder, tuple(dict.fromkeys(map(names.__getitem__, range(start, body))))
            )


def _may_declare(block: Block) -> bool:
    return (
        block.box.tag in ("p", "div")
        and block.kind == Kind.TEXT
        and block.box.end == block.box.start + 1
        and len(block.text) <= _LONGEST_SYNOPSIS
        and (block.text[-1] not in ".:" or block.text.endswith("..."))
    )


def _is_synopsis(block: Block) -> bool:
    if block.box.tag != "p" or len(block.text) > _LONGEST_SYNOPSIS:
        return False
    return all(block.styles[at][0] or not _WORD.search(piece) for at, piece in enumerate(block.pieces))


def _is_options(block: Block) -> bool:
    if block.text[0] != "-" or len(block.text) > _LONGEST_OPTIONS or not _OPTIONS.fullmatch(block.text):
        return False
    plain = "".join(piece for piece, style in zip(block.pieces, block.styles, strict=True) if not style[0])
    return not re.search(r"(?<![<\[\w-])[a-z]{2}", plain)


def _leading_name(block: Block, item: Box) -> str:
    bits = block.styles[0][0]
    lead = " ".join(block.pieces[0].split())
    found = _LEAD.fullmatch(lead)
    rest = block.text[len(lead) :]
    if not found or not (lead.endswith(":") or _AFTER_LEAD.match(rest)):
        return ""
    if not rest and item.end - item.start < 2:
        return ""
    # In bold, a capital opens a sentence and a space is between words.
    if not bits & b.CODE and (" " in lead or (lead[0].isupper() and "_" not in lead)):
        return ""
    return found[1]


def _description_end(blocks: list[Block], body: int, holder: Box, options: set[int]) -> int:
    """A description that is indented ends where its indentation does."""
    if body >= holder.end:
        return body
    term, first = blocks[body - 1].box, blocks[body].box
    while first.parent and first.parent is not holder and first is not holder:
        first = first.parent
    if first.tag in ("div", "blockquote") and first is not holder and blocks[body].kind == Kind.TEXT:
        return first.end
    margin = term.element.attr("style")
    is_indented = margin != first.element.attr("style")
    end = body
    while end < holder.end and end not in options and blocks[end].kind != Kind.HEADING:
        box = blocks[end].box
        if is_indented and box.tag == "p" and box.parent is holder and box.element.attr("style") == margin:
            break
        end += 1
    return end


def _is_head(box: Box) -> bool:
    return box.tag in _HEADS or (box.parent is not None and box.parent.tag in _HEADS)


def _is_titled(before: Block, signature: Block) -> bool:
    """Whether the block before a signature is a heading that only repeats its name."""
    if before.kind != Kind.HEADING or is_signature(before):
        return False
    return any(name in before.text for name in entry_names(terms_in(signature))[0])


def _ends(block: Block, is_declaration: bool, level: int, has_own_box: bool) -> bool:
    if block.kind != Kind.HEADING:
        return is_declaration
    if is_declaration or not has_own_box:
        return not level or block.level <= level
    return False
