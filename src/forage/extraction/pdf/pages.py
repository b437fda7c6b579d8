"""Pages as Markdown, laid out from the places of their text.

liteparse's own Markdown runs code into paragraphs and can interleave columns, so it serves only for
what this does not handle: pages set sideways or from right to left.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import quote

from forage.core.patterns import regex
from forage.core.text import printable
from forage.extraction.pdf.blocks import Block, Column, continue_code, is_finished
from forage.extraction.pdf.columns import regions
from forage.extraction.pdf.lines import UNSPACED, Joiner, Line, Piece, Type, body_type, median, rows
from forage.extraction.pdf.spaces import restore_spaces
from forage.extraction.pdf.tables import is_caption, with_tables

if TYPE_CHECKING:
    from liteparse.types import ParsedPage

    from forage.extraction.pdf.spaces import WordParser

_BOLD = regex(r"bold|black|heavy|demi|medi(?!um)|[.-]BI?$|-Bd|CMBX|CMB\d|SFBX|CMSSBX", re.IGNORECASE)
_MONO = regex(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|NimbusMon|(?<!uni)code|(?:CM|SF|tx|t1x)(?:S?L|I)?TT",
    re.IGNORECASE,
)
# Chinese or Japanese outside a comment or string is prose, however wide its letters are.
_WIDE_PROSE = f"[^#/%;\"']*[{UNSPACED}]"
_RIGHT_TO_LEFT = regex("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SYMBOL_BULLET = regex(r"^[\x80-\x9f] ")
_LINE_NUMBER = regex(r"\d{1,4} [ -~]+$")
_SPREAD_OUT = f"(?:[{UNSPACED}] ){{2,}}[{UNSPACED}]"
_PAGE_NUMBER = regex(r"(?:page )?[- ]*#[- ]*(?:(?:of|/) ?#)?|[ivx]{1,5}", re.IGNORECASE)
_LOOKS_LIKE_MARKUP = regex(r"#{1,6}(?: |$)|```|~~~|<!--|>")
_DIGITS = regex(r"\d-?\d")
_MAX_LINKS = 100
# Past this a page is a map or a chart, and laying it out would take long.
_MAX_PIECES = 20_000


@cache
def _face(font: str) -> tuple[bool, bool]:
    name = font.rpartition("+")[2]
    return bool(_BOLD.search(name)), bool(_MONO.search(name))


def page_texts(pages: Sequence[ParsedPage], parse_words: WordParser) -> tuple[dict[int, str], list[int]]:
    """The Markdown of each page that can be laid out here, and the pages that may have lost an exponent."""
    heights = cache(lambda: _usual_heights(pages))
    read = {page.page_num: _pieces(page, heights) for page in pages}
    plain = [page for page in pages if _is_plain(*read[page.page_num])]
    pieces = {page.page_num: read[page.page_num][0] for page in plain}
    everything = [piece for some in pieces.values() for piece in some]
    _mark_code(everything)
    restore_spaces(pieces, parse_words)
    body, joiner = body_type(everything), Joiner(everything)
    flattened = _with_raised_digits(pieces, body)
    margins = _take_running_lines(plain, pieces, body.size)

    blocks: dict[int, list[Block]] = {}
    last: list[Block] = []
    for page in plain:
        number = page.page_num
        tables = [block for block in page.blocks or () if block.kind == "table"]
        columns = regions(with_tables(pieces[number], tables, body.size, joiner), body.size)
        head = [line.text for line in margins[number] if line.top < page.height / 2]
        foot = [" ".join(read[number][1]), *(line.text for line in margins[number] if line.text not in head)]
        flow = _flow((Column(lines, body, joiner).blocks() for lines in columns), joiner)
        for above, below in pairwise([*(last if number - 1 in blocks else ()), *flow]):
            continue_code(above, below)
        last = flow[-1:]
        blocks[number] = [
            *(Block("paragraph", text, body.size) for text in head),
            *flow,
            *(Block("paragraph", text, body.size) for text in foot if text),
        ]
    levels = _heading_levels(blocks)
    texts = {number: _markdown(some, levels) for number, some in blocks.items()}
    linked = {page.page_num: texts[page.page_num] + _links(page, texts[page.page_num]) for page in plain}
    return linked, flattened


def _with_raised_digits(pieces: dict[int, list[Piece]], body: Type) -> list[int]:
    """The parser runs raised digits into their line, and all that is left of them is a taller box."""
    prose = {
        number: [piece for piece in some if piece.size == body.size and piece.font == body.font]
        for number, some in pieces.items()
    }
    heights = [piece.bottom - piece.top for some in prose.values() for piece in some[:50]]
    tall = 1.12 * median(heights) if heights else 0.0
    return [
        number
        for number, some in prose.items()
        if any(piece.bottom - piece.top > tall and _DIGITS.search(piece.text) for piece in some)
    ]


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def _usual_heights(pages: Sequence[ParsedPage]) -> dict[tuple[str, float], float]:
    """Of a piece that opens with a letter, by its font and size."""
    heights: defaultdict[tuple[str, float], list[float]] = defaultdict(list)
    for item in (item for page in pages for item in page.text_items if item.text[:1].isalpha()):
        heights[item.font_name or "", item.font_height or 0].append(item.height)
    return {face: median(some) for face, some in heights.items() if len(some) > 2}


def _pieces(
    page: ParsedPage, heights: Callable[[], dict[tuple[str, float], float]]
) -> tuple[list[Piece], list[str]]:
    """The upright pieces, and the text of the others."""
    upright, turned = [], []
    for item in page.text_items:
        text, font = item.text.strip(), item.font_name or ""
        if not text.isprintable():
            text = " ".join(printable(_SYMBOL_BULLET.sub("• ", text)).split())
        if not text.isascii() and max(text, default="") >= "\u3000":
            text = re.sub(_SPREAD_OUT, lambda run: run[0].replace(" ", ""), text)
        if not text:
            continue
        left, top, width, height = item.x, item.y, item.width, item.height
        if 2 < item.rotation % 360 < 358 or not (
            abs(left) + abs(top) < 4e4 and 0 <= width < 2e4 and 0 <= height < 2e4
        ):
            turned.append(text)
            continue
        # A piece has the size and face of its first letter, which may be a footnote's number or a bullet.
        size = item.font_height or 0
        # In some fonts every box is that tall.
        is_raised = (
            size < height / 1.35 and text[0].isdigit() and height > 1.1 * heights().get((font, size), 0)
        )
        if not height / 3 < size < height * 5 or is_raised:
            size = height
        size = max(1.0, round(size, 1))
        if height > 1.7 * size:
            top, height = top + height / 2 - 0.6 * size, 1.2 * size
        bold = _face(font)[0] or item.font_weight in (700, 800, 900)
        upright.append(Piece(text, left, left + width, top, top + height, size, font, bold))
    return upright, turned


def _is_plain(upright: Sequence[Piece], turned: Sequence[str]) -> bool:
    letters = sum(len(piece.text) for piece in upright)
    backwards = sum(len(_RIGHT_TO_LEFT.findall(piece.text)) for piece in upright if not piece.text.isascii())
    return (
        0 < len(upright) <= _MAX_PIECES and sum(map(len, turned)) < letters / 2 and backwards < letters / 10
    )


def _mark_code(pieces: Sequence[Piece]) -> None:
    """Code is text whose letters are all equally wide, since a font's name may say nothing."""
    by_font: defaultdict[str, list[Piece]] = defaultdict(list)
    for piece in pieces:
        by_font[piece.font].append(piece)
    for font, some in by_font.items():
        samples = [p for p in some[:300] if len(p.text) > 3 and p.text.isascii() and p.text.upper() != p.text]
        pitches = [_pitch(piece) for piece in samples]
        usual = median(pitches) if pitches else 0.0
        even = sum(abs(pitch - usual) < 0.004 for pitch in pitches) >= 0.7 * len(pitches)
        measured = even and usual > 0.49 and len({piece.text for piece in samples}) >= 4
        if measured or _face(font)[1]:
            # A piece has the font of its first letter, and prose is narrower than code.
            least = 0.95 * usual if measured else 0.495
            for piece in some:
                piece.mono = _pitch(piece) >= least and (
                    piece.text.isascii() or not re.match(_WIDE_PROSE, piece.text)
                )
    if code := [piece for piece in pieces if piece.mono and len(piece.text) > 3]:
        size = median(piece.size for piece in code)
        width = median(_pitch(piece) * piece.size for piece in code)
        # A listing's small line number lends its face to the code beside it.
        for piece in pieces:
            if piece.size < 0.92 * size and _LINE_NUMBER.match(piece.text) and not piece.text[-1].isdigit():
                piece.mono |= 0.9 < _pitch(piece) * piece.size / width < 1.1


