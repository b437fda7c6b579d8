"""The ordinary page: one guarded request, then the format that its content turns out to have."""

import re
from contextlib import suppress
from dataclasses import replace

from forage.core import Context, ForageError, Reading, Target
from forage.extraction.body import MARKDOWN_TYPES
from forage.readers import _shells
from forage.readers._download import download, forwards_to, get, read_as_sent, was_sent_to_log_in

__all__ = ["forwards_to", "read_page", "was_sent_to_log_in"]

# Some sites answer a request for Markdown with a few lines that only point at the page.
_STUB_BYTES = 500


async def read_page(target: Target, ctx: Context) -> Reading:
    if _shells.always_renders(target, ctx):
        # That the markup is unchanged says nothing about what its scripts draw.
        target = replace(target, known=None)
    cookies: list[bytes] = []
    final, reply = await download(target, ctx, cookies)
    reading = await _shells.read_reply(reply, final, ctx)
    negotiated = reply.media_type in MARKDOWN_TYPES and not re.search(r"\.mdx?(\?|$)", reply.url)
    if negotiated and target.mode == "main" and len(reply.body) < _STUB_BYTES:
        with suppress(ForageError):
            as_html = await get(replace(final, known=None), ctx, cookies, markdown=False)
            page = await read_as_sent(as_html, final, ctx)
            reading = max(reading, replace(page, validators=None), key=lambda r: len(r.document.markdown))
    if final.url != target.url:
        # They would be sent to the forwarding page, whose "not modified" says nothing about this one.
        reading = replace(reading, validators=None)
    if fragment := reading.fragment or reply.fragment or (final.fragment if final.url != target.url else ""):
        # The store does not keep it, so a reuse would open at the top.
        reading = replace(reading, fragment=fragment, reusable=False)
    if not reading.document.markdown.strip() and not reading.images:
        raise ForageError(
            "bad_reply", f"{reply.service} sent a page with no text.", "Check the URL, or try `mode: raw`."
        )
    return reading
