"""The titles above a place in a document, on one line."""

from forage.core import one_line
from forage.passages.partmap import Heading, PartMap


def path_of(partmap: PartMap, heading: Heading | None, limit: int, last: str = "") -> str:
    """The innermost titles that fit `limit`, down to `heading` and then `last`."""
    lineage = heading.lineage if heading else []
    top = lineage[0] if lineage else None
    spans_the_page = top is not None and top is partmap.headings[0] and top.end == len(partmap.lines)
    if top and spans_the_page and top.part.kind == "heading":
        names_the_page = top.start == 0 or (top.part.level == 1 and len(lineage) > 1)
        lineage = lineage[names_the_page:]
    titles = [title for title in (*(outer.title for outer in lineage), last) if title]
    while len(titles) > 1 and len(" > ".join(titles)) > limit:
        del titles[0]
    return one_line(" > ".join(titles), limit) if limit > 10 else ""