def _pitch(piece: Piece) -> float:
    return (piece.right - piece.left) / len(piece.text) / piece.size


def _take_running_lines(
    pages: Sequence[ParsedPage], pieces: dict[int, list[Piece]], body: float
) -> dict[int, list[Line]]:
    """Remove page numbers, headers and footers. Returns the first appearance of each header and footer."""
    found: list[tuple[int, Line, tuple[str, int]]] = []
    for page in pages:
        height = page.height
        some = [piece for piece in pieces[page.page_num] if not 0.2 * height < piece.top < 0.78 * height]
        head = rows(piece for piece in some if piece.top < 0.16 * height)
        foot = rows(piece for piece in some if piece.bottom > 0.84 * height)
        for row in head[:1] + foot[-1:]:
            line = Line(row)
            reach = 0.8 * line.size
            crowded = any(
                piece.top < line.bottom + reach and piece.bottom > line.top - reach and piece not in row
                for piece in some
            )
            if not crowded and line.size <= 1.1 * body:
                shape = " ".join(sorted(re.sub(r"\d+", "#", cell.text) for cell in line.cells))
                found.append((page.page_num, line, (shape, round(line.top / 4))))
    counts = Counter(key for _, _, key in found)
    seen: set[str] = set()
    kept: dict[int, list[Line]] = {page.page_num: [] for page in pages}
    for number, line, key in found:
        bare_number = _PAGE_NUMBER.fullmatch(key[0]) and len(pieces[number]) > len(line.pieces)
        if counts[key] > 2 or (bare_number and (counts[key] > 1 or line.text == str(number))):
            pieces[number] = [piece for piece in pieces[number] if piece not in line.pieces]
            if not bare_number and key[0] not in seen:
                kept[number].append(line)
            seen.add(key[0])
    return kept


