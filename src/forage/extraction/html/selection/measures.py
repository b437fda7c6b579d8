"""What can be measured on a page's blocks without a model, as arrays with one column per block.

The forests know each measure by its row, so a change of order or meaning needs a new model.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forage.extraction.html.blocks import Kind
from forage.extraction.html.page import Page
from forage.extraction.html.selection.arrays import Floats, Ints, covering, shifted
from forage.extraction.html.selection.containers import ARTICLE, MAIN, POST, Containers
from forage.extraction.html.selection.text_measures import TextMeasures

_PAGE_KINDS = (
    "og:article",
    "product",
    "itemlist|collection",
    "article|posting",
    "forum|qapage",
    "service|faq",
)
_ADDRESS_KINDS = (
    "/(?:products?|p|dp|item)/",
    "/(?:collections?|c|categor|shop|browse)",
    "blog|news|article|20\\d\\d/",
    "docs?\\b|reference|manual|wiki|guide|api\\b",
    "forum|thread|topic|/t/|question|discuss|communit",
)
_CURRENCY = re.compile("[$€£¥₽]")


@dataclass
class Measures:
    """Groups and `around` are those of `Containers`.

    `twins` is equal for blocks set in the same markup, and `section` for those under one heading.
    """

    rows: NDArray[np.float32]
    size: Floats
    texts: list[str]
    inline_names: list[str]
    box_names: list[str]
    box_start: Ints
    box_end: Ints
    box_group: Ints
    group_start: Ints
    group_end: Ints
    around: Ints
    twins: Ints
    section: Ints

    def inherited(self, per_box: Floats) -> Floats:
        """For each block, the sum over every box that holds it."""
        return covering(self.box_start, self.box_end, per_box, len(self.size))


def measure(page: Page) -> Measures:
    text = TextMeasures(page)
    boxes = Containers(page.layout.boxes, text)
    twins = boxes.twins()
    section = np.maximum.accumulate(np.where(text.heading > 0, text.position, 0))
    whole_page = np.array(_whole_page(page, text, boxes), np.float64)
    columns: list[ArrayLike] = [
        text.outline,
        np.array(text.rows),
        _place(text),
        [boxes.depth()],
        _twins(text, twins),
        [text.position - section, text.level[section], np.bincount(section, text.prose)[section]],
        *boxes.rows(),
        *(_window(text, reach) for reach in (3, 12)),
        shifted(text.outline, -1),
        shifted(text.outline, 1),
        np.broadcast_to(whole_page[:, None], (len(whole_page), text.count)),
    ]
    return Measures(
        rows=np.concatenate(columns, dtype=np.float32),
        size=text.size,
        texts=text.texts,
        inline_names=[block.names for block in page.layout.blocks],
        box_names=boxes.names,
        box_start=boxes.start,
        box_end=boxes.end,
        box_group=boxes.group,
        group_start=boxes.group_start,
        group_end=boxes.group_end,
        around=boxes.around,
        twins=twins,
        section=section,
    )


def _place(text: TextMeasures) -> list[Floats | Ints]:
    """How far each block is from the page's start, its title and its end: in blocks, text and prose."""
    before, total, position = text.sums[[0, 2], :-1], text.total[[0, 2]], text.position
    since_title = before - before[:, max(text.title, 0), None]
    return [
        np.minimum(position - text.title, 500) * (text.title >= 0),
        *(before / total),
        *(since_title / total),
        *(since_title[0], position / text.count, text.count - position),
    ]


def _twins(text: TextMeasures, twins: Ints) -> list[Floats]:
    count, size = np.bincount(twins)[twins].astype(np.float64), np.bincount(twins, text.size)[twins]
    return [count, size / text.total[0], size / count, np.bincount(twins, text.linked)[twins] / size]


def _window(text: TextMeasures, reach: int) -> list[Floats]:
    first, last = np.maximum(text.position - reach, 0), np.minimum(text.position + reach + 1, text.count)
    size, linked, prose = text.sums[:3, last] - text.sums[:3, first]
    return [size, linked / size, prose / size]


def _whole_page(page: Page, text: TextMeasures, boxes: Containers) -> list[float]:
    size, linked, prose = text.total[:3, 0]
    address = page.url.lower().partition("://")[2]
    prices = sum(len(block) < 40 and _CURRENCY.search(block) is not None for block in text.texts)
    return [
        *(size, linked / size, prose, prose / size, text.count),
        (text.level == 1).sum(),
        text.figures.sum() / text.count,
        (text.kind == Kind.CODE).sum(),
        boxes.marked[ARTICLE].sum(),
        *((text.size * (boxes.regions[region] > 0)).sum() / size for region in (MAIN, ARTICLE)),
        boxes.marked[POST].sum(),
        prices / text.count,
        *(bool(re.search(pattern, page.metadata.kinds)) for pattern in _PAGE_KINDS),
        *(bool(re.search(pattern, address)) for pattern in _ADDRESS_KINDS),
    ]
