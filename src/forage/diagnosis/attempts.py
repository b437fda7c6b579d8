"""One live check: timed, kept free of secrets, and recorded if it fails."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from forage.core import ForageError
from forage.diagnosis import recordings
from forage.diagnosis.checks import Check
from forage.runtime.call import Call
from forage.system.recording import recording


async def attempt(
    call: Call, subject: recordings.Subject, work: Callable[[], Awaitable[str]], record: Path | None
) -> Check:
    started = time.monotonic()
    try:
        with recording() as tape, call.reporting():
            said = await work()
    except ForageError as error:
        check = Check.failed(subject.name, error, round(time.monotonic() - started, 3))
        if record is None:
            return check
        return replace(
            check, recorded=await call.offload(recordings.save, call, record, subject, tape, error)
        )
    return Check(subject.name, "ok", call.redact(said), round(time.monotonic() - started, 3))
