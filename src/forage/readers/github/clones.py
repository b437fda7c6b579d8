"""Shallow clones in the store. A clone is made aside and renamed, so it is either whole or absent.

git never runs in a finished clone: its config and hooks are the user's by then.
"""

import asyncio
import glob
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from forage.core import Context, ForageError
from forage.readers.github.address import Address
from forage.readers.github.git import Git
from forage.readers.github.refs import Place
from forage.system.files import TEMP_SUFFIX, locked, make_private_dir, write_atomic

_RECORD = Path(".git", "forage.json")
_RECORD_VERSION = 1
_LONGEST_REF = 60
_LINK, _SUBMODULE = "120000", "160000"
# Files stay byte for byte as committed, whatever the repository's own attributes ask for.
_NO_CONVERSION = b"* -text -eol -filter -ident -working-tree-encoding\n"


@dataclass(frozen=True)
class Clone:
    """`sizes` has every file. A link is a plain file holding its target; a submodule an empty folder."""

    folder: Path
    ref: str
    commit: str
    description: str
    sizes: dict[str, int]
    links: list[str]
    submodules: list[str]
    # The spellings in addresses that led here, each with when it last did.
    confirmed: dict[str, float]

    def save(self) -> None:
        record = {"version": _RECORD_VERSION, **vars(self)}
        del record["folder"]
        write_atomic(self.folder / _RECORD, json.dumps(record).encode(), durable=False)

    def confirm(self, spelled: str) -> None:
        self.confirmed[spelled] = time.time()
        self.save()

    def mark_used(self) -> None:
        """The store prunes clones by their folder's time."""
        with suppress(OSError):
            os.utime(self.folder)

    def is_intact(self) -> bool:
        try:
            return all((self.folder / path).lstat().st_size == size for path, size in self.sizes.items())
        except OSError:
            return False

    def read(self, path: str, limit: int) -> bytes:
        file = (self.folder / path).resolve()
        if not file.is_relative_to(self.folder.resolve()):
            raise OSError(f"{path} leads out of the clone")
        with file.open("rb") as stream:
            return stream.read(limit)


def folder_for(root: Path, address: Address, ref: str) -> Path:
    # The store takes a folder with that ending for an abandoned one.
    name = quote(ref, safe="").replace(TEMP_SUFFIX, f"%2E{TEMP_SUFFIX[1:]}")
    if len(name) > _LONGEST_REF:
        name = f"{name[: _LONGEST_REF - 9]}-{hashlib.sha256(ref.encode()).hexdigest()[:8]}"
    # GitHub ignores the case of owners and repositories.
    return root / "github.com" / address.owner.lower() / f"{address.repository.lower()}@{name}"


def load(folder: Path) -> Clone | None:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        return Clone(folder, **record) if record.pop("version") == _RECORD_VERSION else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def clones_of(root: Path, address: Address) -> Iterator[Clone]:
    prefix = folder_for(root, address, "")
    return filter(None, map(load, prefix.parent.glob(f"{glob.escape(prefix.name)}*")))


@asynccontextmanager
async def exclusive(folder: Path) -> AsyncIterator[None]:
    """Keep other calls and processes from making the same clone. Polling keeps the wait cancellable."""
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(locked(folder.with_name(f".{folder.name}.lock"), timeout=0))
                break
            except TimeoutError:
                await asyncio.sleep(0.05)
        yield


async def make(ctx: Context, git: Git, place: Place, folder: Path, description: str, limit: int) -> Clone:
    """Clone `place` to `folder`, replacing what is there. The caller holds `exclusive(folder)`."""
    aside = await ctx.offload(_workplace, folder)
    try:
        new = Path(aside.name, "new")
        await git.local(new.parent, "init", "--quiet", "--template=", new.name)
        await ctx.offload(_configure, new, git.address)
        await _fetch(ctx, git, place.commit, new, limit)
        listing = await git.local(new, "ls-tree", "-r", "-l", "-z", place.commit)
        clone = await ctx.offload(_describe, folder, place, description, listing)
        # A small download can unpack to any size.
        if sum(clone.sizes.values()) > limit:
            raise too_large(limit)
        await git.local(new, "checkout", "--quiet", "--detach", place.commit)
        await ctx.offload(_install, clone, new)
        return clone
    finally:
        await ctx.offload(aside.cleanup)


def too_large(limit: int) -> ForageError:
    return ForageError(
        "too_large",
        f"The repository is over {limit >> 20:,} MB.",
        hint="Raise readers.github.max_repo_mb to clone it.",
    )


def _workplace(folder: Path) -> "tempfile.TemporaryDirectory[str]":
    make_private_dir(folder.parent)
    # `+` is in no clone's name, so this matches only what a killed process left of this one.
    prefix = f".{folder.name}+"
    for leftover in folder.parent.glob(f"{glob.escape(prefix)}*{TEMP_SUFFIX}"):
        shutil.rmtree(leftover, ignore_errors=True)
    return tempfile.TemporaryDirectory(TEMP_SUFFIX, prefix, folder.parent, ignore_cleanup_errors=True)


def _configure(new: Path, address: Address) -> None:
    write_atomic(new / ".git" / "info" / "attributes", _NO_CONVERSION, durable=False)
    with (new / ".git" / "config").open("a", encoding="utf-8") as config:
        config.write(
            f'[core]\n\tsymlinks = false\n[remote "origin"]\n\turl = https://github.com/{address.name}.git\n'
        )


async def _fetch(ctx: Context, git: Git, commit: str, new: Path, limit: int) -> None:
    """The API's figure for the size may be missing or wrong, so the download is watched."""
    options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--keep"]
    download = asyncio.create_task(git.remote(["fetch", *options, "--", git.url, commit], new))
    try:
        while not download.done():
            await asyncio.wait([download], timeout=0.25)
            size = await ctx.offload(_downloaded, new)
            if size > limit:
                raise too_large(limit)
            if size >> 20:
                ctx.progress(f"Cloning {git.address.name}: {size >> 20} MB")
        await download
    finally:
        download.cancel()
        await asyncio.gather(download, return_exceptions=True)


def _downloaded(new: Path) -> int:
    size = 0
    for pack in (new / ".git" / "objects" / "pack").glob("*"):
        with suppress(OSError):
            size += pack.stat().st_size
    return size


def _describe(folder: Path, place: Place, description: str, listing: bytes) -> Clone:
    clone = Clone(folder, place.ref, place.commit, description, {}, [], [], {place.spelled: time.time()})
    for entry in filter(None, listing.split(b"\0")):
        about, _, name = entry.partition(b"\t")
        mode, _, _, size = about.decode().split()
        path = os.fsdecode(name)
        if mode == _SUBMODULE:
            clone.submodules.append(path)
            continue
        clone.sizes[path] = int(size)
        if mode == _LINK:
            clone.links.append(path)
    return clone


def _install(clone: Clone, new: Path) -> None:
    replace(clone, folder=new).save()
    old = new.with_name("old")
    with suppress(FileNotFoundError):
        clone.folder.rename(old)
    try:
        new.rename(clone.folder)
    except OSError:
        with suppress(OSError):
            old.rename(clone.folder)
        raise
