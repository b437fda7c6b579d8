"""PDFs and images, which are known by their content wherever they were found."""

from forage.config.sections import ENABLED
from forage.core import Context, ForageError, Reading, Target
from forage.extraction.pdf import is_pdf
from forage.readers.image import is_image, read_image
from forage.readers.pdf import read_pdf


async def read_binary(data: bytes, target: Target, ctx: Context) -> Reading | None:
    """None when `data` is neither."""
    if is_pdf(data):
        return await read_pdf(data, target, _switched_on(ctx, "pdf"))
    if is_image(data):
        return await read_image(data, target, _switched_on(ctx, "image"))
    return None


def _switched_on(ctx: Context, reader: str) -> Context:
    section = ctx.section(f"readers.{reader}")
    if not section.setting(ENABLED):
        raise ForageError(
            "unsupported",
            f"The content needs the {reader} reader, which is switched off.",
            f"The user can set `readers.{reader}.enabled` to true.",
        )
    return section
