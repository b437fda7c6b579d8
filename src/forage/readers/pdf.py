"""PDF files, parsed in child processes so that a deadline can end the work."""

import time
from pathlib import Path

from forage.core.context import Context
from forage.core.errors import ForageError
from forage.core.programs import TESSERACT
from forage.core.reading import Reader, Reading, Target
from forage.core.settings import Setting
from forage.extraction import pdf
from forage.readers._scans import OCR, OCR_LANGUAGES, read_scans, together

MAX_PAGES = Setting(
    "max_pages", pdf.MAX_PAGES, help="Pages read in one call.", limits=(1, 5000), project=True
)
KEEP_ORIGINAL = Setting("keep_original", False, help="Keep the PDF beside its snapshot.", project=True)

_SHARE_OF_THE_DEADLINE = 0.75


def accepts(target: Target) -> bool:
    if target.path is None:
        return False
    try:
        with target.path.open("rb") as file:
            head = file.read(2048)
            file.seek(max(len(head), target.path.stat().st_size - 1024))
            return pdf.is_pdf(head + file.read(1024))
    except OSError:
        return False


async def read(target: Target, ctx: Context) -> Reading:
    assert target.path is not None
    return await read_pdf(await ctx.offload(_load, target.path), target, ctx)


def _load(path: Path) -> bytes:
    try:
        pdf.check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise ForageError(
            "not_found", f"{path} cannot be read: {error.strerror}.", hint="Check the path."
        ) from None


async def read_pdf(data: bytes, target: Target, ctx: Context) -> Reading:
    from forage.extraction.pdf import assembling, jobs
    from forage.system.pool import WORKERS

    content, spans, most = pdf.from_header(data), pdf.page_spans(target.pages), ctx.setting(MAX_PAGES)
    # What has been read by then is given, with a note on the rest, rather than lost to the deadline.
    until = time.time() + ctx.remaining() * _SHARE_OF_THE_DEADLINE
    ctx.progress("Reading the PDF")
    pages = await ctx.compute(jobs.first_batch, content, spans, most)
    if batches := jobs.later_batches(spans, most, pages.total):
        ctx.progress(f"Reading the PDF's {pages.total:,} pages")
        shares = filter(None, (batches[first::WORKERS] for first in range(WORKERS)))
        for some in await together(ctx.compute(jobs.read_batches, content, share, until) for share in shares):
            pages.take(some)
    if not pages.texts and not pages.textless:
        raise pdf.damaged(content)
    images, notes = await read_scans(content, pages, until, ctx)
    if not images and not pages.has_text:
        raise assembling.without_text(pages, " ".join(notes) or "Look for another copy.")
    document = await ctx.compute(assembling.document_of, pages, spans, most, *notes, light=not batches)
    original = data if ctx.setting(KEEP_ORIGINAL) else None
    return Reading(document, url=target.url, images=images, original=original, original_suffix=".pdf")


READER = Reader(
    label="PDF",
    accepts=accepts,
    read=read,
    settings=(MAX_PAGES, KEEP_ORIGINAL, OCR, OCR_LANGUAGES),
    programs=(TESSERACT,),
    fallback=False,
)
