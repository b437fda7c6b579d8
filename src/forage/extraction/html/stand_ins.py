"""Before the walk: words that the page gives only as an icon, a field's value or a cipher become text."""

import re
from contextlib import suppress

from forage.core.patterns import regex
from forage.dom import Element, Node, Text

_STAND_INS = (
    "[data-cfemail], input[readonly][value], td[data-marker], td svg, td i[class], td span[class*=icon],"
    " td input[type=checkbox]"
)
_YES = regex(r"(?<![a-z])(?:check|tick|yes)(?:mark)?(?![a-z])", re.I)
_NO = regex(r"(?<![a-z])(?:times|cross|xmark|close|no)(?![a-z])|(?:icon|bi|lucide|octicon)-x\b", re.I)
_LONGEST_LABEL = 40


def spell_out(page: Node) -> None:
    for element in page.select(_STAND_INS):
        if cipher := element.attr("data-cfemail"):
            _decipher(element, cipher)
        elif element.tag == "input" and element.attr("type") in (None, "text", "url"):
            command = element.attr("value") or ""
            if element.closest("form") is None and not command.startswith("<"):  # Not a snippet to embed.
                element.replace_with(Element("code", None, [Text(command)]))
        elif (cell := element.closest("td")) and not _has_words(cell) and (said := _meaning(element)):
            cell.set_text(said[:_LONGEST_LABEL])


def _decipher(element: Element, cipher: str) -> None:
    """Cloudflare scrambles whatever looks like an address, `package@1.2` in a command included."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(cipher)
        element.replace_with(Text(bytes(byte ^ key for byte in rest).decode()))


def _has_words(cell: Element) -> bool:
    titles = {title.text.strip() for title in cell.select("svg title")}
    return any(text not in titles for text in cell.stripped_strings)


def _meaning(icon: Element) -> str:
    if icon.tag == "input":
        return "" if icon.attr("disabled") is None else "No" if icon.attr("checked") is None else "Yes"
    if icon.closest("a, button, td.icon"):
        return ""
    said = icon.attr("data-marker") or icon.attr("aria-label") or icon.attr("title") or icon.text
    names = f"{icon.attr('class', '')} {icon.attr('data-icon', '')}"
    return " ".join(said.split()) or ("Yes" if _YES.search(names) else "No" if _NO.search(names) else "")
