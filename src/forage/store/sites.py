"""Documentation sites. Each has a folder of its own, so that its pages stay out of the user's sources."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from forage.core import Document, ForageError, Reading, Snapshot
from forage.core.parts import from_rows
from forage.core.routes import is_route
from forage.core.urls import page_key
from forage.store import edition, snapshots
from forage.store.folders import Folders, digest, ids_in, read_json
from forage.store.site_index import Changes, Page, SiteIndex
from forage.system.files import make_private_dir

_RECORD = "site.json"


@dataclass(frozen=True)
class SiteSummary:
    """`address` is the folder that bounds the site, and `names` the other ways in which it was asked for.

    A site that is `kept` was added by the user; the others hold what questions have needed.
    """

    id: str
    address: str
    names: tuple[str, ...]
    kept: bool
    pages: int
    unread: int
    updated: float
    used: float
    size: int
    path: Path

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path), "names": list(self.names)}


class Site:
    """Every method blocks. Nothing is on disk until `describe` is called."""

    def __init__(self, store: Folders, id: str) -> None:
        self.id = id
        self._store = store
        self._folders = Folders(store.root / "sites" / id)
        self.path = self._folders.root
        self.index = SiteIndex(self.path / "index.sqlite")
        self.record = read_json(self.path / _RECORD)

    @classmethod
    def at(cls, store: Folders, address: str) -> "Site":
        return cls(store, digest("site", address))

    @property
    def address(self) -> str:
        return str(self.record.get("address", ""))

    @property
    def kept(self) -> bool:
        return bool(self.record.get("kept"))

    @property
    def is_whole(self) -> bool:
        """Every page was tried when it was kept, so a question need try none again."""
        return bool(self.record.get("whole"))

    @property
    def names(self) -> dict[str, Any]:
        """For each way in which the site was asked for: when that was settled, and the notes about it."""
        names = self.record.get("names")
        return {k: v for k, v in names.items() if isinstance(v, dict)} if isinstance(names, dict) else {}

    def describe(self, **facts: Any) -> None:
        with self._store.writing():
            self.record = {"edition": edition.current()} | read_json(self.path / _RECORD) | facts
            make_private_dir(self._folders.pages)
            self._store.put_json(self.path / _RECORD, self.record)

    def is_current(self) -> bool:
        """False when another release read its pages, so that "not modified" is no reason to keep one."""
        return bool(self.record.get("edition") == edition.current())

    def finish(self, *, whole: bool, renewed: bool) -> None:
        self.describe(updated=time.time(), whole=whole, **({"edition": edition.current()} if renewed else {}))

    def mark_used(self) -> None:
        with suppress(OSError):
            os.utime(self.path / _RECORD)

    def close(self) -> None:
        self.index.close()

    def save(self, changes: Changes, files: dict[str, bytes]) -> None:
        """`files` are snapshots by id. They come first: the database names none that is not whole."""
        with self._store.writing():
            for id, data in files.items():
                handle = os.open(self._folders.pages / f"{id}.md", _CREATE, 0o600)
                with os.fdopen(handle, "wb") as file:
                    file.write(data)
                    file.truncate()
            for id in self.index.apply(changes):
                snapshots.page_path(self._folders, id).unlink(missing_ok=True)

    def snapshot(self, page: Page) -> Snapshot | None:
        """None when its file was removed or edited."""
        with self._store.reading(), suppress(FileNotFoundError):
            snapshot = snapshots.read(self._folders, page.snapshot)
            if snapshots.is_intact(snapshot) and (stored := self.index.map(page.reading or 0)):
                parts, anchors = json.loads(stored)
                document = replace(snapshot.document, parts=from_rows(parts), anchors=anchors)
                return replace(snapshot, document=document)
        return None

    def holds(self, id: str) -> bool:
        return snapshots.page_path(self._folders, id).is_file()

    def summary(self) -> SiteSummary:
        counts = {"read": 0, "unread": 0}
        with suppress(ForageError), closing(self.index):
            counts = {str(state): count for state, count in self.index.counts().items()}
        size = 0
        for folder in (self.path, self._folders.pages):
            with suppress(FileNotFoundError), os.scandir(folder) as files:
                size += sum(file.stat().st_size for file in files if file.is_file())
        used = (self.path / _RECORD).stat().st_mtime
        updated = self.record.get("updated")
        return SiteSummary(
            self.id,
            self.address,
            tuple(name for name in self.names if name != self.address),
            self.kept,
            counts["read"],
            counts["unread"],
            updated if isinstance(updated, float) else used,
            used,
            size,
            self.path,
        )

    def forget_pages(self) -> None:
        """Start again, after damage to the database."""
        self.close()
        with self._store.removing():
            for file in (*self.path.glob("index.sqlite*"), *self._folders.pages.glob("*.md")):
                file.unlink(missing_ok=True)

    def remove(self) -> None:
        self.close()
        with self._store.removing():
            shutil.rmtree(self.path)


# Not truncated first: a snapshot that is written again has the same length, and may be being read.
_CREATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)


def all_sites(store: Folders) -> Iterator[Site]:
    with store.reading():
        found = [Site(store, id) for id in ids_in(store.root / "sites", "")]
    return (site for site in found if site.address)


def as_file(url: str, document: Document) -> tuple[str, bytes, bytes]:
    """The id, file and map of a snapshot, for a document that is printable and has its parts."""
    text = f"{snapshots.front_matter(url, Reading(document))}{document.markdown}\n"
    parts = json.dumps([document.parts, dict(document.anchors)], separators=(",", ":"))
    return digest(url, document.markdown), text.encode(), parts.encode()


def find_snapshot(store: Folders, reference: str) -> Snapshot | None:
    """A site's page, by its id, its file or its address."""
    url = reference.strip().strip("\"'`<>")
    url = url if is_route(url.partition("#")[2]) else url.partition("#")[0]
    id = url.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".md")
    for site in all_sites(store):
        with closing(site), suppress(ForageError):
            if "://" in url:
                page = site.index.page(page_key(url)) if url.startswith(site.address[:-1]) else None
            else:
                page = site.index.page_with(id) if id.isalnum() and site.holds(id) else None
            if page and page.state == "read" and (snapshot := site.snapshot(page)):
                site.mark_used()
                return snapshot
    return None
