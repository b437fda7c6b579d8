"""Pages as training examples: a label and a weight for each block."""

import zlib
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from forage.core.errors import ForageError
from forage.extraction.html.blocks import Layout
from forage.extraction.html.page import Page, read_page
from forage.extraction.html.selection.arrays import Floats, Ints, numbered
from forage.extraction.html.selection.choosing import MOST_SCORED_BLOCKS
from forage.extraction.html.selection.measures import Measures, measure
from training import labels
from training.folds import CACHE, domain_of, fold_of

# A block weighs its share of the page's content, which is its sway on F1, and a little for being a line.
_WORDS_A_LINE, _LEAST_CONTENT, _HEAVIEST_BLOCK, _HEAVIEST_PAGE = 2, 150, 0.15, 3
_PIECE, _GUESSED, _MANUAL = 0.08, 0.4, 0.5
_LIGHT = 0.025
_LONG_LINE = 8
# One page in this many is shown a second time, bare.
_BARE = 4
_LANDMARKS = frozenset({"main", "article", "section", "nav", "aside", "header", "footer"})


@dataclass
class Example:
    """`label` is the share of each block that is content.

    `rows` are a sample of the blocks, drawn in proportion to `weight`; `row_weight` makes up for the rest.
    `bare` are the measures of the page stripped of all that names its parts.
    """

    id: str
    domain: str
    fold: int
    measures: Measures
    label: Floats
    weight: Floats
    rows: Ints
    row_weight: Floats
    bare: Measures | None = None


def make_example(page: dict[str, Any], scorer: ModuleType) -> Example | None:
    """None for a page that teaches nothing: refused, empty, or with a reference that is not on it."""
    try:
        read = read_page(
            page["body"], page["url"], scorer.UTF8_HTML if "main_content" in page else "text/html"
        )
    except ForageError:
        return None
    if not 1 < len(read.chrome) <= MOST_SCORED_BLOCKS:
        return None
    label, weight = _judged(page, read.layout, scorer)
    weight /= max(1, weight.sum() / _HEAVIEST_PAGE)
    chance = np.minimum(weight / _LIGHT, 1)
    rows = np.flatnonzero(np.random.default_rng(zlib.crc32(page["id"].encode())).random(len(chance)) < chance)
    if not len(rows):
        return None
    sample = (rows, weight[rows] / chance[rows])
    example = Example(page["id"], domain_of(page), fold_of(page), measure(read), label, weight, *sample)
    if "manual" not in page and zlib.crc32(page["body"]) % _BARE == 0:
        example.bare = measure(_stripped(read))
    return example


def _stripped(page: Page) -> Page:
    """Plain markup must not pass for a sign of a manual, in which everything is content."""
    boxes = {box: copy(box) for box in page.layout.boxes}
    for box in boxes.values():
        box.names, box.hints, box.parent = "", 0, boxes.get(box.parent)
        box.tag = "div" if box.tag in _LANDMARKS else box.tag
    blocks = [replace(block, box=boxes[block.box], names="") for block in page.layout.blocks]
    return replace(
        page,
        layout=replace(page.layout, blocks=blocks, boxes=list(boxes.values())),
        chrome=[False] * len(blocks),
        metadata=replace(page.metadata, description="", date="", kinds=""),
        url="",
    )


def _judged(page: dict[str, Any], layout: Layout, scorer: ModuleType) -> tuple[Floats, Floats]:
    blocks = [scorer.words(block.text) for block in layout.blocks]
    lengths = np.array([len(block) for block in blocks], np.float64)

    def lines(text: str | None) -> list[list[str]]:
        return [words for line in (text or "").splitlines() if (words := scorer.words(line))]

    def sway(content: float) -> Floats:
        return np.minimum((lengths + _WORDS_A_LINE) / max(content, _LEAST_CONTENT), _HEAVIEST_BLOCK)

    if "manual" in page:
        label = labels.by_markup(layout, page["manual"])
        return label, _MANUAL * sway(lengths @ label) * label.any()
    if "main_content" not in page:
        guess = labels.by_overlap(blocks, lines(_peer_text(page["body"])))
        stay, go = ([scorer.words(piece) for piece in page[kind]] for kind in ("with", "without"))
        label, marked, trusted = labels.by_pieces(blocks, stay, go, guess)
        return label, _GUESSED * sway(lengths @ label) * trusted + _PIECE * marked
    reference = lines(page["main_content"])
    label, wanted = labels.by_overlap(blocks, reference), sum(map(len, reference))
    if not wanted or lengths @ label < 0.4 * wanted:
        return label, np.zeros(len(blocks))
    # A rule drops the second copy of a passage, so the model need not guess which copy the reference meant.
    same = numbered([block.text for block in layout.blocks])
    is_spare = (np.bincount(same, label)[same] > 0.5) & (label == 0) & (lengths >= _LONG_LINE)
    return label, sway((wanted + lengths @ label) / 2) * ~is_spare


def _peer_text(body: bytes) -> str:
    """What trafilatura takes for the content."""
    path = Path(CACHE, "trafilatura", f"{zlib.crc32(body):08x}-{len(body)}.txt")
    with suppress(FileNotFoundError):
        return path.read_text(encoding="utf-8")
    import trafilatura

    text = trafilatura.extract(body, include_comments=False) or ""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return text
