"""The exact text of a code listing."""

import re
from collections.abc import Iterator

from forage.core.patterns import regex
from forage.dom import Element, Node, Text
from forage.extraction.html.hints import CONTROL, GUTTER, LINE, class_hints

_ROWS = frozenset({"div", "p", "li", "tr", "pre", "dt", "dd"})
_GROUPS = frozenset({"table", "tbody", "thead", "ol", "ul", "tr"})
_NOT_CODE = frozenset({"button", "clipboard-copy", "textarea", "select"})
_POPUPS = regex(r"twoslash-popup|\bttc\b|\btooltip(?:text|-content)\b|\btoolbar\b")
_NUMBERS = regex(r"[\d\s.:|]*")
_UNSELECTABLE = regex(r"user-select: ?none|\bselect-none")
_DRAWN_AS_ROW = regex(r"display: ?(?:block|table-row)|(?:^| )(?:block|table-row)(?: |$)")
_RUNS_ON = regex(r"[^\W\d]{2}|[#$@{}]|//")
_AFTER_A_VALUE = regex(r"\s*[-+*=,.:;|)]|(?:st|nd|rd|th|px|r?em|m?s)\b")
_STATEMENT_END = regex(r"(?:[;{}]|\):?) *$", re.M)
_REMOVED = regex(r"(?:^|[ _-])(?:del|deleted|deletion|remove|removed)(?: |$)")
_ADDED = regex(r"(?:^|[ _-])(?:ins|inserted|addition|add|added)(?: |$)")
_NEEDS_WALK = (
    "br, div, p, li, tr, pre, button, clipboard-copy, data-lsp, [data-line], [aria-hidden], [data-nosnippet],"
    " [style*=select], [style*=display], [class*=line i], [class*=gutter], [class*=copy i], [class*=select],"
    " [class*=popup], [class*=tool], .ln, .lnt, .lnr, .gl, .giallo-l, .block, .table-row, .pilcrow,"
    " code + code, :scope > span[id]"
)
_LINE_WRAPPERS = "div.line, [class*=-line], [class*=_line], [class*=Line]"


def is_numbering(text: str) -> bool:
    return _NUMBERS.fullmatch(text) is not None


def is_listing(element: Element) -> bool:
    """Whether an element that is not a `pre`, but is named like a listing, is one."""
    if element.select_one("pre:not(.CodeMirror-line), h1, h2, h3, h4, p, ul, img, th, textarea"):
        return False
    if element.select_one("code br"):
        return False  # Only that is the listing; the rest is its title.
    if element.has_class("ql-code-block-container") or element.has_class("geshifilter"):
        return True
    if element.has_class("highlight") or element.has_class("fragment"):
        return element.select_one("div.line") is not None
    if element.has_class("whitespace-pre"):
        return "mono" in (element.attr("class") or "")
    return element.has_class("enlighter") or element.select_one(f"br, {_LINE_WRAPPERS}") is not None


def _is_decoration(element: Element, classes: str, hints: int, line_start: bool) -> bool:
    if hints & CONTROL or _POPUPS.search(classes):
        return len(element.text) < 40 or not hints & CONTROL
    if hints & GUTTER or (element.tag == "td" and line_start and "num" in classes):
        # Some themes give the gutter's class to the whole line, which ends in its own newline.
        text = element.text
        return is_numbering(text) and (bool(text.strip()) or "\n" not in text) and not hints & LINE
    if not line_start:
        return False
    after = element.next_sibling
    set_apart = (
        (element.tag == "span" and isinstance(after, Element) and after.tag == "div")
        or element.attr("aria-hidden") == "true"
        or element.attr("data-nosnippet") is not None
        or _UNSELECTABLE.search(f"{element.attr('style', '')} {classes}")
    )
    return bool(set_apart) and element.text.strip().isdecimal()


def _is_line(element: Element, classes: str, hints: int, parent: str) -> bool:
    if element.tag in _ROWS or hints & LINE or element.attr("data-line") is not None:
        return True
    if element.tag == "code":
        return parent == "pre" and _only_bare_code(element)
    return element.tag == "span" and (
        (parent == "pre" and element.attr("id") is not None and _only_spans(element))
        or _DRAWN_AS_ROW.search(f"{classes} {element.attr('style', '')}") is not None
    )


def _only_bare_code(code: Element) -> bool:
    neighbours = [node for node in (code.previous_sibling, code.next_sibling) if node is not None]
    bare = (
        isinstance(node, Element) and node.tag == "code" and not node.attrs for node in (code, *neighbours)
    )
    return bool(neighbours) and all(bare)


def _only_spans(span: Element) -> bool:
    """Whether no text stands between `span` and its neighbours, which then must be drawn as blocks."""
    neighbours = [node for node in (span.previous_sibling, span.next_sibling) if node is not None]
    return bool(span.text) and all(isinstance(node, Element) and node.attr("id") for node in neighbours)


