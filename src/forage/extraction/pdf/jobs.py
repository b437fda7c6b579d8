"""The steps of reading a PDF. Each can run in a child process, and only there loads the parser."""

import time
from collections.abc import Sequence
from itertools import islice

from forage.extraction.pdf import Span
from forage.extraction.pdf.assembling import Pages, numbers_in

# Pages that are laid out together: enough to learn the body's type and the running headers, and few
# enough to keep the parser's memory small.
BATCH = 100


def first_batch(data: bytes, spans: Sequence[Span], max_pages: int) -> Pages:
    """With the number of pages, the bookmarks and the named destinations."""
    from forage.extraction.pdf import parsing

    pages = parsing.parse(data, list(islice(numbers_in(spans, 1 << 31), min(max_pages, BATCH))))
    pages.bookmarks, pages.destinations = parsing.bookmarks(data)
    return pages


def later_batches(spans: Sequence[Span], max_pages: int, total: int) -> list[list[int]]:
    rest = list(islice(numbers_in(spans, total), BATCH, max_pages))
    return [rest[at : at + BATCH] for at in range(0, len(rest), BATCH)]


def read_batches(data: bytes, batches: Sequence[Sequence[int]], until: float) -> Pages:
    """As many as can be expected to end before the time `until`."""
    from forage.extraction.pdf import parsing

    pages, took = Pages(), 0.0
    for batch in batches:
        if (started := time.time()) + 1.5 * took > until:
            break
        pages.take(parsing.parse(data, batch))
        took = time.time() - started
    return pages


def pictures(data: bytes, sides: dict[int, float], pixels: int) -> dict[int, bytes]:
    """As PNG files of at most `pixels` a side. Pages of one colour are left out."""
    from forage.extraction.pdf import parsing

    return parsing.pictures(data, list(sides), min(300.0, pixels * 72 / max(1.0, *sides.values())))
