"""A limit on a page's memory. The script engine has its own, but buffers and the DOM lie outside it."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from forage.core import ForageError
from forage.system import processes
from forage.system.browser.devtools import Disconnected, Refusal
from forage.system.browser.launch import Process

MOST_BYTES = 1536 << 20
_SECONDS_BETWEEN_CHECKS = 0.25


async def enforce(browser: Process) -> None:
    """Kills each of the browser's renderers that passes the limit, until cancelled."""
    with suppress(Disconnected, Refusal):
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            for process in (await browser.devtools.ask("SystemInfo.getProcessInfo"))["processInfo"]:
                with suppress(OSError, ValueError, ForageError):
                    if process["type"] == "renderer" and await _size(process["id"], browser.pid) > MOST_BYTES:
                        os.kill(process["id"], getattr(signal, "SIGKILL", signal.SIGTERM))


async def _size(pid: int, browser: int) -> int:
    if sys.platform == "win32":
        return _size_on_windows(pid)
    # A browser in a container numbers its processes by itself, and here that number is another's.
    if os.getsid(pid) != browser:
        return 0
    if sys.platform == "linux":
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return int((await processes.run("ps", ["/bin/ps", "-o", "rss=", "-p", str(pid)])).stdout) << 10


if sys.platform == "win32":

    def _size_on_windows(pid: int) -> int:
        import ctypes
        from ctypes import wintypes

        class Counters(ctypes.Structure):
            """PROCESS_MEMORY_COUNTERS. The second of `sizes` is the working set."""

            _fields_ = (
                ("length", wintypes.DWORD),
                ("faults", wintypes.DWORD),
                ("sizes", ctypes.c_size_t * 8),
            )

        query_limited_information = 0x1000
        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenProcess.restype = wintypes.HANDLE
        process = wintypes.HANDLE(kernel.OpenProcess(query_limited_information, False, pid))
        counters = Counters()
        kernel.K32GetProcessMemoryInfo(process, ctypes.byref(counters), ctypes.sizeof(counters))
        kernel.CloseHandle(process)
        return int(counters.sizes[1])
