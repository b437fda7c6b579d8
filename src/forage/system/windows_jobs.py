"""Job objects, which do on Windows what process groups do elsewhere."""

import ctypes
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION, all zero but for its third field, LimitFlags.
_LIMITS = struct.pack("qqINNINII6Q4N", 0, 0, _KILL_ON_JOB_CLOSE, *[0] * 16)

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


@contextmanager
def job_of(pid: int) -> Iterator[None]:
    """The process and what it starts from now on are killed when this ends, or when forage does.

    A process that has ended already cannot be assigned, which is no fault.
    """
    job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    try:
        _kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, _LIMITS, len(_LIMITS))
        process = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        _kernel.AssignProcessToJobObject(job, process)
        _kernel.CloseHandle(process)
        yield
    finally:
        _kernel.CloseHandle(job)