def source_text(listing: Element) -> str:
    """The listing as its author wrote it: one line for each line, with no gutter and no buttons."""
    if listing.tag == "pre" and listing.select_one(_NEEDS_WALK) is None:
        text = listing.text
        if not text.lstrip()[:1].isdecimal():
            return _tidy(text)
    return _tidy(_Lines(listing).text())


class _Lines:
    """A listing's text in pieces, with what its markup says about each line."""

    def __init__(self, listing: Element) -> None:
        self.out: list[str] = []
        self.numbers: dict[int, bool] = {}  # Pieces that may be line numbers, and whether each has a cell.
        self.changes: dict[int, str] = {}  # Where a line starts that only its colour marks as "+" or "-".
        self.lost_gutter = False
        self._read(listing)

    def text(self) -> str:
        self._drop_unmarked_numbers()
        if "-" in self.changes.values():
            return self._as_diff()
        text = "".join(self.out).replace("\xa0", " ")
        if self.lost_gutter and re.search(r"(?m)^ \S", text) and not re.search(r"(?m)^\S", text):
            return re.sub(r"(?m)^ ", "", text)  # The space that kept the numbers off the code.
        return text

    def _read(self, listing: Element) -> None:
        # Outside a `pre`, newlines in the markup mean nothing where tags mark the lines.
        flowing = listing.tag != "pre" and listing.select_one(f"br, tr, {_LINE_WRAPPERS}") is not None
        out = self.out
        line_start = True
        just_ended = False  # A wrapper ended the line, so a newline right after it is the same one.
        after_row = False  # After a block, a break draws an empty line.
        stack: list[tuple[Iterator[Node], int, str]] = [(iter(listing), -1, listing.tag)]
        while stack:
            children, opened, parent = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                if opened >= 0 and (not line_start or len(out) == opened):
                    out.append("\n")
                    line_start = just_ended = True
                after_row = parent in _ROWS
            elif isinstance(node, Text):
                data = node.data
                if (parent in _GROUPS or (flowing and "\n" in data)) and not data.strip(" \t\n"):
                    continue
                if flowing:
                    data = re.sub(r"\n[ \t]*", "" if line_start else " ", data)
                elif just_ended or (parent == "li" and line_start and node.next_sibling is None):
                    data = data.removeprefix("\n")
                just_ended = False
                if data:
                    if line_start and len(data) < 9 and data.strip().isdecimal() and len(stack) > 1:
                        self.numbers[len(out)] = any(tag == "td" for _, _, tag in stack[-2:])
                    out.append(data)
                    line_start = data[-1] == "\n"
            elif isinstance(node, Element):
                tag = node.tag
                if tag == "br":
                    if not just_ended or after_row:
                        out.append("\n")
                    line_start, just_ended = True, False
                    continue
                classes = node.attr("class") or ""
                hints = class_hints(classes) if classes else 0
                if tag in _NOT_CODE or _is_decoration(node, classes, hints, line_start):
                    self.lost_gutter |= bool(hints & GUTTER)
                    continue
                is_line = _is_line(node, classes, hints, parent)
                if is_line:
                    just_ended = False
                    if tag in _ROWS and not line_start:
                        out.append("\n")
                        line_start = True
                    if line_start and " " in classes and (_REMOVED.search(classes) or _ADDED.search(classes)):
                        self.changes[len(out)] = "-" if _REMOVED.search(classes) else "+"
                stack.append((iter(node), len(out) if is_line else -1, tag))

    def _drop_unmarked_numbers(self) -> None:
        """Numbers that count every line are a gutter if they have cells, or what follows is code."""
        out, places = self.out, list(self.numbers)
        if len(places) < 2 or any("\n" in out[place] for place in places):
            return
        first = int(out[places[0]])
        counted = all(int(out[place]) == first + step for step, place in enumerate(places))
        every_line = len(places) >= "".join(out).strip().count("\n") + 1
        rests = ["".join(out[place + 1 : place + 4]) for place in places]
        # As tokens, the numbers would each be followed by an operator or a unit.
        are_values = all(map(_AFTER_A_VALUE.match, rests))
        is_code = any(map(_RUNS_ON.match, rests)) or _STATEMENT_END.search("".join(out))
        if counted and every_line and (all(self.numbers.values()) or (is_code and not are_values)):
            self.lost_gutter = True
            for place in places:
                out[place] = ""

    def _as_diff(self) -> str:
        """Without a mark, a line that the page shows as removed would read as live code."""
        marks, line = {}, 0
        for place, piece in enumerate(self.out):
            if place in self.changes:
                marks[line] = self.changes[place]
            line += piece.count("\n")
        lines = "".join(self.out).split("\n")
        if all(lines[number].lstrip().startswith(mark) for number, mark in marks.items()):
            return "\n".join(lines)
        return "\n".join(f"{marks.get(number, ' ')} {text}".rstrip() for number, text in enumerate(lines))


def _tidy(source: str) -> str:
    # Highlighters indent with no-break spaces and fill empty lines with zero-width ones.
    source = (
        source.replace("\xa0", " ").replace("\u200b", "").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    )
    first = len(source) - len(source.lstrip())
    return source[source.rfind("\n", 0, first) + 1 :]
