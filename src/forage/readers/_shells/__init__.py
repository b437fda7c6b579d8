"""Pages that are empty without their scripts. Cheapest first: the source that they name, then a browser."""

from dataclasses import replace

from forage.config.sections import RENDER
from forage.core import Context, ForageError, Reading, Reply, Target
from forage.core.errors import NeedsLogin, ScriptShell
from forage.extraction.body import Body
from forage.extraction.formats import page as page_format
from forage.readers._download import read_as_sent


def always_renders(target: Target, ctx: Context) -> bool:
    return target.mode == "rendered" or (target.mode != "raw" and ctx.setting(RENDER) == "always")


async def read_reply(reply: Reply, target: Target, ctx: Context, depth: int = 0) -> Reading:
    """`depth` counts the pages that only pointed here."""
    is_forced = always_renders(target, ctx) and _is_page(reply)
    if target.mode == "rendered" and ctx.setting(RENDER) == "never" and is_forced:
        raise ForageError(
            "config",
            f"Rendering is switched off by {ctx.origin(RENDER)}.",
            "Leave out `mode`, or the user can set `fetch.render` to auto there.",
        )
    try:
        # First even when a browser is to follow, since a wall's scripts must never be run.
        sent: Reading | ScriptShell = await read_as_sent(reply, target, ctx)
    except ScriptShell as shell:
        sent = shell
    if isinstance(sent, Reading) and not is_forced and not _is_unfinished(sent):
        return sent

    from forage.readers._shells import rendering, sources

    reply = replace(reply, fragment=reply.fragment or target.fragment)
    if not is_forced and (reading := await sources.read(sent, reply, target, ctx, depth, read_reply)):
        return reading
    try:
        return await rendering.read(reply, target, ctx, depth, read_reply)
    except ForageError as error:
        if target.mode == "rendered" or error.kind == "refused" or isinstance(error, NeedsLogin):
            raise
        if is_forced and (reading := await sources.read(sent, reply, target, ctx, depth, read_reply)):
            return reading
        if isinstance(sent, ScriptShell):
            raise rendering.unread(sent, error) from None
        note = f"It was not rendered ({error.kind}): {error}"
        document = replace(sent.document, notes=(*sent.document.notes, note))
        return replace(sent, document=document, validators=None, reusable=error.kind == "config")


def _is_page(reply: Reply) -> bool:
    body = Body(reply.body, reply.url, reply.headers.get("content-type", ""))
    return body.is_text and page_format.sniff(body)


def _is_unfinished(reading: Reading) -> bool:
    if not reading.document.notes:
        return False
    from forage.extraction.html.shells import UNFINISHED

    return UNFINISHED in reading.document.notes
