"""Dropping text that no visitor can see, which is where instructions for models get planted.

What a visitor can open (a tab, an accordion, a spoiler) is collapsed, not hidden, and stays.
"""

import re
from collections.abc import Iterator
from itertools import islice

from forage.core.patterns import regex
from forage.dom import Element, Node
from forage.extraction.html.siblings import element_before, elements
from forage.extraction.html.tabs import PANEL

_ZERO = r"0*\.?0+(?:px|pt|r?em|%)?(?:;|!|$)"
_NOT_DRAWN = regex(r"(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden)")
_OUT_OF_SIGHT = regex(
    r"(?:^|;)(?:(?:left|right|top|text-indent|margin-left|margin-top):-(?:\d{4,}|999|\d{3}(?:r?em|v[wh]))"
    r"|clip:rect\((?:[01](?:px)?,?){4}\)|clip-path:inset\((?:50|100)%\)|transform:scale\(0\)"
    r"|transform:translate[xy]?\(-\d{4,})"
)
_PUSHED_ASIDE = regex(r"(?:^|;)(?:left|top):-\d{3}")
_FLAT = regex(rf"(?:^|;)(?:max-)?(?:height|width):(?:{_ZERO}|1px)")
_TINY = regex(rf"(?:^|;)font-size:(?:{_ZERO}|(?:[012]|0?\.\d+)(?:px|pt)|0?\.0\d*r?em)")
_CLEAR = regex(r"(?:^|;)opacity:(?:0|0?\.0\d*)(?:;|!|$)")
_COLOR = regex(r"(?:^|;)color:([^;!]+)")
_BACKGROUND = regex(r"(?:^|;)background(?:-color)?:([^;!]+)")
_SUSPECT = regex(r"none|hidden|collapse|opacity|:\s*-\d{3}|clip|font-size:\s*[012.]|transform|color")
_COLOR_NAMES = {
    "white": "#ffffff",
    "#fff": "#ffffff",
    "rgb(255,255,255)": "#ffffff",
    "black": "#000000",
    "#000": "#000000",
}

_FOR_SCREEN_READERS = (
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only, .u-srOnly,"
    " .show-for-sr, .element-invisible, .offscreen, .a-offscreen + [aria-hidden]"
)
_UTILITIES = "[hidden], .hidden, .d-none, .is-hidden, .hide, .invisible"
_SHOWN_AT_SOME_WIDTH = regex(r"[:-](?:block|flex|grid|inline|table|contents|visible)\b")
_COLLAPSIBLE = regex(
    r"(?<![a-z])tab(?!le|oo|i[ln]d)|accordi|collaps|spoiler|faq|toggle|expand|disclos|(?:read|show)[-_]?more"
    r"|code-?group|switcher|carousel|swiper|\bslide|elementor-invisible|animat|fade-?in",
    re.I,
)
_OPENERS = "[aria-controls], [data-target], [data-bs-target]"
# One search for each is faster than one for all.
_HIDING_RULES = tuple(
    map(
        re.compile,
        ("display: ?none", "visibility: ?hidden", "font-size: ?0[;}p]", r"left: ?-\d{4}", "opacity: ?0[;}]"),
    )
)
_GOES_ON = regex(r"[\w-]")
_NAME = r"[.#][A-Za-z_][\w-]{0,60}+"
_SIMPLE_SELECTOR = regex(rf"(?:(?:pre|code|{_NAME}) )?(?:[a-z]+\d?)?(?:{_NAME}){{0,2}}({_NAME})")
_NOT_AN_ARTICLE = regex(r"cookie|consent|modal|dialog|legal|privacy|error|browser|menu|nav", re.I)
_SHORTEST_ARTICLE = 300
_MOST_RULES = 60
_FARTHEST_BACKGROUND = 12


def _style_hides(element: Element, style: str, canvas: str) -> bool:
    style = "".join(style.lower().split())
    if _NOT_DRAWN.search(style) or _OUT_OF_SIGHT.search(style):
        return True
    if "overflow:hidden" in style and _FLAT.search(style) and "padding" not in style:
        return True
    # A zero font size on a wrapper only closes the gaps between children that set their own.
    if _TINY.search(style) and not element.select_one("[style*=font-size], [class]"):
        return True
    if _CLEAR.search(style):
        fades_in = re.search("transform|transition|animation|will-change|filter", style) or any(
            name.startswith("data-") or name == "class" for name in element.attrs
        )
        return not fades_in
    if _PUSHED_ASIDE.search(style) and "position:" in style and element.closest("pre, code"):
        return True  # A command that hides part of itself, to be copied along with the rest.
    if color := _COLOR.search(style):
        if color[1] == "transparent" or re.fullmatch(r"rgba\(.*,0\)", color[1]):
            return "background" not in style and element.tag != "img"
        behind = _BACKGROUND.search(style)
        background = behind[1] if behind else _background(element, canvas)
        return _COLOR_NAMES.get(background, background) == _COLOR_NAMES.get(color[1], color[1]) != "inherit"
    return False


def _background(element: Element, canvas: str) -> str:
    """The colour behind `element`, as far as it can be known without applying style sheets."""
    for box in (element, *elements(element.ancestors, _FARTHEST_BACKGROUND)):
        own = _BACKGROUND.search("".join((box.attr("style") or "").lower().split()))
        if colour := (own and own[1]) or box.attr("bgcolor") or box.attr("background"):
            return colour.lower()
        if box.tag == "html":
            return canvas
        if not canvas and (box.attr("class") or box.attr("id")):
            break
    return ""


