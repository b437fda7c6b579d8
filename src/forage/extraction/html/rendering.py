"""Printing the chosen blocks as Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

from forage.core.patterns import regex
from forage.core.text import printable
from forage.dom import Element, Text
from forage.extraction.html import blocks as b
from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Frame, Kind, Layout
from forage.extraction.html.inline import Inline, code_span, escape_structure
from forage.extraction.html.languages import LANGUAGES
from forage.extraction.html.links import Links
from forage.extraction.html.printout import Printout
from forage.extraction.html.siblings import element_before
from forage.extraction.html.tables import print_table
from forage.extraction.html.terms import is_index_line
from forage.extraction.html.threads import Post
from forage.extraction.html.walk import walk
from forage.markdown.fences import fence_for

_PADDING = regex(r"\u200b|(?<=\() (?=.)| (?=\))")
# Looking an enum member up costs as much as a call.
_TEXT, _TABLE = Kind.TEXT, Kind.TABLE
_CARD = 4
_HANGING = {"-": "  ", "[": "    "}
# Emphasis would garble the asterisks of a declaration that its page sets in bold and italics.
_CALL = regex(
    r"(?:\w[\w ]*: )?(?:[\w*&:<>\[\]]+ )*[*&]*[\w.:]+"
    r"(?:\(.*\)| \(.*[*,].*\)| \(\w+ \w+\)| \(void\));?"
)
_PROTOTYPE = regex(r"(?:[\w*]+ )+\**\w+ ?\(.*\);")
_BADGE = regex(r"(?<![a-z])lang(?:uage)?(?![\w-])")
_COPY_WORDS = frozenset(
    {"copy", "copy code", "copied", "copied!", "copy to clipboard", "复制", "复制代码", "コピー"}
)


def render(layout: Layout, keep: Sequence[bool], links: Links, posts: Sequence[Post] = ()) -> Printout:
    printer = _Printer(Inline(links))
    links.are_content = _is_mostly_links(list(compress(layout.blocks, keep)))
    out = Printout()
    bodies = {index: post for post in posts for index in range(post.body.start, post.body.end)}
    current: Post | None = None
    for index, block in _in_order(layout, keep):
        frames = block.box.frame.chain if block.box.frame else ()
        post = bodies.get(index) if block.text else current if current and index <= current.body.end else None
        if post:
            outer = post.frame.chain if post.frame else ()
            if post is not current:
                out.bylines.append((post, printer.add_byline(post.header, outer)))
            frames = outer + frames[len(post.body.frame.chain) if post.body.frame else 0 :]
            if block.kind == Kind.HEADING:
                block = replace(block, level=min(block.level + 2, 6))  # Under the post's own heading.
        current = post
        links.begin(_reach(block, links.are_content) if block.linked else 0)
        if block.kind == _TABLE:
            printer.is_index = links.are_content or 3 * block.linked > len(block.text)
            grid = out.grids[index] = print_table(block.box.element, printer.cell)
            line = printer.add_block(block, grid.markdown, frames)
            if not line:
                del out.grids[index]
        else:
            line = printer.add_block(block, printer.markdown(block), frames)
        if line and block.text:
            out.printed.append(index)
            out.firsts.append(line)
            out.lasts.append(printer.line)
            if block.level:
                out.levels[index] = block.level
        elif line:
            out.figures.setdefault(index, []).append((block.box, printer.line))
    out.markdown, out.last_line = "".join(printer.out), printer.line
    return out


def _is_mostly_links(blocks: list[Block]) -> bool:
    return 2 * sum([block.linked for block in blocks]) > sum([len(block.text) for block in blocks])


def _reach(block: Block, is_index: bool) -> int:
    """How many blocks back a reader can be expected to look for an address; 0 for the whole page."""
    if block.box.tag in ("li", "dt") or (block.box.parent and block.box.parent.tag == "li"):
        leads = bool(block.styles and block.styles[0][1])
        return 1 if is_index or leads or 3 * block.linked > len(block.text) else 0
    # A card links its picture, its title and its button to one page.
    return _CARD if is_index or block.linked >= len(block.text) else 0


def _in_order(layout: Layout, keep: Sequence[bool]) -> Iterator[tuple[int, Block]]:
    """The kept blocks, with the images that stand among them."""
    blocks = layout.blocks
    figures: dict[int, list[Block]] = {}
    for index, figure in layout.figures:
        figures.setdefault(index, []).append(figure)
    for index in range(len(blocks) + 1):
        inside = index < len(blocks)
        if index in figures and (not inside or keep[index]) and (not index or keep[index - 1]):
            beside = {block.text for block in blocks[max(0, index - 1) : index + 1] if block.kind != _TEXT}
            for figure in figures[index]:
                # A picture named after the heading beside it only decorates it.
                if not any(picture.partition("\n")[0] in beside for _, picture in figure.styles):
                    yield index, figure
        if inside and keep[index] and not _is_code_chrome(blocks, index):
            yield index, blocks[index]


def _is_code_chrome(blocks: list[Block], index: int) -> bool:
    """Whether a block is only the language badge or copy hint of the listing beside it."""
    block = blocks[index]
    if len(block.text) > 20 or block.kind != _TEXT:
        return False
    word = block.text.lower()
    if word in _COPY_WORDS:
        return any(other.kind == Kind.CODE for other in blocks[max(0, index - 1) : index + 3])
    is_named = word in LANGUAGES
    if block.box.tag == "li" or not (is_named or (block.names and _BADGE.search(block.names))):
        return False
    for listing in blocks[index + 1 : index + 3]:
        if listing.kind == Kind.CODE:
            # Prose and listing share a wrapper of their own only when the word is a badge.
            box = listing.box
            while box.parent and box.start > index:
                box = box.parent
            if box.end - box.start > 4 or not box.parent:
                return False
            listing.pieces[1] = listing.pieces[1] or (word if is_named else "")
            return True
    return False


def _is_all_italic(block: Block) -> bool:
    return all(block.styles[at][0] & b.ITALIC or piece.isspace() for at, piece in enumerate(block.pieces))


def _has_clashing_marks(block: Block) -> bool:
    """Whether bold touches italics, as in a synopsis, where the marks of both would run together."""
    pieces, styles = block.pieces, block.styles
    return any(
        {styles[at - 1][0], styles[at][0]} == {b.BOLD, b.ITALIC}
        and len((pieces[at - 1][-1:] + pieces[at][:1]).strip()) == 2
        for at in range(1, len(pieces))
    )


def _is_set_in_emphasis(block: Block) -> bool:
    pairs = zip(block.pieces, block.styles, strict=True)
    words = [style[0] for piece, style in pairs if any(map(str.isalnum, piece))]
    return 2 * sum(bool(bits & (b.BOLD | b.ITALIC)) for bits in words) > len(words) and b.BREAK not in {
        style[0] for style in block.styles
    }


def _is_declaration(term: Block) -> bool:
    return (
        "(" in term.text
        and not term.linked
        and any(style[0] & (b.BOLD | b.ITALIC) for style in term.styles)
        and all(style[0] != b.BREAK for style in term.styles)
        and _CALL.fullmatch(term.text) is not None
    )


def _has_empty_category(term: Block) -> bool:
    """As "Function: **name** (a)" without the first word. A term that is a colon is set as the name."""
    return (
        term.pieces[0] == ": "
        and not term.styles[0][0] & (b.BOLD | b.CODE)
        and any(style[0] & b.BOLD for style in term.styles)
    )


class _Printer:
    def __init__(self, inline: Inline) -> None:
        self.inline = inline
        self.out: list[str] = []
        self.line = 1
        self.previous: tuple[Frame, ...] = ()
        self.started: set[Frame] = set()
        self.is_index = False  # Whether the table being printed is one of links.
        self.gap = ""  # Overrules the space before the next text.

    def add_block(self, block: Block, text: str, frames: tuple[Frame, ...]) -> int:
        """The line on which the block starts, or 0 if it printed nothing."""
        if not text:
            return 0
        if block.kind != _TEXT or frames != self.previous:
            self.gap = ""
        if frames and frames[-1] not in self.started:
            frame = frames[-1]
            if block.kind == Kind.HEADING and frame.marker == "- ":
                frame.marker = ""  # A list of cards reads better as sections.
            elif self.inline.notes and frame.marker != Frame.QUOTE and (label := self._note_label(block)):
                frame.marker = f"[^{label}]: "
        for depth, frame in enumerate(frames):
            if frame.title and frame not in self.started:
                titled = block.kind in (Kind.LABEL, Kind.HEADING)
                if frame.title.lower() not in block.text[:40].lower() and not (
                    titled and not block.text.isascii()
                ):
                    if titled and block.kind == Kind.LABEL:
                        text = f"**{frame.title}:** {text}"
                    else:
                        self.add(f"**{frame.title}**", frames[: depth + 1])
        return self.add(text, frames)

    def add_byline(self, text: str, frames: tuple[Frame, ...]) -> int:
        """A reply's byline touches its text and not the reply before, so a passage gets the right writer."""
        self.gap = "\n\n"
        line = self.add(text, frames)
        self.gap = "\n" if frames else ""
        return line

    def _note_label(self, block: Block) -> str | None:
        for box in (block.box, block.box.parent):
            if box and (box.tag == "li" or box.hints & hints.NOTES):
                return self.inline.notes.get(box.element.attr("id") or "")
        return None

    def add(self, text: str, frames: tuple[Frame, ...]) -> int:
        text = printable(text)
        gap = "\n\n"
        if frames:
            frames = tuple(frame for frame in frames if frame.marker)
        if frames:
            first = rest = shared = ""
            for depth, frame in enumerate(frames):
                quote = frame.marker == Frame.QUOTE
                hanging = frame.marker if quote else _HANGING.get(frame.marker[0]) or " " * len(frame.marker)
                if frame in self.started:
                    first += hanging
                    if frame in self.previous:
                        shared += hanging
                else:
                    first += frame.marker
                    if not quote and self._continues_list(frames, depth):
                        gap = "\n"
                    self.started.add(frame)
                rest += hanging
            if gap != "\n":
                gap = f"\n{shared.rstrip()}\n"
            if "\n" in text:
                head, *others = text.split("\n")
                text = "\n".join([head, *(rest + line if line else rest.rstrip() for line in others)])
            text = first + text
        gap, self.gap = self.gap or gap, ""
        if self.out:
            self.out.append(gap)
            self.line += gap.count("\n")
        self.out.append(text)
        start = self.line
        self.line += text.count("\n")
        self.previous = frames
        return start

    def _continues_list(self, frames: tuple[Frame, ...], depth: int) -> bool:
        previous = self.previous
        if previous[:depth] != frames[:depth] or (self.out and self.out[-1].endswith("|")):
            return False
        if len(previous) > depth:
            return previous[depth].marker[-2:] == frames[depth].marker[-2:] and not frames[depth].restarts
        return bool(depth) and previous[-1].marker != Frame.QUOTE and frames[depth].marker in ("- ", "1. ")

    def markdown(self, block: Block) -> str:
        kind = block.kind
        if kind == _TEXT:
            if block.text.endswith(");") and _is_set_in_emphasis(block) and _PROTOTYPE.fullmatch(block.text):
                return code_span(block.text)
            without = b.BOLD if block.styles[0][0] == b.BOLD and _has_clashing_marks(block) else 0
            return escape_structure(printable(self.inline.markdown(block, without=without)))
        if kind == Kind.CODE:
            source = printable(block.pieces[0])
            fence = fence_for(source)
            return f"{fence}{block.pieces[1]}\n{source}\n{fence}"
        if kind == Kind.MARKDOWN:
            return block.pieces[0].strip()
        if block.box.hints & hints.SIGNATURE:
            # The links to each type would cost more than the signature itself.
            text = code_span(_PADDING.sub("", block.text))
            if block.linked >= len(block.text) and (
                address := self.inline.links.absolute(block.styles[0][1])
            ):
                return f"{'#' * block.level} [{text}]({address})".lstrip()
        elif kind == Kind.LABEL and _has_empty_category(block):
            text = code_span(block.text.removeprefix(": "))
        elif kind == Kind.LABEL and _is_declaration(block):
            text = code_span(block.text)
        else:
            without = b.BOLD | b.IMAGE | (b.ITALIC if _is_all_italic(block) else 0)
            text = self.inline.markdown(
                block, without=without, line_break=", " if block.box.tag == "dt" else " "
            )
        if not text or kind == Kind.SIGNATURE:
            return text
        if kind == Kind.HEADING:
            return f"{'#' * block.level} {text}"
        return text if text[0] == "`" or text.startswith("[`") or is_index_line(block) else f"**{text}**"

    def cell(self, cell: Element) -> str:
        if len(cell) == 1 and type(cell[0]) is Text:
            return " ".join(cell.text.split())
        layout = walk(cell)
        is_link = any(2 * block.linked > len(block.text) for block in layout.blocks)
        self.inline.links.begin(int(is_link and (self.is_index or element_before(cell) is None)))
        parts = []
        for block in layout.blocks:
            if block.kind == Kind.CODE:
                parts.append(code_span(block.text))
            elif block.kind in (_TEXT, Kind.HEADING, Kind.LABEL, Kind.SIGNATURE):
                without = b.IMAGE | (b.BOLD if cell.tag == "th" else 0)
                parts.append(self.inline.markdown(block, without=without, line_break="<br>"))
            else:
                parts.append(block.text)
        if not parts and (icon := cell.select_one("img[alt], [aria-label], [title]")):
            # A tick or a cross is often an icon alone.
            said = icon.attr("alt") or icon.attr("aria-label") or icon.attr("title") or ""
            return " ".join(said.split())[:40]
        return "<br>".join(filter(None, parts))
