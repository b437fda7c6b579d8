"""One pass over the tree that cuts it into blocks. This is the hot loop of reading a page."""

import re
from collections.abc import Iterator

from forage.core.errors import ForageError
from forage.core.patterns import regex
from forage.dom import Element, Node, Text
from forage.extraction.html import blocks as b
from forage.extraction.html import (
    code,
    diagrams,
    hints,
    languages,
    listed,
    maths,
    numbering,
    pagers,
    tables,
    tabs,
)
from forage.extraction.html.appearance import (
    HEADINGS,
    are_separate,
    fills_parent,
    holds_blocks,
    is_decoration,
    is_member,
    is_permalink,
    opens_line,
    picture_of,
    stands_alone,
)
from forage.extraction.html.blocks import Block, Box, Frame, Kind, Layout, Style

MOST_BLOCKS = 250_000
MARKDOWN_TAG = "forage-markdown"

_BLOCKS = """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav noscript ol p
    pre section summary table tbody td tfoot th thead tr ul xmp
"""
_STYLE_BITS = {
    **dict.fromkeys(("b", "strong"), b.BOLD),
    **dict.fromkeys(("i", "em"), b.ITALIC),
    **dict.fromkeys(("s", "del", "strike"), b.STRUCK),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), b.CODE),
    "sup": b.SUPER,
    "sub": b.SUB,
    maths.TAG: b.VERBATIM,
}
# How the walk treats a tag. The first three open a box: as it is, as a list item, or after a closer look.
_PLAIN_BOX, _ITEM, _BOX, _SPAN, _LINK, _STYLED, _NAMED, _CODE, _CONTROL = range(9)
_TAG_KINDS = {
    **dict.fromkeys((*_BLOCKS.split(), tabs.LABEL, diagrams.TAG, MARKDOWN_TAG), _BOX),
    **dict.fromkeys(
        ("div", "p", "section", "tr", "td", "tbody", "figure", "form", "aside", "hr"), _PLAIN_BOX
    ),
    **dict.fromkeys(_STYLE_BITS, _STYLED),
    **dict.fromkeys(("br", "img", "input", "button"), _CONTROL),
    "li": _ITEM,
    "span": _SPAN,
    "a": _LINK,
    "code": _CODE,
}
_MAY_DECORATE = hints.CONTROL | hints.GUTTER
_ONE_LINE = b.ONE_LINE
_NOTHING: Iterator[Node] = iter(())
_CHROME = frozenset({"nav", "navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu"})
_CALLOUT_TAGS = frozenset({"div", "aside", "section", "details", "blockquote", "p"})
_CALLOUT_NAMES = ("data-callout-type", "data-callout", "data-type", "data-variant", "class", "aria-label")
_LONGEST_HEADING = 600
_LONGEST_CALLOUT = 30
_BREAK: Style = (b.BREAK, "")
_PERMALINKS = frozenset(
    {"#", "¶", "§", "🔗", "\u200b", "↩", "↩\ufe0e", "↩\ufe0f", "^", "↑", "◆", "ⓘ", "\uf0c1"}
)
_IMAGE_FILE = regex(r"\.(?:png|jpe?g|gif|webp|svg|avif)(?:$|[?#])", re.I)
_LINE_ID = regex(r"__.*|(?:[Ll]C?|cb\d+-|.*line-?)?\d+")


def walk(root: Element) -> Layout:
    return _Walk(root).run()


