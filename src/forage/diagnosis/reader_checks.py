"""Trying each reader once, for real."""

import asyncio
import copy
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar, cast

from forage import readers
from forage.config import sections
from forage.config.layers import Config
from forage.core import ForageError, Reading, Setting, Target
from forage.core.settings import Value
from forage.core.text import counted
from forage.diagnosis import recordings
from forage.diagnosis.attempts import attempt
from forage.diagnosis.checks import LEFT_OUT, TRY_ALL, Check
from forage.diagnosis.probes import Probe, probes
from forage.readers import remote
from forage.readers.remote._checks import check_content
from forage.runtime.call import Call
from forage.store import Store
from forage.system import processes
from forage.system.urls import parse_url
from forage.vendors import gemini

V = TypeVar("V", bound=Value)
_CHANGED = "The service may have changed."


async def check_readers(call: Call, *, everything: bool = False, record: Path | None = None) -> list[Check]:
    call.require("fetch")

    async def check(probe: Probe) -> Check:
        if not everything and _is_left_out(call, probe):
            return Check(probe.name, "skipped", LEFT_OUT, remedy=TRY_ALL)
        if not everything and probe.expected_to_fail:
            return Check(probe.name, "skipped", probe.expected_to_fail, remedy=TRY_ALL)
        try:
            call.guard.check_domain(parse_url(probe.url).host)
            if probe.needs and not call.context(probe.section).which(probe.needs):
                raise probe.needs.missing()
        except ForageError as error:
            return Check(probe.name, "skipped", error.message, remedy=error.hint)
        return await try_reader(call, probe, record)

    call.progress("Trying readers")
    return list(await asyncio.gather(*map(check, probes().values())))


def _is_left_out(call: Call, probe: Probe) -> bool:
    if probe.is_remote:
        return probe.reader not in call.config.get("fetch", sections.REMOTE_READERS)
    return not all(call.config.get(probe.section, switch) for switch in (sections.ENABLED, *probe.switches))


async def try_reader(call: Call, probe: Probe, record: Path | None = None) -> Check:
    """The reader alone: the fallback to the ordinary page would hide its failure."""

    async def read() -> str:
        limit = call.time_limit("fetch", slow=not probe.is_remote and readers.load(probe.reader).slow)
        hint = f"Check the network and proxy, or raise `fetch.{limit.name}`."
        with processes.scratch() as folder:
            apart = copy.copy(call)
            apart.config, apart.store = _WithoutGemini(call.config), Store(folder)
            async with apart.deadline(call.config.get("fetch", limit), probe.label, hint) as timed:
                return _judged(probe, await _read(timed, probe))

    # What git and yt-dlp say to a service does not pass through us.
    record = None if probe.needs and not probe.is_remote else record
    return await attempt(
        call, recordings.Subject(probe.name, probe.section, {"reader": probe.name}), read, record
    )


async def _read(call: Call, probe: Probe) -> Reading:
    target, ctx = Target(probe.url, refresh=True), call.context(probe.section)
    if not probe.is_remote:
        try:
            return await readers.load(probe.reader).read(target, ctx)
        except ForageError as error:
            if error.kind != "not_found":
                raise
            # The usual advice is to check the address, which the user did not choose.
            raise ForageError(error.kind, error.message, f"{probe.url} should exist. {_CHANGED}") from None
    reading = await remote.catalog()[probe.reader].read(target, ctx)
    await call.offload(check_content, reading.document)
    return reading


def _judged(probe: Probe, reading: Reading) -> str:
    document = reading.document
    notes = " ".join(document.notes)
    if not reading.reusable and notes:
        raise ForageError("bad_reply", f"{probe.label} was read only in part. {notes}")
    if probe.word.casefold() not in document.markdown.casefold():
        message = f"{probe.label} gave {probe.url} without the word {probe.word!r}. {notes}".rstrip()
        raise ForageError("bad_reply", message, _CHANGED)
    return f"{counted(len(document.markdown), 'character')}. {notes}".rstrip()


class _WithoutGemini(Config):
    """A video whose captions fail would be transcribed on the user's key, and the failure hidden."""

    def __init__(self, config: Config) -> None:
        vars(self).update(vars(config))

    def layers(self, section: str, setting: Setting[V]) -> Iterator[tuple[V, str]]:
        if section == gemini.SECTION and setting is sections.ENABLED:
            yield cast(V, False), "the live check"
        yield from super().layers(section, setting)
