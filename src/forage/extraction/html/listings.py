"""Before the walk: every listing becomes a `pre`, and what themes draw around one goes."""

import re

from forage.core.patterns import regex
from forage.dom import Element, Node, Text
from forage.extraction.html.hints import GUTTER, class_hints
from forage.extraction.html.languages import LANGUAGES
from forage.extraction.html.siblings import element_after, element_before, elements

_DISGUISED = (
    "div.mermaid, div[style*=white-space][style*=font-family], textarea[readonly], textarea[class*=code],"
    " textarea[name=code], .blockcode > div:has(> ol), table.diff td:has(> .hunk)"
)
_TYPED = ":is(div, p) > :is(span[style*=monospace], span[style*=courier i], font[face*=courier i])"
_LOOKS_LIKE_CODE = regex(r"^[ \xa0]*\xa0[ \xa0]+\S|[;{}] *$")
_PRESERVES_SPACE = regex(r"white-space:\s*pre(?!-line)")
_MONOSPACE = regex(r"mono|consol|courier|menlo", re.I)
_NOTEBOOK_PROMPT = regex(r"\s*(?:In|Out)?\s*\[[\d\s*]*\]:\s*")
_SET_APART = regex(r"user-select: ?none|select-none|float: ?left")
_LONGEST_BAR = 40


def tidy_listings(page: Node) -> None:
    for element in page.select(_DISGUISED):
        _unmask(element)
    _join_typed_lines(page)
    previous: Element | None = None
    for listing in page.select("pre, .cm-content, .ace_content"):
        text = listing.text
        if _NOTEBOOK_PROMPT.fullmatch(text) or (previous is not None and _is_theme_copy(listing, previous)):
            listing.extract()
        elif _is_directory(listing):
            listing.tag = "div"
            for link in listing.select("a[href]"):
                link.insert_before(Element("br"))
        elif not _is_count(text.split()):
            previous = listing
            _mark_removed_words(listing)
            _drop_title_bar(listing)
            _drop_number_column(listing)


def _unmask(element: Element) -> None:
    style = element.attr("style") or ""
    if element.has_class("mermaid"):
        if element.select_one("svg"):
            return
    elif element.tag == "textarea":
        # Beside a highlighted listing it is only the source for a copy button.
        near = element.parent and (element.parent.parent or element.parent)
        drawn = near is not None and near.select_one("pre, [class*=code i]:not(textarea), [class*=crayon]")
        # One that holds paragraphs is the article again, for republishing.
        if drawn or "\n" not in element.text.strip() or "</p>" in element.text or element.closest("form"):
            return
    elif element.select_one("pre") or (
        style and not (_PRESERVES_SPACE.search(style) and _MONOSPACE.search(style))
    ):
        return
    element.tag = "pre"


def _join_typed_lines(page: Node) -> None:
    """Rich-text editors make code a run of paragraphs in a fixed-width font."""
    runs: list[list[Element]] = []
    for typed in page.select(_TYPED):
        line = typed.parent
        if (
            not isinstance(line, Element)
            or len(elements(line, 4)) != 1
            or line.text.strip() != typed.text.strip()
        ):
            continue
        if runs and element_before(line) == runs[-1][-1]:
            runs[-1].append(line)
        else:
            runs.append([line])
    for run in runs:
        lines = [line.text.strip("\n") for line in run]
        if len(run) > 1 and any(map(_LOOKS_LIKE_CODE.search, lines)) and run[0].closest("pre") is None:
            listing = Element("pre")
            run[0].insert_before(listing)
            for line in run:
                listing.append(Element("div", None, list(elements(line))))
                line.extract()


def _is_directory(listing: Element) -> bool:
    """A server's file list is preformatted, but its links are what it says."""
    heading = element_before(listing)
    if heading is not None and heading.tag == "hr":
        heading = element_before(heading)
    return heading is not None and heading.tag == "h1" and heading.text.startswith("Index of /")


def _mark_removed_words(listing: Element) -> None:
    """As git's word diff does. Unmarked, the old and the new would run together as one piece of code."""
    removed = listing.select("del")
    if removed and not all(words.text.startswith("-") for words in removed):
        for words in listing.select("del, ins"):
            opening, closing = ("[-", "-]") if words.tag == "del" else ("{+", "+}")
            words.insert(0, Text(opening))
            words.append(Text(closing))


def _is_theme_copy(listing: Element, previous: Element) -> bool:
    """Some themes send each listing twice, coloured for a light and for a dark page."""
    if listing.text != previous.text:
        return False
    shared = set(elements(listing.ancestors, 2)) & set(elements(previous.ancestors, 2))
    looks = {_look(listing), _look(previous)}
    return bool(shared) and len(looks) == 2 and "dark" in "".join(looks)


def _look(listing: Element) -> str:
    both = (listing, *elements(listing.ancestors, 1))
    return " ".join(f"{element.attr('class', '')} {element.attr('data-theme', '')}" for element in both)


def _drop_title_bar(listing: Element) -> None:
    """A bar with the language or file name may sit inside the `pre`, above its one `code`."""
    if listing.select_one("div") is None or len(inner := listing.select("code")) != 1:
        return
    for level in (inner[0], *elements(inner[0].ancestors, 3)):
        if level == listing:
            break
        bar = element_before(level)
        if bar is None or bar.tag != "div" or len(bar.text.strip()) > _LONGEST_BAR:
            continue
        has_button = bar.select_one("button") is not None
        bar.remove("button")
        if (word := bar.text.strip().lower()) in LANGUAGES:
            listing.attrs["data-language"] = word
            bar.extract()
        elif has_button:
            listing.insert_before(bar)


def _is_count(words: list[str]) -> bool:
    numbers = [word.rstrip(".:") for word in words]
    if not numbers or not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    first = int(numbers[0])
    return all(int(number) == first + step for step, number in enumerate(numbers))


def _drop_number_column(listing: Element) -> None:
    """Line numbers in a column of their own: first inside the listing, or beside it or a wrapper."""
    candidates = elements(listing, 1) if len(listing) > 1 else []
    for level in (listing, *elements(listing.ancestors, 3)):
        before, after = element_before(level), element_after(level)
        candidates += filter(None, (before, after))
        if before is not None or level.tag == "td":
            break
    for column in candidates:
        if _counts_lines(column, listing):
            column.extract()
            return


def _counts_lines(column: Element, listing: Element) -> bool:
    opening = next(iter(column.stripped_strings), "")
    if not opening[:1].isdecimal() or not _is_count(numbers := " ".join(column.strings).split()):
        return False
    classes = column.attr("class") or ""
    if (
        (column.tag == "td" and element_before(column) is None and column.select_one("pre, code") is not None)
        or class_hints(classes) & GUTTER
        or column.attr("aria-hidden") == "true"
        or _SET_APART.search(f"{classes} {column.attr('style', '')}")
    ):
        return len(numbers) > 1 or column.parent != listing
    # Unmarked numbers in a listing of their own are more likely a program's input or output.
    if column.tag in ("pre", "code", "span") or column.select_one("pre, code"):
        return False
    lines = max(listing.text.strip().count("\n") + 1, len(listing.select("br")), len(listing.select(".line")))
    return len(numbers) > 1 and abs(len(numbers) - lines) <= 1
