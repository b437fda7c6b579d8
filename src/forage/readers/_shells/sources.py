"""Reading a shell without a browser, from the file or page that it names."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from forage.core import Context, ForageError, Reading, Reply, Target, one_line
from forage.core.errors import ScriptShell
from forage.core.routes import is_route
from forage.extraction.html.shells import UNFINISHED, Forwarding, Framed, SearchForm
from forage.readers._content import read_content
from forage.readers._download import download, get
from forage.readers._shells import docsify, pointers, viewers
from forage.readers._shells.markup import Markup, is_whole_page
from forage.readers._shells.viewers import Description
from forage.system.urls import Url

ReadReply = Callable[[Reply, Target, Context, int], Awaitable[Reading]]

_DEEPEST = 4
_MOST_NAMED = 8


async def read(
    sent: Reading | ScriptShell, reply: Reply, target: Target, ctx: Context, depth: int, read_reply: ReadReply
) -> Reading | None:
    """None unless the page names a source. `sent` is what became of its own markup."""
    if isinstance(sent, SearchForm) and "?" not in reply.url and not reply.fragment:
        # Nothing was asked of it, so no browser or remote reader would see more.
        raise ForageError("unsupported", sent.message, sent.hint)
    ctx = ctx.on_behalf_of(reply)
    page = await ctx.offload(Markup, reply)
    target = replace(target, known=None)
    if isinstance(sent, Forwarding) and (address := await ctx.offload(pointers.forward, page)):
        if address.href != reply.url:
            return await _follow(address, target, ctx, depth, read_reply)
        if not page.scripts:
            raise _in_a_loop(reply.service)
    if isinstance(sent, Framed) and (frames := await ctx.offload(pointers.frames, page)):
        reading = await _follow(frames[0], target, ctx, depth, read_reply)
        others = " ".join(frame.href for frame in frames[1:_MOST_NAMED])
        note = "The page is only a frame around this one." + (
            f" Its other frames: {others}" if others else ""
        )
        return with_notes(reading, note)
    if site := await docsify.site_of(page, ctx):
        reading = await site.read(f"{reply.url}#{reply.fragment}", ctx, with_menu=target.mode == "full")
        # Docsify takes `#guide` for a route too, whose stored copy would answer for the bare address.
        return replace(reading, reusable=not reply.fragment or is_route(reply.fragment))
    if not (descriptions := await viewers.find(page, ctx)):
        return None
    if isinstance(sent, Reading) and descriptions[0].url:
        notes = tuple(note for note in sent.document.notes if note != UNFINISHED)
        note = (
            f"The page also shows the API description at {descriptions[0].url}, which is not included here."
        )
        return replace(sent, document=replace(sent.document, notes=(note, *notes)))
    return await read_description(descriptions, reply, target, ctx)


async def read_description(
    found: Sequence[Description], page: Reply, target: Target, ctx: Context
) -> Reading:
    """A failure is final: a browser would only draw the viewer's own error message."""
    first, *others = found
    data, content_type, source = first.text.encode(errors="replace"), "", replace(target, url=page.url)
    if first.url:
        try:
            reply = await get(replace(target, url=first.url, known=None), ctx, [], markdown=False)
            if is_whole_page(reply):
                raise ForageError("not_found", "A web page stands in its place.", "Check the site's set-up.")
        except ForageError as error:
            message = f"The page shows the API description at {_shown(first.url)}. {error.message}"
            raise type(error)(error.kind, message, error.hint, error.retry_after) from None
        data, content_type, source = (
            reply.body,
            reply.headers.get("content-type", ""),
            replace(target, url=reply.url),
        )
    reading = await read_content(data, content_type, replace(source, fragment=""), ctx)
    via = f"its API description, {_shown(first.url)}" if first.url else "the API description in its scripts"
    reading = replace(reading, url=page.url, via=via)
    if named := [other.url for other in others[:_MOST_NAMED] if other.url]:
        return with_notes(reading, f"The page offers other descriptions too: {' '.join(named)}")
    return reading


def with_notes(reading: Reading, *notes: str) -> Reading:
    return replace(reading, document=replace(reading.document, notes=(*notes, *reading.document.notes)))


async def _follow(address: Url, target: Target, ctx: Context, depth: int, read_reply: ReadReply) -> Reading:
    if depth >= _DEEPEST:
        raise _in_a_loop(address.host)
    onward = replace(target, url=address.href, fragment=address.fragment or target.fragment)
    final, reply = await download(onward, ctx, [])
    reading = await read_reply(reply, final, ctx, depth + 1)
    # Its validators would be sent to the page that pointed here.
    return replace(reading, validators=None, fragment=reading.fragment or reply.fragment or address.fragment)


def _in_a_loop(site: str) -> ForageError:
    return ForageError(
        "bad_reply",
        f"{site} keeps forwarding, and never sends a page.",
        "It is in a redirect loop, or needs a login. Try another source.",
    )


def _shown(url: str) -> str:
    return one_line(url, 200)
