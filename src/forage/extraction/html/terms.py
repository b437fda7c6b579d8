"""The terms in a block, as the rules for names take them."""

from itertools import groupby

from forage.extraction.html import blocks as b
from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Kind
from forage.markdown.names import Term, clean


def is_signature(block: Block) -> bool:
    return block.kind == Kind.SIGNATURE or bool(block.box.hints & hints.SIGNATURE)


def is_index_line(block: Block) -> bool:
    """A term that only says where to read on: a link, or a keyword, a comma and links."""
    return block.box.tag == "dt" and block.linked > 0 and _keyword(block) is not None


def _keyword(block: Block) -> str | None:
    if is_signature(block) or not block.styles:
        return None
    first = next((at for at, style in enumerate(block.styles) if style[1]), 0)
    before = "".join(block.pieces[:first]).strip()
    if block.styles[first][1][:1] in ("", "#") or block.styles[first][0] & b.CODE:
        return None
    if before.endswith(","):
        return before[:-1]
    return None if before or 10 * block.linked < 8 * len(block.text) else block.text


def terms_in(block: Block) -> list[Term]:
    """One for each line. Its lead is its first word in bold, or else the code that it opens with."""
    if is_index_line(block):
        return [Term(clean(_keyword(block) or ""))]
    if is_signature(block) or len(block.pieces) < 2 or not block.styles:
        return [Term(clean(block.text), "", is_signature(block))]
    terms = []
    pairs = zip(block.pieces, block.styles, strict=True)
    for is_break, group in groupby(pairs, lambda pair: pair[1][0] & b.BREAK):
        run = list(group)
        if not is_break and (text := clean("".join([piece for piece, _ in run]))):
            lead = next((piece for piece, style in run if style[0] & b.BOLD and piece.strip()), "")
            terms.append(Term(text, clean(lead or (run[0][0] if run[0][1][0] & b.CODE else ""))))
    return terms
