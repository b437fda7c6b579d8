"""A repository or folder: from a clone where possible, and else through the API."""

import asyncio
import os
import posixpath
import time
from dataclasses import replace
from typing import Any

from forage.core import Document, ForageError, Reading, Target, one_line
from forage.core.programs import GIT
from forage.core.text import counted
from forage.readers.github import clones
from forage.readers.github.address import Address, OtherKind, is_repository
from forage.readers.github.api import Api, not_found
from forage.readers.github.clones import Clone
from forage.readers.github.git import Git, Moved
from forage.readers.github.listing import read_listing
from forage.readers.github.overview import MAX_README, overview, readme_in
from forage.readers.github.refs import Place, path_under, resolve_with_git
from forage.readers.github.settings import CLONE, MAX_REPO_MB, RECHECK_SECONDS

# The rest of the deadline is kept for the API's listing.
_CLONING_SHARE = 0.75
_SIZE_CHECK_SECONDS = 8


async def read_repository(address: Address, target: Target, api: Api) -> Reading:
    ctx = api.ctx
    if not ctx.setting(CLONE):
        return await read_listing(address, api)
    if not ctx.which(GIT):
        api.missed("A local copy", GIT.missing(), "was not made")
        return await read_listing(address, api)

    known = await ctx.offload(_last_clone, api, address)
    if known and not target.refresh:
        clone, place = known
        if 0 <= time.time() - clone.confirmed[place.spelled] < ctx.setting(RECHECK_SECONDS):
            return await _reading(api, address, clone, place)
    try:
        address, clone, place = await _current_clone(address, target, api)
    except ForageError as error:
        if error.kind in ("refused", "not_found"):
            raise
        if known:
            api.note(f"The clone could not be refreshed, so it may be behind. {error}")
            return await _reading(api, address, *known)
        api.missed("A local copy", error, "was not made")
        return await read_listing(address, api, oversized=error.kind == "too_large")
    return await _reading(api, address, clone, place)


def _last_clone(api: Api, address: Address) -> tuple[Clone, Place] | None:
    """The clone that this address last led to, found without the network."""
    found = []
    for clone in clones.clones_of(api.ctx.clones, address):
        for spelled, when in clone.confirmed.items():
            path = path_under(spelled, address.rest)
            if path is not None and (not path or _paths_in(clone, path)):
                found.append((when, clone, Place(clone.ref, clone.commit, path, spelled)))
    return max(found, key=lambda entry: entry[0])[1:] if found else None


async def _current_clone(address: Address, target: Target, api: Api) -> tuple[Address, Clone, Place]:
    ctx = api.ctx
    try:
        async with asyncio.timeout(ctx.remaining() * _CLONING_SHARE):
            with ctx.scratch() as home:
                git = Git(api, address, home)
                try:
                    place = await resolve_with_git(git, api)
                except Moved:
                    git = Git(api, await _new_address(address, api), home)
                    place = await resolve_with_git(git, api)
                return git.address, await _clone(git, place, target, api), place
    except Moved:
        message = "The remote redirected git, which is not followed."
        raise ForageError("unsupported", message, "Use the repository's new address.") from None
    except TimeoutError:
        raise ForageError("timeout", "Cloning took too long.", hint="Raise fetch.slow_timeout.") from None
    except OSError as error:
        message = f"The clone could not be written under {ctx.clones}: {error.strerror or error}."
        raise ForageError("config", message, hint="Check store.dir and its free space.") from None


async def _new_address(address: Address, api: Api) -> Address:
    """The API's redirect is followed under the guard, and its reply gives the new name."""
    owner, _, repository = str((await api.repository(address)).get("full_name")).partition("/")
    if not is_repository(owner, repository):
        raise Moved
    moved = replace(address, owner=owner, repository=repository)
    if moved != address:
        api.note(f"{address.name} is now {moved.name}.")
    return moved


async def _clone(git: Git, place: Place, target: Target, api: Api) -> Clone:
    ctx = api.ctx
    folder = clones.folder_for(ctx.clones, git.address, place.ref)
    async with clones.exclusive(folder):
        old = await ctx.offload(clones.load, folder)
        if old and old.commit == place.commit and (not target.refresh or await ctx.offload(old.is_intact)):
            await ctx.offload(old.confirm, place.spelled)
            return old
        limit = ctx.setting(MAX_REPO_MB) << 20
        about = await _about(git.address, api)
        kilobytes = about.get("size")
        if isinstance(kilobytes, int) and kilobytes << 10 > limit:
            raise clones.too_large(limit)
        ctx.progress(f"Cloning {git.address.name}")
        return await clones.make(
            ctx, git, place, folder, one_line(str(about.get("description") or "")), limit
        )


async def _about(address: Address, api: Api) -> dict[str, Any]:
    """Cloning needs no API quota, so it goes ahead without this."""
    try:
        return await asyncio.wait_for(
            api.repository(address), min(_SIZE_CHECK_SECONDS, api.ctx.remaining() / 4)
        )
    except (ForageError, TimeoutError):
        return {}


async def _reading(api: Api, address: Address, clone: Clone, place: Place) -> Reading:
    if place.path in clone.sizes:
        raise OtherKind
    reading = await api.reading(lambda: _document(address, clone, place), via="git clone")
    # A stored copy would go on naming the folder after it was pruned.
    return replace(reading, reusable=False)


def _paths_in(clone: Clone, folder: str) -> list[str]:
    paths = [*clone.sizes, *(f"{path}/" for path in clone.submodules)]
    return [path for path in paths if path.startswith(f"{folder}/")] if folder else paths


def _document(address: Address, clone: Clone, place: Place) -> Document:
    paths = _paths_in(clone, place.path)
    if place.path and not paths:
        raise not_found(f"file or folder {one_line(place.path)!r} in {address.name} at {place.ref}")
    clone.mark_used()
    files = [path for path in paths if path in clone.sizes]
    notes = [f"Search and read its {counted(len(files), 'file')} in {clone.folder / place.path}"]
    if len(files) < len(paths):
        notes.append(f"Not fetched: {counted(len(paths) - len(files), 'submodule')} (see .gitmodules).")
    readme = None
    if name := readme_in(place.path, files):
        try:
            readme = (name, clone.read(_through_links(clone, name), MAX_README + 1))
        except OSError:
            notes.append("The README is left out: it is a link to no file of the repository, or was removed.")
    return overview(address, place, clone.description, paths, readme, notes)


def _through_links(clone: Clone, path: str) -> str:
    """Links are followed among the committed paths, never on the disk."""
    for _ in range(8):
        if path not in clone.sizes:
            break
        if path not in clone.links:
            return path
        path = posixpath.normpath(
            posixpath.join(posixpath.dirname(path), os.fsdecode(clone.read(path, 4096)))
        )
    raise FileNotFoundError(path)
