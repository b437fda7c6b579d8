"""The marker of an item in an ordered list, as the page shows it."""

from forage.core.patterns import regex
from forage.dom import Element

_STYLE = regex(r"(lower|upper)-?(alpha|latin|roman)")
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


def marker(number: int, ordered_list: Element) -> str:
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
