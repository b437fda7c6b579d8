"""Reading what was downloaded, wherever it was found, as the format that its content has."""

import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

from forage.config.sections import ENABLED
from forage.core import Context, ForageError, Reading, Snapshot, Target, one_line
from forage.core.http import TEXT_LIMIT
from forage.extraction import archives, formats
from forage.extraction.body import Body
from forage.extraction.pdf import is_pdf
from forage.readers._text import convert
from forage.readers.image import is_image, read_image
from forage.readers.pdf import read_pdf

_SCRIPT = r"|\.(?:php|as[hp]x?|jsp|cgi|do|\d+)"


def size_limit(url: str, headers: Mapping[str, str], head: bytes) -> int:
    """For `max_bytes`. What no format reads is refused now, rather than after 10 MiB of it."""
    if is_image(head):
        return TEXT_LIMIT
    name = _saved_as(url, headers.get("content-disposition", ""))
    return formats.size_limit(Body(head, url, headers.get("content-type", ""), name))


def _saved_as(url: str, disposition: str) -> str:
    """A download's name, where its address, such as `/export?id=3`, does not tell its format."""
    if not disposition.lower().startswith("attachment") or not re.fullmatch(_SCRIPT, Body(b"", url).suffix):
        return ""
    from email.message import Message

    header = Message()
    header["content-disposition"] = one_line(disposition, 1000)
    return one_line(header.get_filename(""))


async def read_content(
    data: bytes, content_type: str, target: Target, ctx: Context, disposition: str = ""
) -> Reading:
    name = _saved_as(target.url, disposition)
    body = Body(data, target.url, content_type, name, mode=target.mode, template=target.template)
    return await read_body(body, target, ctx)


async def read_body(body: Body, target: Target, ctx: Context) -> Reading:
    data = body.binary
    if is_pdf(data):
        return await read_pdf(data, target, _switched_on(ctx, "pdf"))
    if is_image(data):
        return await read_image(data, target, _switched_on(ctx, "image"))
    if body.is_text:
        return Reading(await convert(body, ctx))
    result, label = await ctx.compute(formats.convert_once, body)
    if isinstance(result, Body):
        return await read_body(result, target, ctx)
    if label != archives.VIA or body.member:
        return Reading(result)
    # Kept, so that reading its members takes no further download.
    suffix = ".zip" if data.startswith(b"PK") else ".tar"
    return Reading(result, via=archives.VIA, original=data, original_suffix=suffix)


async def read_member(listing: Snapshot, target: Target, ctx: Context) -> Reading:
    """The member that `target`'s fragment names, from the archive that was kept beside `listing`."""
    try:
        data = await ctx.offload(listing.original.read_bytes) if listing.original else b""
    except OSError:
        data = b""
    if not data:
        message = "The archive could not be kept in the store, so its members cannot be read."
        raise ForageError("not_found", message, "Check the store's folder, and fetch it with `refresh`.")
    address = f"{listing.url}#{target.fragment}"
    body = Body(data, listing.url, mode=target.mode, member=target.fragment)
    reading = await read_body(body, replace(target, url=address), ctx)
    title = reading.document.title or one_line(unquote(target.fragment))
    return replace(
        reading, document=replace(reading.document, title=title), url=address, original=None, via=""
    )


def _switched_on(ctx: Context, reader: str) -> Context:
    section = ctx.section(f"readers.{reader}")
    if not section.setting(ENABLED):
        raise ForageError(
            "unsupported",
            f"The content needs the {reader} reader, which is switched off.",
            f"The user can set `readers.{reader}.enabled` to true.",
        )
    return section
