"""Private files that are either whole or absent."""

import glob
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

TEMP_SUFFIX = ".part"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0) if os.name == "nt" else ()


def make_private_dir(path: Path) -> None:
    """Unlike `mkdir(parents=True)`, this gives the parents that it creates the same mode."""
    if not path.is_dir():
        if path.parent != path:
            make_private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def write_atomic(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step, with mode 0600. `durable` waits until the bytes are on disk."""
    make_private_dir(path.parent)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:40]}.", suffix=TEMP_SUFFIX)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        move_over(Path(name), path)
    except BaseException:
        with suppress(OSError):
            Path(name).unlink()
        raise


def move_over(source: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open, which is never for long."""
    for pause in _PAUSES:
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    source.replace(target)


def remove_leftovers(path: Path) -> None:
    """Delete what killed writers of `path` left behind. Only safe while holding its lock."""
    for leftover in path.parent.glob(f".{glob.escape(path.name[:40])}.*{TEMP_SUFFIX}"):
        leftover.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, timeout: float = 10.0) -> Iterator[None]:
    """Hold the lock file `path` against other processes and threads. Blocks; raises `TimeoutError`."""
    from filelock import FileLock

    make_private_dir(path.parent)
    with FileLock(path, timeout=timeout, mode=0o600).acquire(poll_interval=0.005):
        yield
