"""Reading what was downloaded, wherever it was found, as the format that its content has."""

from collections.abc import Mapping

from forage.config.sections import ENABLED
from forage.core import Context, ForageError, Reading, Target
from forage.core.http import TEXT_LIMIT
from forage.extraction import formats
from forage.extraction.body import Body
from forage.extraction.pdf import is_pdf
from forage.readers._text import convert
from forage.readers.image import is_image, read_image
from forage.readers.pdf import read_pdf


def size_limit(url: str, headers: Mapping[str, str], head: bytes) -> int:
    """For `max_bytes`. What no format reads is refused now, rather than after 10 MiB of it."""
    if is_image(head):
        return TEXT_LIMIT
    return formats.size_limit(Body(head, url, headers.get("content-type", "")))


async def read_content(data: bytes, content_type: str, target: Target, ctx: Context) -> Reading:
    if is_pdf(data):
        return await read_pdf(data, target, _switched_on(ctx, "pdf"))
    if is_image(data):
        return await read_image(data, target, _switched_on(ctx, "image"))
    return Reading(await convert(Body(data, target.url, content_type, mode=target.mode), ctx))


def _switched_on(ctx: Context, reader: str) -> Context:
    section = ctx.section(f"readers.{reader}")
    if not section.setting(ENABLED):
        raise ForageError(
            "unsupported",
            f"The content needs the {reader} reader, which is switched off.",
            f"The user can set `readers.{reader}.enabled` to true.",
        )
    return section
