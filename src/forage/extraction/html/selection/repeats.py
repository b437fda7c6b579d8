"""Dropping what is said twice: on one page, or on every page of a site."""

import re
from collections import Counter
from itertools import chain, groupby

from forage.core.patterns import regex
from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Box, Kind
from forage.extraction.html.selection.structure import Choice, is_in
from forage.markdown.prints import Template, fingerprint

_PROSE = (Kind.TEXT, Kind.HEADING)
_PROTECTED = hints.CALLOUT | hints.POST_BODY | hints.SIGNATURE | hints.TAB | hints.NOTES
_WARNING = regex(
    r"warn|caution|danger|deprecat|obsolete|important|attention|\bnote\b|never|do not|unsafe|no longer"
    r"|achtung|vorsicht|hinweis|avertissement|advertencia|atención|attenzione|uwaga|внимание|警告|注意|⚠",
    re.I,
)
_PASSAGE = 50
# A page that shares this much of its text with another is a version of it.
_VERSION = 0.4
# Above these chances a block stays although the site repeats it: before the last lines, and in a manual.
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
    """Drops passages that most other pages of the site have too, and such lines at either end.

    One other page proves nothing: a list of articles or products quotes each of them.
    """
    blocks, sizes = choice.blocks, choice.sizes
    prints = {index: fingerprint(blocks[index].text) for index, kept in enumerate(choice.keep) if kept}
    too_much = _VERSION * sum(sizes[index] for index in prints)
    commons = ([index for index, mark in prints.items() if mark in page] for page in template)
    others = [common for common in commons if sum(sizes[index] for index in common) < too_much]
    counts = Counter(chain.from_iterable(others))
    shared = {index for index, count in counts.items() if count > max(1, len(others) / 2)}
    if sum(sizes[index] for index in shared) >= too_much:
        return
    in_manual = choice.is_manual(listings=1)
    runs = [(is_shared, list(run)) for is_shared, run in groupby(prints, shared.__contains__)]
    for number, (is_shared, run) in enumerate(runs):
        closes = number == len(runs) - 1
        at_an_end = closes or not number
        if is_shared and (at_an_end or (not in_manual and max(sizes[index] for index in run) >= _PASSAGE)):
            sure = _SURE_IN_MANUAL if in_manual else 1 if closes else _SURE
            for index in run:
                in_list = blocks[index].box.frame is not None and not at_an_end
                if choice.chances[index] <= sure and not in_list and _may_go(blocks[index]):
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
