"""Reading a page in the browser, and saying what may be missing from it."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from forage.config.sections import REMOTE_READERS, RENDER
from forage.core import Context, ForageError, Reading, Reply, Target, one_line
from forage.core.errors import ScriptShell
from forage.core.rendering import Rendered
from forage.core.routes import anchor_in, is_route
from forage.core.text import counted
from forage.extraction.html.shells import UNFINISHED, Framed
from forage.readers._download import check_not_a_login, check_status, read_as_sent
from forage.readers._shells import sources, viewers
from forage.readers._shells.apologies import SHORT, apology

VIA = "a browser, which rendered the page"
# The rest of the time is kept for a remote reader, where one may follow.
_SHARE_BEFORE_REMOTE = 0.7
_MOST_FAILURES_NAMED = 3
_STILL_LOADING = "Part of the page was still loading when it was read."


async def render(reply: Reply, ctx: Context) -> Rendered:
    """The page after its scripts have run, unless they led to an error, a wall or a login."""
    if ctx.setting(RENDER) == "never":
        raise ForageError("config", "`fetch.render` is never, so no browser was started.")
    ctx.progress("Rendering in a browser")
    leaves_time = ctx.setting(REMOTE_READERS) and not reply.is_private
    rendered = await ctx.render(
        reply, seconds=ctx.remaining() * _SHARE_BEFORE_REMOTE if leaves_time else None
    )
    await check_status(rendered.page, ctx)
    check_not_a_login(reply.url, rendered.page)
    return rendered


async def read(
    reply: Reply, target: Target, ctx: Context, depth: int, read_reply: sources.ReadReply
) -> Reading:
    rendered = await render(reply, ctx)
    page = rendered.page
    description = await ctx.offload(viewers.drawn_from, page, rendered.data)
    is_viewer = await ctx.offload(viewers.stands_alone, page) if description else False
    if is_viewer:
        # A viewer draws little of it until each part is opened, and never exactly.
        found = [viewers.Description(description)]
        reading = await sources.read_description(found, reply, target, ctx.on_behalf_of(page))
        return replace(reading, via=f"{VIA} and found {reading.via}")
    try:
        reading = await read_as_sent(page, target, ctx)
    except Framed as framed:
        # Another site's frame is not rendered inside the page, so it is read by itself.
        if in_frame := await sources.read(framed, page, target, ctx, depth, read_reply):
            return in_frame
        raise _empty(rendered) from None
    except ScriptShell:
        raise _empty(rendered) from None
    markdown = reading.document.markdown
    if not markdown.strip() and not reading.images:
        raise _empty(rendered)
    if error := apology(markdown, has_failed_requests=bool(rendered.failures)):
        raise error if error.kind == "not_found" else _empty(rendered, error.message)

    notes = [*rendered.gaps, *_failures(rendered, only_telling=len(markdown) >= SHORT)]
    if rendered.is_loading:
        notes.append(_STILL_LOADING)
    if description:
        notes.append(f"The whole API description is at {one_line(description, 200)}")
    notes += [note for note in reading.document.notes if note != UNFINISHED]
    is_routed = is_route(reply.fragment) and is_route(page.fragment)
    # The stored copy would answer for the bare address too, though the fragment may have chosen the content.
    may_differ = reply.fragment and not is_route(reply.fragment) and target.mode != "rendered"
    return replace(
        reading,
        document=replace(reading.document, notes=tuple(notes)),
        url=f"{page.url}#{_page_of(page.fragment)}" if is_routed else page.url,
        via=VIA,
        validators=None,
        reusable=not (may_differ or rendered.is_loading),
    )


def unread(shell: ScriptShell, error: ForageError) -> ForageError:
    """Still a shell where the browser was no help, so that a remote reader may be asked."""
    if error.kind in ("missing_tool", "config", "blocked"):
        return ScriptShell("blocked", f"{shell.message} {error.message}", error.hint or shell.hint)
    if error.kind in ("timeout", "too_large", "transient"):
        return ScriptShell(error.kind, f"{shell.message} {error.message}", error.hint)
    return error


def _page_of(route: str) -> str:
    page = route.partition("#")[0]
    return re.sub(r"\?id=[^&]*$", "", page) if anchor_in(page) and page.count("=") == 1 else page


def _empty(rendered: Rendered, what: str = "In the browser it stayed empty.") -> ScriptShell:
    refusal = next((error.hint for error in rendered.failures.values() if error.kind == "refused"), "")
    hint = (
        refusal or "It may need a login or a WebSocket. Look for the same content in a repository or an API."
    )
    return ScriptShell("blocked", " ".join([what, *_failures(rendered, only_telling=False)]), hint)


def _failures(rendered: Rendered, *, only_telling: bool) -> list[str]:
    """On a full page, another site's request that fails by itself is most likely a tracker's."""
    host = urlsplit(rendered.page.url).hostname
    failed = [
        f"{one_line(url.partition('?')[0], 120)} ({_why(error)})"
        for url, error in rendered.failures.items()
        if not only_telling or error.kind in ("refused", "timeout") or urlsplit(url).hostname == host
    ]
    if not failed:
        return []
    named = ", ".join(failed[:_MOST_FAILURES_NAMED])
    return [f"{counted(len(failed), 'request')} of the page failed, so something may be missing: {named}."]


def _why(error: ForageError) -> str:
    return error.message.rstrip(".") if error.message.startswith("HTTP ") else error.kind
