"""Telling which snapshots have changed. An edit leaves the folder's time alone, so each file is asked."""

import os
import time
from functools import lru_cache
from pathlib import Path

from forage.store.folders import names_in

# File systems round their times, so a folder that changed this lately may change again unseen.
_SETTLED_SECONDS = 2.5


def states_in(folder: Path) -> dict[str, int]:
    """For each Markdown file, by its stem, a number that changes with it."""
    if os.stat not in os.supports_dir_fd:
        # Windows gives each file's facts with its name.
        with os.scandir(folder) as entries:
            files = (entry for entry in entries if entry.name.endswith(".md") and entry.is_file())
            return {file.name[:-3]: _state(file.stat()) for file in files}
    handle = os.open(folder, os.O_RDONLY)
    try:
        own = os.fstat(handle)
        is_settled = time.time() - own.st_mtime > _SETTLED_SECONDS
        listing = _names if is_settled else _names.__wrapped__
        states = {}
        for stem, name in listing(folder, (_state(own), own.st_ctime_ns)):
            try:
                states[stem] = _state(os.stat(name, dir_fd=handle))
            except OSError:
                continue
        return states
    finally:
        os.close(handle)


@lru_cache(maxsize=1)
def _names(folder: Path, _version: tuple[int, int]) -> list[tuple[str, str]]:
    return [(name[:-3], name) for name in names_in(folder) if name.endswith(".md")]


def _state(stat: os.stat_result) -> int:
    return hash((stat.st_mtime_ns, stat.st_size, stat.st_ino))
