"""Before the walk: marking the lines that only lead to the next, previous and parent page."""

from forage.dom import Element, Node
from forage.extraction.html.siblings import elements

ROLE = "navigation pager"
_TURNS = "a:is([accesskey=n], [accesskey=p], [accesskey=u], [rel=next], [rel=prev], [rel=up], [rel=contents])"
_ARROWS = ("<", ">")
_LONGEST = 400
_MOST_OWN_LETTERS = 40


def mark_pagers(page: Node) -> None:
    for line in dict.fromkeys(link.closest("p, div, table, li") for link in page.select(_TURNS)):
        if line is not None and _is_pager(line):
            line.attrs["role"] = ROLE
    for link in page.select("tr:only-child > td > a[title]"):
        if link.text.strip() in _ARROWS and (bar := link.closest("table")) is not None and _is_pager(bar):
            bar.attrs["role"] = ROLE


def _is_pager(line: Element) -> bool:
    if len(elements(line, 40)) > 20 or line.select_one("h1, h2, h3, pre, p ~ p"):
        return False
    words = line.text.split()
    if sum(map(len, words)) > _LONGEST:
        return False
    if line.tag == "table":
        return True  # Its other cells name this page and its neighbours.
    letters = sum(map(str.isalpha, "".join(words)))
    linked = sum(sum(map(str.isalpha, link.text)) for link in line.iter_elements("a"))
    return letters - linked <= _MOST_OWN_LETTERS and (letters == linked or not words[-1].endswith("."))
