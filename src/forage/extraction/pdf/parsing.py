"""Running liteparse."""

from __future__ import annotations

import html
import re
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from forage.core.errors import ForageError
from forage.core.text import counted, one_line, printable
from forage.extraction.pdf import damaged
from forage.extraction.pdf.assembling import Pages, ranges
from forage.extraction.pdf.bookmarks import Bookmark, read_bookmarks
from forage.extraction.pdf.pages import is_right_to_left, page_texts
from forage.extraction.pdf.stamps import stamped_scans

try:
    # The binding itself: the public wrapper copies all the text again, which takes a third of the time.
    from liteparse._liteparse import LiteParse  # type: ignore[import-not-found]
except ModuleNotFoundError:
    raise ForageError(
        "missing_tool",
        "PDFs cannot be read here: the parser, liteparse, has no wheel for this machine.",
        "Look for an HTML copy. The user can run forage on a Linux with glibc, such as Debian.",
    ) from None

if TYPE_CHECKING:
    from liteparse.types import ParsedPage, ParseResult

# PDFium is not thread-safe.
_PARSER = threading.Lock()


def parse(data: bytes, wanted: Sequence[int]) -> Pages:
    result = _run(data, wanted, "layout")
    total = result.total_pages
    if wanted[0] > total:
        raise ForageError(
            "bad_request",
            f"The PDF has {counted(total, 'page')}, so there is no page {wanted[0]}.",
            hint=f'Use pages within "1-{total}".',
        )
    parsed = result.pages
    pages = Pages(total, _title((result.doc_meta.xmp if result.doc_meta else None) or ""))
    scans = [page for page in parsed if not page.text.strip()]
    pages.broken = [error.page_num for error in result.page_errors]
    if readable := [page for page in parsed if page.text.strip()]:
        texts, pages.flattened = page_texts(readable, lambda numbers: _run(data, numbers, "words").pages)
        if others := [page.page_num for page in readable if page.page_num not in texts]:
            texts |= {page.page_num: _own_markdown(page) for page in _run(data, others, "markdown").pages}
        pages.texts = texts
        pages.backwards = [number for number, text in texts.items() if is_right_to_left(text)]
        with _PARSER:
            scans += stamped_scans(data, readable)
    pages.textless = {page.page_num: max(page.width, page.height) for page in scans}
    return pages


def bookmarks(data: bytes) -> tuple[list[Bookmark], dict[str, int]]:
    with _PARSER:
        return read_bookmarks(data)


def pictures(data: bytes, numbers: Sequence[int], dpi: float) -> dict[int, bytes]:
    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        image_mode="off",
        target_pages=ranges(numbers),
        extract_screenshots=True,
        continue_on_page_error=True,
        dpi=dpi,
    )
    try:
        with _PARSER:
            shots = parser.parse_bytes(data).screenshots
    except (RuntimeError, ValueError):
        raise damaged(data) from None
    return {shot.page_num: bytes(shot.image_bytes) for shot in shots if not shot.is_solid_fill}


def _run(data: bytes, numbers: Sequence[int], output: Literal["layout", "words", "markdown"]) -> ParseResult:
    parser = LiteParse(
        ocr_enabled=False,
        output_format="markdown" if output == "markdown" else "json",
        quiet=True,
        image_mode="off",
        target_pages=ranges(numbers),
        max_pages=len(numbers),
        continue_on_page_error=True,
        extract_document_metadata=True,
        extract_text_metadata=True,
        emit_word_boxes=output == "words",
        extract_blocks=output == "layout",
        extract_annotations=True,
        extract_links=output == "markdown",
    )
    try:
        with _PARSER:
            result: ParseResult = parser.parse_bytes(data)
    except (RuntimeError, ValueError) as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise ForageError(
                "unsupported",
                "The PDF is encrypted and needs a password.",
                hint="Save an open copy with `qpdf --decrypt --password=... in.pdf out.pdf` and read that.",
            ) from None
        raise damaged(data) from None
    return result


def _own_markdown(page: ParsedPage) -> str:
    """liteparse's Markdown, unless it has left text out."""
    markdown, plain = printable(page.markdown).strip(), printable(page.text).strip()
    kept, letters = (sum(map(str.isalnum, text)) for text in (markdown, plain))
    return markdown if kept >= 0.9 * letters else plain


def _title(xmp: str) -> str:
    found = re.search(r"<dc:title>\s*<rdf:Alt>\s*<rdf:li[^>]*>([^<]+)", xmp)
    title = one_line(html.unescape(found[1]), 200) if found else ""
    # Word processors fill the field with the file's name.
    return "" if re.search(r"^untitled|^Microsoft \w+ - |\.\w{3,4}$", title, re.IGNORECASE) else title
