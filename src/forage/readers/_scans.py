"""The pages of a PDF that have no text: read by Tesseract, or else shown as images."""

import asyncio
import time
from collections.abc import Awaitable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from forage.core import Context, ForageError, Image, Setting, one_line, printable
from forage.core.programs import TESSERACT

if TYPE_CHECKING:
    from forage.extraction.pdf.assembling import Pages

R = TypeVar("R")

OCR = Setting("ocr", True, help="Read scanned pages with Tesseract, if it is installed.", project=True)
OCR_LANGUAGES = Setting("ocr_languages", "eng", help='Tesseract\'s languages, such as "deu+eng".')

_AT_ONCE = 2
_OCR_PIXELS = 2800
_SHOWN_PAGES = 4
_SHOWN_PIXELS = 1400
_SHOWN_BYTES = 3_750_000


async def together(work: Iterable[Awaitable[R]]) -> list[R]:
    """As `gather`, but one failure ends the others."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def read_scans(
    data: bytes, pages: "Pages", until: float, ctx: Context
) -> tuple[tuple[Image, ...], list[str]]:
    """Adds their text to `pages`. Returns images if that leaves it with none, and notes."""
    from forage.extraction.pdf import jobs
    from forage.extraction.pdf.assembling import named, ranges

    if not pages.textless:
        return (), []
    notes, opening = [], _first(pages, _SHOWN_PAGES)
    try:
        if not ctx.setting(OCR):
            notes.append("OCR is switched off (`readers.pdf.ocr`).")
        elif not ctx.which(TESSERACT):
            raise TESSERACT.missing()
        elif left := await _recognise(data, pages, until, ctx):
            notes.append(f'There was no time for more OCR: fetch again with pages "{ranges(left[:20])}".')
    except ForageError as error:
        notes.append(str(error))
    if pages.has_text:
        return (), notes
    shown = await ctx.compute(jobs.pictures, data, opening, _SHOWN_PIXELS)
    shown = {number: png for number, png in shown.items() if len(png) <= _SHOWN_BYTES}
    if shown:
        notes = notes or ["OCR found no text."]
        others = " `pages` chooses others." * (len(pages.numbers) > _SHOWN_PAGES)
        notes.append(f"The images show {named(sorted(shown))}.{others}")
    return tuple(Image(png, "image/png", f"page {number}") for number, png in shown.items()), notes


def _first(pages: "Pages", count: int) -> dict[int, float]:
    return dict(islice(sorted(pages.textless.items()), count))


async def _recognise(data: bytes, pages: "Pages", until: float, ctx: Context) -> list[int]:
    """Returns the pages for which there was no time."""
    from forage.extraction.pdf import jobs

    slots = asyncio.Semaphore(_AT_ONCE)

    async def recognise(number: int, png: bytes | None) -> None:
        async with slots:
            pages.recognise(number, await _tesseract(png, ctx) if png else "")

    try:
        async with asyncio.timeout(until - time.time()):
            while sides := _first(pages, 2 * _AT_ONCE):
                ctx.progress(f"Reading page {min(sides)} of {pages.total} by OCR")
                pictures = await ctx.compute(jobs.pictures, data, sides, _OCR_PIXELS)
                await together(recognise(number, pictures.get(number)) for number in sides)
    except TimeoutError:
        pass
    return sorted(pages.textless)


async def _tesseract(png: bytes, ctx: Context) -> str:
    # Its own threads only slow it down when several pages are read at once.
    arguments = ["stdin", "stdout", "-l", ctx.setting(OCR_LANGUAGES)]
    done = await ctx.run(TESSERACT, arguments, stdin=png, env={"OMP_THREAD_LIMIT": "1"})
    if done.code != 0:
        message = f"Tesseract failed: {one_line(done.stderr, 200)}"
        raise ForageError("bad_reply", message, "Check `readers.pdf.ocr_languages`.")
    return printable(done.stdout.decode(errors="replace"))
