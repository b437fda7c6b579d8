"""Where things lie in a store, and how they get there whole."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from forage.core import ForageError, remedies
from forage.system.files import TEMP_SUFFIX, make_private_dir, move_over, write_atomic

FORMAT = 1
ID_LENGTH = 12
_ID = f"[0-9a-fs][0-9a-f]{{{ID_LENGTH - 1}}}"
# No write takes this long, so an older temporary file belongs to a writer that was killed.
ABANDONED_SECONDS = 300


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:ID_LENGTH]


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208  A Path for each of 20,000 files costs ten times as much.
    except FileNotFoundError:
        return []


def is_id(name: str) -> bool:
    return bool(re.fullmatch(_ID, name))


def ids_in(folder: Path, suffix: str) -> list[str]:
    """Only names of our own shape count, because the folder may hold another program's files."""
    pattern = rf"(?m)^({_ID}){re.escape(suffix)}$"
    return re.findall(pattern, "\n".join(names_in(folder)))


def read_json(path: Path) -> dict[str, Any]:
    """A record, or an empty one when it is missing or damaged."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def check_format(version: object, where: Path) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise ForageError(
            "config",
            f"A newer forage wrote {where} in store format {version}; this one knows format {FORMAT}.",
            "Upgrade forage, or set `store.dir` to another folder.",
        )


class Folders:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.pages = root / "pages"
        self.urls = root / "urls"
        self.searches = root / "searches"
        self.sessions = root / "sessions"
        self.clones = root / "clones"
        self.state = root / "state"
        self.staging = root / "staging"
        self.index = root / "forage-index.sqlite"
        self._marker = root / "store.json"

    def reading(self) -> AbstractContextManager[None]:
        return self._access("read")

    def removing(self) -> AbstractContextManager[None]:
        """Unlike `writing`, this works on a full disk."""
        return self._access("remove from")

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._access("write to"):
            self.sweep(self.staging)
            if not self._marker.exists():
                self.put_json(self._marker, {})
            yield

    @contextmanager
    def _access(self, verb: str) -> Iterator[None]:
        try:
            check_format(read_json(self._marker).get("format"), self.root)
            yield
        except OSError as error:
            raise ForageError(
                "config",
                f"Could not {verb} the store at {self.root}: {error.strerror or error}.",
                f"Check its permissions and free space ({remedies.command('prune')} makes room), "
                "or set `store.dir` to another folder.",
            ) from error

    def put(self, path: Path, data: bytes, *, replace: bool = True, durable: bool = True) -> None:
        """Make `path` appear whole. Unfinished files stay in one folder, which is cheap to sweep."""
        staged = self.staging / f".{os.urandom(8).hex()}{TEMP_SUFFIX}"
        try:
            write_atomic(staged, data, durable=durable)
            make_private_dir(path.parent)
            if not replace:
                # Linking fails if another writer came first, and on file systems without links.
                with suppress(OSError):
                    path.hardlink_to(staged)
            if replace or not path.exists():
                move_over(staged, path)
        finally:
            with suppress(OSError):
                staged.unlink()

    def put_json(self, path: Path, record: dict[str, Any], *, durable: bool = False) -> None:
        text = json.dumps({**record, "format": FORMAT}, ensure_ascii=False, default=str)
        self.put(path, f"{text}\n".encode(errors="replace"), durable=durable)

    def sweep(self, folder: Path) -> None:
        """Remove what killed writers left in `folder`."""
        for name in names_in(folder):
            if name.endswith(TEMP_SUFFIX):
                with suppress(OSError):
                    if is_abandoned(folder / name):
                        (folder / name).unlink()


def is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > ABANDONED_SECONDS
