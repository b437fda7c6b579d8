"""Telling this forage's way of reading pages from another's."""

import os
from functools import cache
from pathlib import Path

from forage.core.version import VERSION
from forage.store.folders import digest

_READING_CODE = ("extraction", "markdown", "readers")


@cache
def current() -> str:
    """Changes with the code that makes snapshots, so no fix depends on someone raising a number.

    The files' sizes stand for their contents: every fetch asks, and reading them all would slow its start.
    """
    package, sizes = Path(__file__).parents[1], []
    folders = [str(package / name) for name in _READING_CODE]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_file():
                    sizes.append(f"{entry.name} {entry.stat().st_size}")
                elif entry.name != "__pycache__":
                    folders.append(entry.path)
    return digest(VERSION, *sorted(sizes))
