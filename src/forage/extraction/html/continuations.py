"""Before the walk: a description under an empty term goes on with the one before it."""

from forage.dom import Element, Node
from forage.extraction.html.siblings import element_before, elements

# What may interrupt a description that then goes on, as an example does.
_ASIDES = frozenset({"div", "pre", "ul", "ol", "table", "blockquote", "br"})
_MOST_ASIDES = 4


def join_descriptions(page: Node) -> None:
    for term in page.select("dl > dt:empty:not([id], [class])"):
        later, is_first = term.parent, element_before(term) is None
        term.extract()
        if is_first and isinstance(later, Element):
            _join(later)


def _join(later: Element) -> None:
    between: list[Element] = []
    before = element_before(later)
    while before is not None and before.tag != "dl":
        if len(between) == _MOST_ASIDES or (before.tag not in _ASIDES and before.text.strip()):
            return
        between.insert(0, before)
        before = element_before(before)
    if before is not None:
        before.extend([Element("dd", None, list(between)), *elements(later)])
        later.extract()
