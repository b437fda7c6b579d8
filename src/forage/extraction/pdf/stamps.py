"""Scanned pages that have a little text all the same: what a scanner or an archive stamped on them."""

from __future__ import annotations

import ctypes
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from forage.extraction.pdf.pdfium import opened

if TYPE_CHECKING:
    from liteparse.types import ParsedPage

_MOST_WORDS = 60
_IMAGE, _FORM = 3, 5


def stamped_scans(data: bytes, pages: Sequence[ParsedPage]) -> list[ParsedPage]:
    """The caller holds the parser's lock."""
    short = [page for page in pages if len(page.text.split()) <= _MOST_WORDS]
    shapes = [re.sub(r"[\d\s]+", " ", page.text).strip() for page in short]
    repeats = Counter(shapes)
    # A slide can lie on a picture too, but its words are its own and in the middle.
    stamped = [
        page for page, shape in zip(short, shapes, strict=True) if repeats[shape] > 1 or _is_marginal(page)
    ]
    if not stamped:
        return []
    with opened(data) as file:
        return [
            page
            for page in stamped
            if file and _pictured(*file, page.page_num) > page.width * page.height / 2
        ]


def _is_marginal(page: ParsedPage) -> bool:
    return all(
        not 0.1 * page.height < item.y + item.height / 2 < 0.9 * page.height or 2 < item.rotation % 360 < 358
        for item in page.text_items
    )


def _pictured(pdfium: ctypes.CDLL, document: int, number: int) -> float:
    """The area of a page's images. Stamping wraps them in a form, where liteparse does not look."""

    def area(item: int) -> float:
        if (kind := pdfium.FPDFPageObj_GetType(item)) not in (_IMAGE, _FORM):
            return 0
        pdfium.FPDFPageObj_GetMatrix(item, matrix := (ctypes.c_float * 6)())
        scale: float = abs(matrix[0] * matrix[3] - matrix[1] * matrix[2])
        if kind == _IMAGE:
            return scale
        count = pdfium.FPDFFormObj_CountObjects(item)
        return scale * sum(area(pdfium.FPDFFormObj_GetObject(item, at)) for at in range(count))

    if not (page := pdfium.FPDF_LoadPage(document, number - 1)):
        return 0
    try:
        return sum(
            area(pdfium.FPDFPage_GetObject(page, at)) for at in range(pdfium.FPDFPage_CountObjects(page))
        )
    finally:
        pdfium.FPDF_ClosePage(page)
