"""Listing and removing what a store holds: pages, searches and clones."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from forage.core.text import counted
from forage.store import addresses, maps, searches, snapshots, usage
from forage.store.folders import Folders, ids_in, is_abandoned, names_in

EntryKind = Literal["page", "search", "clone", "site"]


@dataclass(frozen=True)
class Entry:
    """One stored thing. A clone's id is `<host>/<owner>/<repo>@<ref>`; a search's title is its query.

    `time` is when it was stored and `used` when it was last read, in seconds since 1970; `size` is in bytes.
    """

    kind: EntryKind
    id: str
    title: str
    url: str
    path: Path
    time: float
    used: float
    size: int
    in_session: bool = False

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path)}


def page_ids(folders: Folders) -> list[str]:
    return ids_in(folders.pages, ".md")


def search_ids(folders: Folders) -> list[str]:
    return [id for id in ids_in(folders.searches, ".json") if id.startswith(searches.ID_PREFIX)]


def clone_ids(folders: Folders) -> list[str]:
    found = (path.relative_to(folders.clones) for path in folders.clones.glob("*/*/*@*") if path.is_dir())
    return [path.as_posix() for path in found if not path.name.startswith(".")]


def site_ids(folders: Folders) -> list[str]:
    from forage.store.sites import all_sites

    return [site.id for site in all_sites(folders)]


def describe(folders: Folders, kind: EntryKind, id: str, session: frozenset[str] = frozenset()) -> Entry:
    if kind == "clone":
        path = folders.clones / id
        files = _stats(Path(folder, name) for folder, _, names in os.walk(path) for name in names)
        stored = max((file.st_mtime for file in files), default=path.stat().st_mtime)
        used = max(stored, path.stat().st_mtime)
        url = f"https://{id.partition('@')[0]}"
        return Entry(kind, id, id.partition("/")[2], url, path, stored, used, sum(f.st_size for f in files))
    if kind == "site":
        from forage.store.sites import Site

        site = Site(folders, id).summary()
        title = counted(site.pages, "page") + (", kept" if site.kept else "")
        return Entry(kind, id, title, site.address, site.path, site.updated, site.used, site.size)
    if kind == "search":
        search = searches.read(folders, id)
        title, when, size = search.document.title, search.fetched, search.path.stat().st_size
        return Entry(kind, id, title, "", search.path, when, when, size, id in session)
    path = snapshots.page_path(folders, id)
    fields = snapshots.read_fields(path)
    files = _stats(iter(_page_files(folders, id)))
    return Entry(
        kind,
        id,
        fields.get("title", ""),
        fields.get("url", ""),
        path,
        snapshots.fetched_time(fields, path),
        max((file.st_mtime for file in files), default=0.0),
        sum(file.st_size for file in files),
        id in session,
    )


def entries(folders: Folders, kinds: tuple[EntryKind, ...], session: str) -> list[Entry]:
    used = usage.used_in(usage.session_path(folders, session)) if session else frozenset()
    listers = {"page": page_ids, "search": search_ids, "clone": clone_ids, "site": site_ids}
    found = []
    for kind in kinds:
        for id in listers[kind](folders):
            with suppress(FileNotFoundError):  # Another process removed it meanwhile.
                if kind != "page" or snapshots.is_ours(folders, id):
                    found.append(describe(folders, kind, id, used))
    return sorted(found, key=lambda entry: (not entry.in_session, -entry.time, -entry.used))


def delete(folders: Folders, entry: Entry) -> None:
    if entry.kind == "page":
        for path in _page_files(folders, entry.id):
            path.unlink(missing_ok=True)
    elif entry.kind == "search" or entry.path.is_symlink():
        entry.path.unlink(missing_ok=True)
    else:
        _remove_tree(entry.path)


def tidy(folders: Folders) -> None:
    """Remove what killed writers left, and the records of things that are gone."""
    for folder in (folders.staging, folders.state):
        folders.sweep(folder)
    for clone in folders.clones.glob("*/*/.*.part"):
        with suppress(OSError):
            if time.time() - clone.stat().st_mtime > 86_400 and clone.is_dir() and not clone.is_symlink():
                _remove_tree(clone)
    pages = set(page_ids(folders))
    orphans = (id for id in ids_in(folders.pages, ".json") if id not in pages)
    leftovers = [
        path for id in orphans if snapshots.is_ours(folders, id) for path in _page_files(folders, id)
    ]
    # An earlier release that shares the store removes a page, but does not know its map.
    strays = (id for id in ids_in(folders.pages, ".map") if id not in pages)
    leftovers += [maps.map_path(folders, id) for id in strays if maps.read(folders, id) is not None]
    for name in names_in(folders.urls):
        visit = addresses.read_visit(folders.urls / name)
        if visit and visit.id not in pages:
            leftovers.append(folders.urls / name)
    stored = pages.union(search_ids(folders))
    sessions = (folders.sessions / f"{id}.txt" for id in ids_in(folders.sessions, ".txt"))
    leftovers += [path for path in sessions if stored.isdisjoint(usage.used_in(path))]
    for path in leftovers:
        with suppress(FileNotFoundError):
            if is_abandoned(path):
                path.unlink()


def _page_files(folders: Folders, id: str) -> list[Path]:
    """The Markdown is first, so an interrupted removal leaves no page without its parts."""
    original = snapshots.read_original(folders, id)
    companions = [original, maps.map_path(folders, id), snapshots.sidecar_path(folders, id)]
    return [snapshots.page_path(folders, id), *filter(None, companions)]


def _stats(paths: Iterator[Path]) -> list[os.stat_result]:
    found = []
    for path in paths:
        with suppress(FileNotFoundError):
            found.append(path.lstat())
    return found


def _remove_tree(root: Path) -> None:
    if os.name == "nt":  # Git makes its objects read-only, which stops Windows from deleting them.
        for path in root.rglob("*"):
            if not path.is_symlink():
                path.chmod(stat.S_IWRITE)
    shutil.rmtree(root)
