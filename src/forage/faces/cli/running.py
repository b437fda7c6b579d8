"""Running one command's work on an event loop, and stopping it cleanly."""

import asyncio
import os
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from forage.config import pi
from forage.config.files import PROJECT_FILE
from forage.faces.cli import output
from forage.faces.cli.progress import Progress
from forage.runtime import Runtime
from forage.runtime.call import Call, Caller

R = TypeVar("R")


def caller() -> Caller:
    cwd = Path.cwd()
    return Caller(cwd, trusted=pi.trusts(cwd, os.environ), style="cli")


def offline_call(*, warn: bool = True) -> Call:
    """For commands that only read the config or the store."""
    return _opened(Runtime(), caller(), warn)


def run(work: Callable[[Call], Awaitable[R]], doing: str, *, warn: bool = True) -> R:
    """`doing` is the first line of progress."""

    async def with_call() -> R:
        runtime, progress = Runtime(), Progress(doing)
        try:
            call = _opened(runtime, replace(caller(), progress=progress.report), warn)
            with call.reporting():
                return await work(call)
        finally:
            progress.stop()
            await runtime.aclose()

    return until_signalled(with_call())


def until_signalled(work: Coroutine[Any, Any, R]) -> R:
    """A kill or a closed terminal cancels the work as Ctrl+C does, so that its children and files go too."""
    received: list[int] = []

    async def watched() -> R:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task

        def stop(number: int, frame: object) -> None:
            received.append(number)
            loop.call_soon_threadsafe(task.cancel)

        before = {number: signal.signal(number, stop) for number in _ending_signals()}
        try:
            return await work
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    try:
        return asyncio.run(watched())
    except asyncio.CancelledError:
        if not received:
            raise
        raise SystemExit(128 + received[0]) from None


def _ending_signals() -> list[int]:
    """Not those that are ignored, as SIGHUP is under `nohup`."""
    if threading.current_thread() is not threading.main_thread():
        return []
    known = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name))
    return [number for number in known if signal.getsignal(number) is signal.SIG_DFL]


def _opened(runtime: Runtime, who: Caller, warn: bool) -> Call:
    call = runtime.call(who)
    if not warn:
        return call
    for warning in call.config.warnings:
        output.warn(warning)
    if not call.caller.trusted and os.path.isfile(call.config.project_path):  # noqa: PTH113  It never raises.
        output.warn(f"{PROJECT_FILE} is ignored: pi does not trust this folder. Run `/trust` in pi here.")
    return call