def _flow(columns: Iterable[Iterable[Block]], joiner: Joiner) -> list[Block]:
    """The columns in turn, with a sentence that a column's end or a float cut in two joined again."""
    blocks: list[Block] = []
    for column in columns:
        opening = True
        for block in column:
            floating = block.kind == "table" or is_caption(block.text)
            resumes = block.kind == "paragraph" and block.text[0].islower()
            after_float = bool(blocks) and (blocks[-1].kind == "table" or is_caption(blocks[-1].text))
            if resumes and (opening or after_float) and (cut := _interrupted(blocks, block.size)):
                cut.text = joiner.join((cut.text, block.text))
            else:
                blocks.append(block)
            opening = opening and floating
    return blocks


def _interrupted(blocks: Sequence[Block], size: float) -> Block | None:
    for block in reversed(blocks[-8:]):
        if block.kind == "table" or block.size < size - 0.4 or is_caption(block.text):
            continue
        return block if block.kind in ("paragraph", "item") and not is_finished(block.text) else None
    return None


def _heading_levels(blocks: dict[int, list[Block]]) -> dict[float, int]:
    """Larger type is a higher level. A size used once, unless it is the largest, shares the next level."""
    counts = Counter(block.size for some in blocks.values() for block in some if block.kind == "heading")
    # Level 1 is for a title, which stands alone.
    levels, level = {}, 1 if counts and counts[max(counts)] == 1 else 2
    for size in sorted(counts, reverse=True):
        levels[size] = min(level, 4)
        level += level == 1 or counts[size] > 1
    return levels


def _markdown(blocks: Sequence[Block], levels: dict[float, int]) -> str:
    out: list[str] = []
    for index, block in enumerate(blocks):
        text = block.text
        if block.kind == "heading":
            text = f"{'#' * levels[block.size]} {text}"
        elif block.kind == "code":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            text = f"{fence}\n{text}\n{fence}"
        elif block.kind == "item":
            text = f"- {text}"
        elif block.kind == "paragraph" and _LOOKS_LIKE_MARKUP.match(text):
            text = "\\" + text
        same_list = block.kind == "item" == blocks[index - 1].kind
        out += ["\n" if same_list else "\n\n", text]
    return "".join(out[1:])


def _links(page: ParsedPage, text: str) -> str:
    """The addresses behind the page's links, unless they can be read from its text."""
    addresses = [note.uri for note in page.annotations or () if note.uri]
    visible = "".join(text.split()) if addresses else ""
    hidden = {
        quote(address, safe="%/:?#[]@!$&'()*+,;=~", errors="replace"): None
        for address in addresses
        if address.startswith(("http://", "https://"))
        and re.sub(r"^https?://(?:www\.|(?:dx\.)?doi\.org/)?", "", address).rstrip("/") not in visible
    }
    return "\n\nLinks: " + " ".join(list(hidden)[:_MAX_LINKS]) if hidden else ""
