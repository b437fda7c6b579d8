"""Running liteparse, and saying what it could not read."""

from __future__ import annotations

import html
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Literal

# The binding itself: the public wrapper copies every piece of text again, which takes a third of the time.
from liteparse._liteparse import LiteParse  # type: ignore[import-not-found]

from forage.core.documents import Document
from forage.core.errors import ForageError
from forage.core.text import counted, one_line, printable
from forage.extraction.pdf import Span
from forage.extraction.pdf.pages import is_right_to_left, page_texts

if TYPE_CHECKING:
    from liteparse.types import ParsedPage, ParseResult

# PDFium is not thread-safe.
_PARSER = threading.Lock()


def parse(data: bytes, spans: Sequence[Span], max_pages: int) -> Document:
    wanted = list(islice(_numbers(spans, 1 << 31), max_pages))
    result = _run(data, wanted, "layout")
    total = result.total_pages
    if wanted[0] > total:
        raise ForageError(
            "bad_request",
            f"The PDF has {counted(total, 'page')}, so there is no page {wanted[0]}.",
            hint=f'Use pages within "1-{total}".',
        )
    pages = result.pages
    blank = [page.page_num for page in pages if not page.text.strip()]
    readable = [page for page in pages if page.page_num not in blank]
    broken = [error.page_num for error in result.page_errors]
    if not readable:
        raise _without_text(blank, total) if blank else _damaged(data)

    texts, flattened = page_texts(readable, lambda numbers: _run(data, numbers, "words").pages)
    if others := [page.page_num for page in readable if page.page_num not in texts]:
        texts |= {page.page_num: _own_markdown(page) for page in _run(data, others, "markdown").pages}
    # Only our own page markers may begin a line.
    texts = {number: f"\n{text}".replace("\n<!-- page", "\n <!-- page")[1:] for number, text in texts.items()}
    markdown = "\n\n".join(
        f"<!-- page {number} -->\n\n{texts.get(number, '')}".rstrip() for number in wanted if number <= total
    )
    notes = []
    shown = [number for number in wanted if number <= total]
    if len(shown) < total:
        notes.append(f"This is {_named(shown)} of {total}.")
        if following := list(islice((n for n in _numbers(spans, total) if n > shown[-1]), max_pages)):
            notes[-1] += f' For more, fetch again with pages "{_ranges(following)}".'
    if blank:
        notes.append(f"No text on {_named(blank)}: blank, or scanned images, which forage does not read.")
    if flattened:
        notes.append(
            f"On {_named(flattened)}, raised digits may have run into the line: 2^31 would read 231."
        )
    if backwards := [number for number in shown if is_right_to_left(texts.get(number, ""))]:
        notes.append(f"Right-to-left text on {_named(backwards)} may have its letters or words out of order.")
    if broken:
        notes.append(f"The file is damaged at {_named(broken)}.")
    xmp = (result.doc_meta.xmp if result.doc_meta else None) or ""
    heading = re.search(r"^# +(.+)", texts.get(1, ""), re.MULTILINE)
    return Document(
        markdown + "\n",
        title=_title(xmp) or (one_line(heading[1], 200) if heading else ""),
        notes=tuple(notes),
    )


def _run(data: bytes, numbers: Sequence[int], output: Literal["layout", "words", "markdown"]) -> ParseResult:
    parser = LiteParse(
        ocr_enabled=False,
        output_format="markdown" if output == "markdown" else "json",
        quiet=True,
        image_mode="off",
        target_pages=_ranges(numbers),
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
        raise _damaged(data) from None
    return result


def _own_markdown(page: ParsedPage) -> str:
    """liteparse's Markdown, unless it has left text out."""
    markdown, plain = printable(page.markdown).strip(), printable(page.text).strip()
    kept, letters = (sum(map(str.isalnum, text)) for text in (markdown, plain))
    return markdown if kept >= 0.9 * letters else plain


def _damaged(data: bytes) -> ForageError:
    if b"%%EOF" not in data[-1024:]:
        return ForageError(
            "bad_reply",
            f"The PDF is truncated: it stops after {len(data):,} bytes, before its end marker.",
            hint="Download it again, or look for another copy.",
        )
    return ForageError("bad_reply", "The PDF is damaged and cannot be parsed.", hint="Look for another copy.")


def _without_text(blank: Sequence[int], total: int) -> ForageError:
    where = "" if len(blank) == total else f" on {_named(blank)} of {total}"
    return ForageError(
        "unsupported",
        f"The PDF has no text layer{where}: it is scanned or blank, and forage does no OCR.",
        hint="Add one with `ocrmypdf in.pdf out.pdf` and read that, or look for a text version.",
    )


def _numbers(spans: Iterable[Span], total: int) -> Iterator[int]:
    """The pages of sorted, possibly overlapping spans, each once."""
    done = 0
    for first, last in spans:
        end = min(last or total, total)
        yield from range(max(first, done + 1), end + 1)
        done = max(done, end)


def _ranges(numbers: Iterable[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _named(numbers: Sequence[int]) -> str:
    return f"page{'s' * (len(numbers) > 1)} {_ranges(numbers)}"


def _title(xmp: str) -> str:
    found = re.search(r"<dc:title>\s*<rdf:Alt>\s*<rdf:li[^>]*>([^<]+)", xmp)
    title = one_line(html.unescape(found[1]), 200) if found else ""
    # Word processors fill the field with the file's name.
    return "" if re.search(r"^untitled|^Microsoft \w+ - |\.\w{3,4}$", title, re.IGNORECASE) else title