def _hiding_selectors(css: str) -> Iterator[tuple[str, str]]:
    """Plain class and id selectors that the page's own style sheets hide at every screen size."""
    depth = position = 0
    for start in sorted(found.start() for rule in _HIDING_RULES for found in rule.finditer(css)):
        depth += css.count("{", position, start) - css.count("}", position, start)
        opening = css.rfind("{", position, start)
        if depth == 1 and opening >= 0 and css[start - 1] != "-":
            selectors = css[max(css.rfind("}", position, opening) + 1, position) : opening].rpartition("*/")[
                2
            ]
            body = css[opening : opening + 400].partition("}")[0]
            if "transition" not in body and "animation" not in body and "transform" not in body:
                for selector in selectors.split(","):
                    if simple := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                        yield simple[0], simple[1]
        position = start


def _holds_the_page(element: Element, page: Node) -> bool:
    """Some pages hide all their content until a script has run, to avoid a flash of unstyled text."""
    if element.select_one("h1, main") is None and element.tag != "main":
        return False
    scope = (element.tag != "main" and element.closest("main")) or page
    if len(scope.select("h1")) > len(element.select("h1")) and not element.select_one("main"):
        return False
    return 2 * len(element.text) > len(scope.text)


def hidden_by_style_sheets(page: Node) -> dict[str, list[Element]]:
    """The elements that each rule hides."""
    css = "\n".join(
        sheet.text
        for sheet in page.select("style")
        if sheet.attr("media") in (None, "all", "screen") and not sheet.closest("noscript")
    )
    selectors = dict(_hiding_selectors(css))
    if not selectors:
        return {}
    names = set(selectors.values())
    once: dict[str, bool] = {}
    hidden: dict[str, list[Element]] = {}
    for element in page.select(", ".join(islice(selectors, 5 * _MOST_RULES))):
        own = [f".{name}" for name in (element.attr("class") or "").split()] + [f"#{element.attr('id')}"]
        for name in own:
            if name in names and name not in once and len(once) < _MOST_RULES and element.text.strip():
                # A second rule for the same name may show it again.
                once[name] = sum(not _GOES_ON.match(rest) for rest in css.split(name)[1:]) == 1
            if once.get(name) and not _SHOWN_AT_SOME_WIDTH.search(element.attr("class") or ""):
                hidden.setdefault(name, []).append(element)
                break
    return hidden


def _can_be_opened(element: Element, opened: set[str]) -> bool:
    if element.attr("hidden") == "until-found" or element.attr(PANEL) is not None:
        return True
    if element.tag in ("span", "a"):
        return bool(re.search("spoiler|more", element.attr("class") or ""))
    if element.attr("role") == "tabpanel" or element.attr("id") in opened:
        return True
    if element.attr("role") == "region" and element.attr("aria-labelledby"):
        return True
    if _COLLAPSIBLE.search(f"{element.attr('class', '')} {element.attr('id', '')}"):
        return True
    parent = element.parent
    if (
        isinstance(parent, Element)
        and (element.attr("class") or element.tag == "section")
        and _COLLAPSIBLE.search(parent.attr("class") or "")
    ):
        return parent.attr(PANEL) is None and parent.tag != "body"
    before = element_before(element)
    if before is None:
        return False
    if before.tag == "button" and len(before.text.strip()) > 12 and element.attr("class"):
        return True
    return before.attr("aria-expanded") == "false" or (
        len(before) < 4 and before.select_one(":scope > [aria-expanded=false]") is not None
    )


def _is_article(element: Element) -> bool:
    names = f"{element.attr('class', '')} {element.attr('id', '')} {element.attr('role', '')}"
    if _NOT_AN_ARTICLE.search(names) or len(element.text) < _SHORTEST_ARTICLE:
        return False
    return (
        len(element.select("p, pre, h2, h3")) > 1 and "cookie" not in element.text[:_SHORTEST_ARTICLE].lower()
    )


def drop_hidden(page: Node, by_rule: dict[str, list[Element]], canvas: str, *, reveal: bool) -> None:
    """`canvas` is the page's background colour, or empty where a style sheet may set it."""
    suspects: dict[Element, None] = {}
    for matched in by_rule.values():
        if not _holds_the_page(matched[0], page):
            suspects.update(dict.fromkeys(matched))
    for element in page.select("[style]"):
        style = element.attr("style") or ""
        if _SUSPECT.search(style.lower()) and _style_hides(element, style, canvas):
            suspects[element] = None
        elif "line-through" in style and element.tag in ("span", "font"):
            element.tag = "s"
    for element in page.select(_UTILITIES):
        if not _SHOWN_AT_SOME_WIDTH.search(element.attr("class") or "") or element.attr("hidden") is not None:
            suspects[element] = None
    for label in page.select(_FOR_SCREEN_READERS):
        if not _stands_for_an_icon(label):
            label.extract()
    if not suspects:
        return
    opened = {
        target.removeprefix("#")
        for opener in page.select(_OPENERS)
        for name in ("aria-controls", "data-target", "data-bs-target")
        for target in (opener.attr(name) or "").split()
    }
    wrappers = {outer for heading in page.select("h1, main")[:5] for outer in (heading, *heading.ancestors)}
    for element in suspects:
        if (
            element.tag in ("html", "body")
            or _can_be_opened(element, opened)
            or (reveal and _is_article(element))
        ):
            continue
        if element not in wrappers or not _holds_the_page(element, page):
            element.extract()


def _stands_for_an_icon(label: Element) -> bool:
    """A word or two that is all that a cell says."""
    cell = label.closest("td, [role=cell], [role=gridcell]")
    said = [] if cell is None else list(islice(cell.stripped_strings, 2))
    return said == [label.text.strip()] and len(said[0]) < 40 and len(said[0].split()) <= 3
