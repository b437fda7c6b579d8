"""Dropping what is said twice: on one page, or on every page of a site."""

import re
from collections import Counter
from itertools import groupby

from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Box, Kind
from forage.extraction.html.selection.structure import Choice, is_in
from forage.markdown.prints import Template, fingerprint

_PROSE = (Kind.TEXT, Kind.HEADING)
_PROTECTED = hints.CALLOUT | hints.POST_BODY | hints.SIGNATURE | hints.TAB | hints.NOTES
_WARNING = re.compile(
    r"warn|caution|danger|deprecat|obsolete|important|attention|\bnote\b|never|do not|unsafe|no longer"
    r"|achtung|vorsicht|hinweis|avertissement|advertencia|atención|attenzione|uwaga|внимание|警告|注意|⚠",
    re.I,
)
_PASSAGE = 50
# A page that shares this much of its text with another is a version of it.
_VERSION = 0.4
# Above these chances a block stays although another page has it: anywhere, and in a manual.
_SURE, _SURE_IN_MANUAL = 0.9, 0.6


def drop_second_copies(choice: Choice) -> None:
    """Pages hold a passage once for phones and once for desktops, and carousels clone their slides.

    A sentence that recurs in the same markup among other words, as in two plans' features, is meant twice.
    """
    blocks, keep = choice.blocks, choice.keep
    first: dict[str, int] = {}
    copies = {
        index: original
        for index, block in enumerate(blocks)
        if keep[index] and (original := first.setdefault(block.text, index)) != index
    }
    if not copies or choice.is_manual():
        return
    cloned: dict[Box, bool] = {}
    spare = []
    for index, original in copies.items():
        block = blocks[index]
        box = _group(block.box)
        if box not in cloned:
            inside = range(box.start, box.end)
            cloned[box] = (
                box.tag not in ("ul", "ol", "dl", "dd", "tr")
                and all(other in copies or not keep[other] for other in inside)
                and sum(choice.sizes[other] for other in inside if keep[other]) >= _PASSAGE
            )
        restyled = len(block.text) >= _PASSAGE and _look(block.box) != _look(blocks[original].box)
        if (cloned[box] or restyled) and _may_go(block):
            spare.append(index)
    for index in spare:
        keep[index] = False


def drop_template(choice: Choice, template: Template) -> None:
    """Drops passages that other pages of the site have too, and such lines at either end of the content."""
    blocks, sizes = choice.blocks, choice.sizes
    prints = {index: fingerprint(blocks[index].text) for index, kept in enumerate(choice.keep) if kept}
    total = sum(sizes[index] for index in prints)
    shared: Counter[int] = Counter()
    for page in template:
        common = [index for index, mark in prints.items() if mark in page]
        if sum(sizes[index] for index in common) < _VERSION * total:
            shared.update(common)
    if sum(sizes[index] for index in shared) >= _VERSION * total:
        return
    in_manual = choice.is_manual(listings=1)
    sure = _SURE_IN_MANUAL if in_manual else _SURE
    runs = [(is_shared, list(run)) for is_shared, run in groupby(prints, shared.__contains__)]
    for number, (is_shared, run) in enumerate(runs):
        at_an_end = number in (0, len(runs) - 1)
        if is_shared and (at_an_end or (not in_manual and max(sizes[index] for index in run) >= _PASSAGE)):
            for index in run:
                block = blocks[index]
                in_list = block.box.frame is not None and not at_an_end
                is_signature = at_an_end and shared[index] > 1 and not in_manual
                if (is_signature or choice.chances[index] < sure) and not in_list and _may_go(block):
                    choice.keep[index] = False


def _may_go(block: Block) -> bool:
    return block.kind in _PROSE and not is_in(block, _PROTECTED) and not _WARNING.search(block.text)


def _group(box: Box) -> Box:
    while box.end - box.start < 2 and box.parent:
        box = box.parent
    return box


def _look(box: Box) -> list[str]:
    parent = box.parent or box
    return [re.sub(r"\d+", "", f"{one.tag} {one.names}") for one in (box, parent, parent.parent or parent)]