class _Walk:
    def __init__(self, root: Element) -> None:
        self.layout = Layout()
        self.root = Box(root, root.tag, "", 0, None, 0)
        self.pieces: list[str] = []
        self.styles: list[Style] = []
        self.names: list[str] = []
        self.marks: list[tuple[str, int]] = []  # Empty anchors in this block, and the pieces before each.
        self.kind = Kind.TEXT
        self.level = 0
        self.titled: Box | None = None  # The heading, label or signature being read.
        self.sections = 0  # How many `article` and `main` elements are open.

    def run(self) -> Layout:
        layout, pieces, styles, names = self.layout, self.pieces, self.styles, self.names
        blocks, boxes = layout.blocks, layout.boxes
        flush, class_hints, tag_kinds = self._flush, hints.class_hints, _TAG_KINDS
        known: dict[str | None, int] = {None: 0}
        box, style = self.root, b.PLAIN
        children: Iterator[Node] = iter(box.element)
        stack: list[tuple[Iterator[Node], Style, bool]] = []
        seam = 0  # 1 after an inline element; 2 when another opens with no text between them.
        while True:
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if pieces:
                        if seam == 2 and (
                            are_separate(pieces[-1], data, styles[-1], style) or opens_line(node, box)
                        ):
                            data = " " + data
                    elif data.isspace():
                        continue
                    pieces.append(data)
                    styles.append(style)
                    seam = 0
                    continue
                if type(node) is not Element:
                    continue
                tag, classes, identity = node.tag, node.attr("class"), node.attr("id")
                if classes in known:
                    hint = known[classes]
                else:
                    hint = known[classes] = class_hints(classes or "")
                if hint & _MAY_DECORATE and is_decoration(node, hint):
                    if identity:
                        self._add_mark(identity, node, box)
                    continue
                kind = tag_kinds.get(tag)
                if kind is None:
                    kind = _BOX if "-" in tag and holds_blocks(node) else _NAMED
                elif kind == _CODE:
                    kind = _BOX if not pieces and not style[0] and stands_alone(node) else _STYLED
                elif kind == _CONTROL:
                    if not self._enters(node, tag, box, style):
                        continue
                    kind = _NAMED
                elif identity and kind == _SPAN and box.tag != "p" and is_member(node, identity):
                    kind = _PLAIN_BOX
                if kind <= _BOX:
                    if not style[0] & _ONE_LINE:
                        if pieces:
                            flush(box)
                        elif names:
                            names.clear()
                        role = node.attr("role") or node.attr("itemprop")
                        box = Box(node, tag, classes or "", hint, box, len(blocks))
                        if identity:
                            box.names += " " + identity
                            if identity not in layout.anchors:
                                layout.anchors[identity] = box.start
                                layout.anchored[identity] = box
                        if role:
                            box.names += " " + role
                        stack.append((children, style, True))
                        if kind == _BOX or hint or role:
                            inner_style = self._open(box, role, style)
                            if inner_style is None:
                                children = _NOTHING
                                break
                            style = inner_style
                        elif kind == _ITEM:
                            numbering.open_item(box)
                        children = iter(node)
                        break
                    pieces.append(" ")
                    styles.append(style)
                    kind = _STYLED if tag == "code" else _NAMED
                if identity:
                    self._add_mark(identity, node, box)
                outer_style = style
                if kind == _LINK:
                    target = node.attr("href")
                    if not target or "#" in target:
                        if name := node.attr("name"):
                            self._add_mark(name, node, box)
                        if target and (
                            node.text.strip() in _PERMALINKS
                            or (self.level and pieces and node.attr("aria-hidden") == "true")
                        ):
                            continue
                    # A link on part of a code span would cut the code in pieces.
                    if target and (not style[0] & b.CODE or fills_parent(node)):
                        style = (style[0], target)
                elif kind == _STYLED:
                    style = (style[0] | _STYLE_BITS[tag], style[1])
                elif kind == _NAMED and not classes:
                    classes = tag
                if classes:
                    names.append(classes)
                if hint:
                    style = self._hinted(hint, outer_style, style)
                if seam:
                    seam = 2
                stack.append((children, outer_style, False))
                children = iter(node)
                break
            else:
                if not stack:
                    break
                children, style, is_box = stack.pop()
                if not is_box:
                    seam = 1
                    continue
                if pieces:
                    flush(box)
                if box.hints or box is self.titled or box.tag == "article":
                    self._close(box)
                end = len(blocks)
                if end > box.start:
                    box.end, box.index = end, len(boxes)
                    boxes.append(box)
                box = box.parent or box
        if pieces:
            flush(box)
        box.end, box.index = len(blocks), len(boxes)
        boxes.append(box)
        return layout

    def _hinted(self, hint: int, outer: Style, style: Style) -> Style:
        """What a style sheet does to an inline element, as far as its class tells."""
        if hint & (hints.BADGE | hints.CLASSIFIER) and self.pieces:
            # Docutils leaves the colon before a term's type to the style sheet.
            has_colon = hint & hints.BADGE or "".join(self.pieces[-3:]).rstrip().endswith(":")
            self.pieces.append(" " if has_colon else ": ")
            self.styles.append((outer[0] & b.CODE, ""))
        return (style[0] | b.STRUCK, style[1]) if hint & hints.STRUCK else style

    def _add_mark(self, name: str, node: Element, box: Box) -> None:
        """An anchor on an inline element."""
        blocks, anchors = self.layout.blocks, self.layout.anchors
        if name in anchors:
            return
        anchors[name] = len(blocks)
        if self.pieces:
            if self.titled is None and len(node.attrs) == 1:
                self.marks.append((name, len(self.pieces)))
        elif blocks and blocks[-1].level and blocks[-1].box.parent is box and is_permalink(node):
            anchors[name] -= 1

    def _flush(self, box: Box) -> None:
        pieces, styles, names = self.pieces.copy(), self.styles.copy(), self.names
        self.pieces.clear()
        self.styles.clear()
        text = "".join(pieces).strip()
        if "  " in text or not text.isprintable():
            text = " ".join(text.split())
        blocks = self.layout.blocks
        if text and text != "\u200b":
            linked = 0
            if len(pieces) > 1:
                for at, style in enumerate(styles):
                    if style[1]:
                        linked += len(pieces[at].strip())
            elif styles[0][1]:
                linked = len(text)
            first_names = " ".join(names[:3]) if names else ""
            blocks.append(Block(self.kind, text, box, pieces, styles, linked, first_names, self.level))
            if self.marks and box.tag not in ("li", "td"):
                # An anchor after the last word was written before the next title, in a paragraph left open.
                words_end = len(pieces)
                while not pieces[words_end - 1].strip():
                    words_end -= 1
                for name, at in self.marks:
                    if at >= words_end:
                        self.layout.anchors[name] = len(blocks)
            if len(blocks) > MOST_BLOCKS:
                raise ForageError(
                    "too_large",
                    f"The page has more than {MOST_BLOCKS:,} blocks of text, the most that forage reads.",
                    hint="Use mode raw, or look for a version split into several pages.",
                )
        elif any(style[0] & b.IMAGE for style in styles):
            self.layout.figures.append((len(blocks), Block(Kind.TEXT, "", box, pieces, styles)))
        if names:
            names.clear()
        if self.marks:
            self.marks.clear()

    def _enters(self, node: Element, tag: str, box: Box, style: Style) -> bool:
        """Deals with a break, an image or a control. True if its children are to be read."""
        pieces, styles = self.pieces, self.styles
        if tag == "button":
            # A button is a control, unless it is a word in a sentence or the title of an accordion.
            if (
                pieces
                and box.tag in ("p", "li")
                and type(after := node.next_sibling) is Text
                and after.data.strip()
            ):
                return True
            return (self.titled is not None and not pieces) or (
                node.attr("aria-expanded") is not None
                and node.attr("aria-haspopup") is None
                and len(node.text.strip()) > 12
            )
        if tag == "br":
            if not pieces:
                return False
            last = -2 if len(pieces) > 1 and styles[-1] is not _BREAK and pieces[-1].isspace() else -1
            if styles[last] is _BREAK and self.titled is None:
                self._flush(box)
            else:
                pieces.append("\n")
                styles.append(_BREAK)
        elif tag == "img":
            alt = node.attr("alt") or ""
            if 0 < len(alt) < 4 and not alt.isascii() and not alt.isalnum():  # An emoji.
                pieces.append(alt)
                styles.append(style)
            elif picture := picture_of(node, alt, box):
                pieces.append("")
                is_thumbnail = style[1] and not _IMAGE_FILE.search(style[1])
                styles.append((b.IMAGE, "" if is_thumbnail else picture))
        elif (
            not pieces and node.attr("type") == "checkbox" and node.attr("disabled") is not None and box.frame
        ):
            pieces.append("[ ] " if node.attr("checked") is None else "[x] ")
            styles.append(b.PLAIN)
        return False

    def _open(self, box: Box, role: str | None, style: Style) -> Style | None:
        """Gives the style of the box's children, or None when the box has been read whole."""
        node, tag = box.element, box.tag
        parent = box.parent or self.root
        if role == pagers.ROLE:
            box.hints |= hints.CHROME | hints.PAGER
        if tag == "li":
            numbering.open_item(box)
        elif tag in ("ul", "ol"):
            if parent.tag in ("ul", "ol"):  # Browsers indent it under the item before.
                box.frame = parent.item or box.frame
            if tag == "ol":
                numbering.open_list(box)
        elif tag in ("pre", "code", "xmp", "listing") or (
            box.hints & hints.LISTING and tag == "div" and code.is_listing(node)
        ):
            self._add_code(box)
            return None
        elif tag == "table":
            is_drawn = parent.hints & (hints.CALLOUT | hints.SIGNATURE) or box.hints & hints.SIGNATURE
            purpose = "layout" if is_drawn else tables.purpose(node)
            if purpose != "layout":
                (self._add_code if purpose == "code" else self._add_table)(box)
                return None
        elif tag == MARKDOWN_TAG:
            self.layout.blocks.append(Block(Kind.MARKDOWN, " ".join(node.text.split()), box, [node.text], []))
            return None
        elif tag in ("dt", "dd"):
            self.layout.definitions.append(box)
            if tag == "dt":
                parent.item = Frame(box.frame, "- ")
            box.frame = parent.item or box.frame
        elif tag == "blockquote":
            box.frame = Frame(box.frame, Frame.QUOTE)
        elif tag == "article":
            self.sections += 1
        if tag == "main" or role == "main":
            box.hints |= hints.MAIN
            self.sections += 1
        elif (
            tag in ("nav", "dialog") or role in _CHROME or (tag in ("header", "footer") and not self.sections)
        ):
            box.hints |= hints.CHROME
        elif role == "text":
            box.hints |= hints.POST_BODY
        elif role in ("doc-endnotes", "doc-footnote"):
            box.hints |= hints.NOTES
        elif role == "note" and node.attr("data-type"):
            box.hints |= hints.CALLOUT
        if tag != "li" and (role == "doc-footnote" or node.has_class("footnote-definition")):
            node.remove(":scope > .label")
            box.frame = Frame(box.frame, "- ")
        if box.hints & hints.CALLOUT:
            if tag not in _CALLOUT_TAGS or parent.hints & hints.CALLOUT:
                box.hints ^= hints.CALLOUT
            else:
                names = " ".join(filter(None, map(node.attr, _CALLOUT_NAMES)))
                box.frame = Frame(parent.frame, Frame.QUOTE, hints.callout_title(names))
        return self._open_title(box, role, style)

    def _open_title(self, box: Box, role: str | None, style: Style) -> Style:
        level = HEADINGS.get(box.tag, 0)
        if role == "heading" and not level and box.element.select_one("p") is None:
            level = HEADINGS.get(f"h{box.element.attr('aria-level')}", 2)
        if level:
            kind = Kind.HEADING
        elif box.hints & hints.SIGNATURE:
            kind = Kind.SIGNATURE
        elif box.tag in ("dt", "summary", tabs.LABEL) or box.hints & hints.CAPTION:
            kind = Kind.LABEL
            if box.tag == tabs.LABEL and box.parent:
                box.parent.hints |= hints.TAB
            if box.element.select_one("h1, h2, h3, h4, h5, h6"):
                return style
        else:
            return style
        # A heading that was never closed holds the rest of the page.
        if box.element.select_one("pre, p ~ p") or (
            kind != Kind.SIGNATURE and len(" ".join(box.element.text.split())) > _LONGEST_HEADING
        ):
            return style
        self.kind, self.level, self.titled = kind, level, box
        return (style[0] | b.ONE_LINE | (b.CODE if box.hints & hints.SIGNATURE else 0), style[1])

    def _close(self, box: Box) -> None:
        if box is self.titled:
            self.kind, self.level, self.titled = Kind.TEXT, 0, None
        if box.hints & hints.PAGER:
            self.layout.pagers.update(range(box.start, len(self.layout.blocks)))
        self.sections -= (box.tag == "article") + bool(box.hints & hints.MAIN)
        if box.hints & hints.CALLOUT and box.frame and len(self.layout.blocks) - box.start > _LONGEST_CALLOUT:
            box.hints ^= hints.CALLOUT
            box.frame.marker = box.frame.title = ""

    def _add_code(self, box: Box) -> None:
        source = code.source_text(box.element)
        if not source:
            return
        language = languages.language_of(box.element)
        text = " ".join(source.split())
        self.layout.blocks.append(Block(Kind.CODE, text, box, [source, language], []))
        if marked := self._add_anchors(box):
            self.layout.line_marks[box.start] = listed.declared_lines(source, marked)

    def _add_table(self, box: Box) -> None:
        if text := " ".join(" ".join(box.element.strings).split()):
            linked = sum(len(link.text.strip()) for link in box.element.iter_elements("a"))
            self.layout.blocks.append(Block(Kind.TABLE, text, box, [], [], linked))
            self._add_anchors(box)

    def _add_anchors(self, box: Box) -> dict[str, Element]:
        marked = {}
        for element in box.element.select("[id], a[name]"):
            name = element.attr("id") or element.attr("name") or ""
            if not _LINE_ID.fullmatch(name):
                self.layout.anchors.setdefault(name, box.start)
                marked[name] = element
        return marked
