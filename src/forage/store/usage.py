"""When each item was last used, and by which conversation."""

import os
from contextlib import suppress
from pathlib import Path

from forage.store import snapshots
from forage.store.folders import Folders, digest
from forage.system.files import make_private_dir


def session_path(folders: Folders, session: str) -> Path:
    return folders.sessions / f"{digest(session)}.txt"


def mark(folders: Folders, id: str, session: str) -> None:
    """Failing to note a use must not fail the reading, so a read-only store stays readable."""
    with suppress(OSError):
        os.utime(snapshots.sidecar_path(folders, id))
    with suppress(OSError):
        if session and id not in used_in(session_path(folders, session)):
            make_private_dir(folders.sessions)
            handle = os.open(session_path(folders, session), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(handle, "wb") as file:
                file.write(f"{id}\n".encode())


def used_in(path: Path) -> frozenset[str]:
    try:
        return frozenset(path.read_text("ascii", errors="replace").split())
    except FileNotFoundError:
        return frozenset()
