"""Third parties that fetch a page for us, after a bot wall or a script shell."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from urllib.parse import urlsplit

from forage.core import Context, ForageError, Reading, RemoteReader, Target, printable
from forage.core.discovery import declared, ids_in
from forage.readers.remote._checks import check_content
from forage.readers.remote._privacy import carries_credential

# Kept back from the call's deadline, so that a slow reader still leaves time to report the wall.
_SPARE_SECONDS = 0.5
# One reader that hangs must not use up the time of those after it.
_SHARE_BEFORE_LAST = 0.6


@cache
def catalog() -> dict[str, RemoteReader]:
    return {name: declared(__name__, name, "READER") for name in ids_in(__name__)}


async def read_remotely(names: Sequence[str], target: Target, ctx: Context, blocked: ForageError) -> Reading:
    """The first real page that one of `names` returns. Otherwise raises `blocked`, with what was tried."""
    if not names:
        raise blocked
    if carries_credential(f"{target.url}#{target.fragment}"):
        raise _still(blocked, ["No remote reader was asked: the address seems to carry a credential."])
    if not await ctx.is_public(target.url):
        raise _still(blocked, ["No remote reader was asked: the host is not public."])

    # A script shell's route lives in the fragment; any other fragment is nobody else's business.
    route = target.fragment if target.fragment.startswith(("/", "!")) else ""
    failures: list[str] = []
    readers = [catalog()[name] for name in dict.fromkeys(names)]
    for reader in readers:
        share = 1.0 if reader is readers[-1] else _SHARE_BEFORE_LAST
        ctx.progress(f"Asking {reader.label}")
        try:
            reading = await _ask(reader, replace(target, fragment=route), ctx, share)
        except ForageError as error:
            failures.append(f"{reader.label} failed too ({error.kind}): {error}")
            continue
        await _check_destination(reading, target, ctx)
        notes = (f"{blocked.message} It was read through {reader.label}.", *failures, *reading.document.notes)
        return replace(
            reading,
            document=replace(reading.document, markdown=printable(reading.document.markdown), notes=notes),
            url=target.url,
            via=reading.via or reader.label,
            # Stored copies are found by the address without its fragment, which every route shares.
            reusable=reading.reusable and not route,
        )
    raise _still(blocked, failures)


async def _ask(reader: RemoteReader, target: Target, ctx: Context, share: float) -> Reading:
    try:
        async with asyncio.timeout(ctx.remaining() * share - _SPARE_SECONDS):
            reading = await reader.read(target, ctx.section(reader.section))
    except TimeoutError:
        raise ForageError("timeout", "It did not answer in time.", hint="Raise fetch.timeout.") from None
    await ctx.offload(check_content, reading.document)
    return reading


async def _check_destination(reading: Reading, target: Target, ctx: Context) -> None:
    """A redirect that the reader followed must not lead round the domain policy."""
    try:
        moved = urlsplit(reading.url).hostname not in (None, urlsplit(target.url).hostname)
        if moved:
            await ctx.route(reading.url)
    except ValueError:
        return
    except ForageError as error:
        if error.kind == "refused":
            raise


def _still(blocked: ForageError, tried: list[str]) -> ForageError:
    return ForageError(blocked.kind, " ".join([blocked.message, *tried]), blocked.hint, blocked.retry_after)
