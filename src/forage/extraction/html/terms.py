"""The terms in a block, as the rules for names take them."""

from itertools import groupby

from forage.extraction.html import blocks as b
from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Kind
from forage.markdown.names import Term, clean


def is_signature(block: Block) -> bool:
    return block.kind == Kind.SIGNATURE or bool(block.box.hints & hints.SIGNATURE)


def terms_in(block: Block) -> list[Term]:
    """One for each line. Its lead is its first word in bold, or else the code that it opens with."""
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
