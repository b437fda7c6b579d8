"""The order of readers: a special one by address, the ordinary page (rendered if need be), third parties."""

from dataclasses import replace

from forage import readers
from forage.config import sections
from forage.core import ForageError, Reader, Reading, Target
from forage.core.errors import Conclusive, NeedsLogin, ScriptShell
from forage.runtime.call import Call

# The rest of the deadline is kept for the ordinary page.
_SPECIAL_SHARE = 0.7


def choose_reader(call: Call, target: Target) -> tuple[str, Reader] | None:
    if target.mode in ("raw", "rendered") and target.path is None:
        return None
    for id, reader in readers.catalog().items():
        if reader.accepts(target) and call.config.get(f"readers.{id}", sections.ENABLED):
            return id, reader
    return None


async def read_target(call: Call, target: Target, special: tuple[str, Reader] | None) -> Reading:
    if special is None:
        return await _read_ordinary(call, target)
    id, reader = special
    if not reader.fallback or target.path:
        return await reader.read(target, call.context(f"readers.{id}"))
    try:
        # Even a bug in the reader leaves the ordinary page to be tried.
        with call.reporting():
            async with call.deadline(call.remaining() * _SPECIAL_SHARE, "It") as timed:
                return await reader.read(target, timed.context(f"readers.{id}"))
    except ForageError as error:
        # The page is no answer to a mistake in the arguments.
        is_mistake = error.kind == "bad_request" and (target.timestamp or target.frames)
        if error.kind == "refused" or is_mistake or isinstance(error, Conclusive):
            raise
        first = error
    call.progress(f"{reader.label} failed; reading the ordinary page")
    try:
        reading = await _read_ordinary(call, replace(target, known=None))
    except ForageError as second:
        message = f"{first.message} The ordinary page failed too ({second.kind}): {second.message}"
        raise ForageError(first.kind, message, first.hint, first.retry_after) from None
    note = f"This is the ordinary page: the {reader.label} reader failed ({first.kind}). {first}"
    document = replace(reading.document, notes=(note, *reading.document.notes))
    # Second best: the next fetch should try the special reader again.
    return replace(reading, document=document, reusable=False, validators=None)


async def _read_ordinary(call: Call, target: Target) -> Reading:
    from forage.readers.page import read_page

    ctx = call.context("fetch")
    try:
        return await read_page(target, ctx)
    except ForageError as error:
        others_may_see_more = error.kind == "blocked" or isinstance(error, ScriptShell)
        if not others_may_see_more or isinstance(error, NeedsLogin) or target.mode == "raw":
            raise
        blocked = error
    from forage.readers.remote import read_remotely

    return await read_remotely(call.config.get("fetch", sections.REMOTE_READERS), target, ctx, blocked)
