"""Making glibc give large blocks back, in a process that is forage's own."""

import sys
from contextlib import suppress
from functools import cache

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_LARGE_BLOCK, _ARENAS = 256 << 10, 2

is_ours = False
"""Set by the faces. The Python API leaves its host's allocator alone."""


@cache
def expect_large_blocks() -> None:
    """glibc keeps freed blocks of up to 32 MB, in an arena for each thread: 80 MB after ten large pages.

    Not done at start-up, which would then load ctypes for every small command.
    """
    if is_ours and sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # musl has no `mallopt`, and no need of one.
            import ctypes

            set_option = ctypes.CDLL(None).mallopt
            set_option(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
            set_option(_M_ARENA_MAX, _ARENAS)
