"""How a browser would show an element, as far as the markup tells without its style sheets."""

from itertools import chain, islice

from forage.dom import Element, Node
from forage.extraction.html import blocks as b
from forage.extraction.html import code, hints
from forage.extraction.html.blocks import Box, Style

HEADINGS = {f"h{level}": level for level in range(1, 7)}
_FEW_CHILDREN = 16


def is_decoration(node: Element, hint: int) -> bool:
    # Only a parent with few children is searched, or a page of such marks would take quadratic time.
    parent = node.parent
    siblings = chain(node.previous_siblings, node.next_siblings)
    if not isinstance(parent, Element) or next(islice(siblings, _FEW_CHILDREN - 1, None), None) is not None:
        parent = None
    if hint & hints.CONTROL:
        # Some themes wrap a heading's own words in its permalink.
        text = node.text.strip()
        if parent is not None and parent.tag in HEADINGS and parent.text.strip() == text:
            return False
        return len(text) < 80 and node.select_one("pre, code") is None and node.tag not in ("pre", "code")
    if hint & hints.GUTTER and node.tag not in ("pre", "code") and code.is_numbering(node.text):
        return bool(parent and parent.select_one("pre, code, [class*=code]") and not node.select_one("code"))
    return False


def are_separate(before: str, after: str, first: Style, second: Style) -> bool:
    """Whether two touching elements are separate words that only a style sheet keeps apart."""
    if (first[0] | second[0]) & (b.CODE | b.SUPER | b.SUB) or len(before) < 2 or len(after) < 2:
        return False
    if (
        before[-1].isspace()
        or before.endswith("::")
        or before[-1] in "([{/-_.$“\"'@#"
        or not (after[0].isalnum() or after[0] in "$€£")
    ):
        return False
    return (not after[0].islower() and after[0] < "\u2e80") or bool(
        first[1] and second[1] and first[1] != second[1]
    )


def opens_line(text: Node, box: Box) -> bool:
    """A box that is called lines has one in each of its children."""
    return box.names.endswith("-lines") and text.parent is not None and text.parent.parent == box.element


def is_permalink(node: Element) -> bool:
    return bool(node.attr("href")) and not any(map(str.isalnum, node.text))


def is_member(span: Element, identity: str) -> bool:
    """A span of code after its own permalink is a line, though only a style sheet says so."""
    if len(span) != 2 or type(link := span[0]) is not Element or type(declared := span[1]) is not Element:
        return False
    return declared.tag == "code" and link.attr("href") == f"#{identity}"


def fills_parent(node: Element) -> bool:
    return node.previous_sibling is None and node.next_sibling is None


def holds_blocks(custom: Element) -> bool:
    return custom.select_one("div, p, pre") is not None


def stands_alone(element: Element) -> bool:
    """Whether a `code` element outside any `pre` is a listing of several lines."""
    if element.select_one("pre"):
        return False
    if element.select_one("br, div, .line"):
        return True
    if "\n" not in element.text.strip():
        return False
    after = element.next_sibling
    return after is None or not after.text.strip()


def picture_of(image: Element, alt: str, box: Box) -> str:
    """The image as "alt<newline>address", unless it is an icon or says nothing."""
    if not alt and box.tag not in ("figure", "p"):
        return ""
    width = image.attr("width") or ""
    if (width.isdecimal() and len(width) < 3 and int(width) <= 64 and box.parent) or "avatar" in (
        image.attr("class") or ""
    ):
        return ""
    address = image.attr("data-src") or image.attr("data-lazy-src") or image.attr("src") or ""
    return f"{' '.join(alt.split())}\n{address}"
