"""Counting a list's items, and the marker of each as the page shows it."""

from forage.core.patterns import regex
from forage.dom import Element
from forage.extraction.html.blocks import Box, Frame
from forage.extraction.html.siblings import elements

_NUMBER = regex(r"-?\d{1,9}")
_STYLE = regex(r"(lower|upper)-?(alpha|latin|roman)")
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


def open_list(ordered: Box) -> None:
    if start := _NUMBER.match(ordered.element.attr("start") or ""):
        ordered.count = max(0, int(start[0]))
    elif ordered.element.attr("reversed") is not None:
        ordered.count = len(elements(ordered.element))


def open_item(item: Box) -> None:
    parent = item.parent or item
    if parent.tag == "ol":
        item.frame = Frame(item.frame, _next_number(item.element, parent))
        item.frame.restarts = parent.item is None
    else:
        item.frame = Frame(item.frame, "- ")
    parent.item = item.frame


def _next_number(item: Element, parent: Box) -> str:
    if value := _NUMBER.match(item.attr("value") or ""):
        parent.count = max(0, int(value[0]))
    number = parent.count
    parent.count = max(0, number + (1 if parent.element.attr("reversed") is None else -1))
    return _marker(number, parent.element)


def _marker(number: int, ordered_list: Element) -> str:
    """Markdown counts only in figures, so a letter follows a bullet."""
    kind = ordered_list.attr("type") or ""
    if named := _STYLE.search(f"{ordered_list.attr('style', '')} {ordered_list.attr('class', '')}"):
        kind = "i" if named[2] == "roman" else "a"
        kind = kind.upper() if named[1] == "upper" else kind
    if kind not in ("a", "A", "i", "I") or not 0 < number < 400:
        return f"{number}. "
    label = _letters(number) if kind in "aA" else _roman(number)
    return f"- {label.upper() if kind.isupper() else label}. "


def _letters(number: int) -> str:
    rounds, place = divmod(number - 1, 26)
    return (_letters(rounds) if rounds else "") + chr(ord("a") + place)


def _roman(number: int) -> str:
    label = ""
    for letters, value in _ROMAN:
        times, number = divmod(number, value)
        label += letters * times
    return label
