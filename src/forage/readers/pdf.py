"""PDF files, parsed in a process of their own so that a deadline can end the work."""

from pathlib import Path

from forage.core.context import Context
from forage.core.errors import ForageError
from forage.core.reading import Reader, Reading, Target
from forage.core.settings import Setting
from forage.extraction import pdf
from forage.extraction.body import Body
from forage.readers._text import convert

MAX_PAGES = Setting(
    "max_pages", pdf.MAX_PAGES, help="Pages read in one call.", limits=(1, 5000), project=True
)
KEEP_ORIGINAL = Setting("keep_original", False, help="Keep the PDF beside its snapshot.", project=True)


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
    pdf.check_size(len(data))
    pdf.page_spans(target.pages)
    ctx.progress("Reading the PDF")
    document = await convert(Body(data, pages=target.pages, max_pages=ctx.setting(MAX_PAGES)), ctx)
    original = data if ctx.setting(KEEP_ORIGINAL) else None
    return Reading(document, url=target.url, original=original, original_suffix=".pdf")


READER = Reader(label="PDF", accepts=accepts, read=read, settings=(MAX_PAGES, KEEP_ORIGINAL), fallback=False)
