"""Snapshots, search records and clones: plain files that any number of processes may share."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forage.core import ForageError, Reading, Snapshot, Validators
from forage.store import addresses, edition, inventory, lookup, searches, snapshots, templates, usage
from forage.store.changes import Diff, compare, count_changes
from forage.store.folders import Folders
from forage.store.inventory import Entry, EntryKind

if TYPE_CHECKING:
    from forage.store.sites import Site

__all__ = ["KINDS", "Diff", "Entry", "EntryKind", "Latest", "Store", "count_changes"]

KINDS: tuple[EntryKind, ...] = ("page", "search", "clone")
"""What a user thinks of as their sources. A site's pages were read on the way to an answer."""


@dataclass(frozen=True)
class Latest:
    """What a URL gave at the time `checked`, as that `edition` of forage read it."""

    snapshot: Snapshot
    checked: float
    validators: Validators | None
    reusable: bool
    edition: str = ""

    @property
    def is_outdated(self) -> bool:
        return self.edition != edition.current()


class Store:
    """Every method blocks on the disk. `variant` tells apart readings of one URL, such as by mode."""

    def __init__(self, root: Path) -> None:
        self._folders = Folders(root.absolute())
        self.root = self._folders.root
        self.clones = self._folders.clones
        self.state = self._folders.state

    def save(self, url: str, variant: str, reading: Reading, *, session: str = "") -> Snapshot:
        """Keep a reading. The same address and Markdown give the same snapshot again."""
        folders = self._folders
        with folders.writing():
            snapshot = snapshots.write(folders, reading.url or url, variant, reading)
            addresses.remember(
                folders,
                url,
                variant,
                snapshot.id,
                reading.validators,
                reusable=reading.reusable and not reading.images,
            )
            if variant == "main" and not reading.via:
                templates.learn(folders, url, snapshot)
            if snapshot.url != url:
                # Asked for directly, the final address may go to another reader: findable, not reusable.
                known = addresses.last_visit(folders, snapshot.url, variant)
                if known is None or known.id != snapshot.id:
                    addresses.remember(folders, snapshot.url, variant, snapshot.id, None, reusable=False)
        self.mark_used(snapshot.id, session)
        return snapshot

    def latest(self, url: str, variant: str) -> Latest | None:
        with self._folders.reading(), suppress(FileNotFoundError):
            if visit := addresses.last_visit(self._folders, url, variant):
                snapshot = snapshots.read(self._folders, visit.id)
                if snapshots.is_intact(snapshot):
                    return Latest(snapshot, visit.checked, visit.validators, visit.reusable, visit.edition)
        return None

    def template(self, url: str) -> tuple[frozenset[int], ...]:
        """The lines of other stored pages of the site, for extraction to know what they all repeat."""
        with self._folders.reading():
            return templates.template_for(self._folders, url)

    def confirm(self, url: str, variant: str, *, session: str = "") -> None:
        """The server says that the latest snapshot is still current."""
        with self._folders.writing():
            if visit := addresses.last_visit(self._folders, url, variant):
                addresses.remember(
                    self._folders, url, variant, visit.id, visit.validators, reusable=visit.reusable
                )
                self.mark_used(visit.id, session)

    def retire(self, url: str, variant: str) -> None:
        """The page is gone: its snapshot stays, but answers no more fetches."""
        with self._folders.writing():
            if visit := addresses.last_visit(self._folders, url, variant):
                addresses.remember(self._folders, url, variant, visit.id, None, reusable=False)

    def mark_used(self, id: str, session: str = "") -> None:
        usage.mark(self._folders, id, session)

    def load(self, id: str) -> Snapshot:
        """A page or a search, by its id, the start of its id, its path or its URL."""
        with self._folders.reading():
            try:
                kind, found = lookup.resolve(self._folders, id)
            except ForageError as error:
                from forage.store.sites import find_snapshot

                if error.kind == "not_found" and (page := find_snapshot(self._folders, id)):
                    return page
                raise
            try:
                return (snapshots.read if kind == "page" else searches.read)(self._folders, found)
            except FileNotFoundError:
                raise lookup.missing(f'with the id "{found}"') from None

    def sites(self) -> "list[Site]":
        from forage.store.sites import all_sites

        return list(all_sites(self._folders))

    def site(self, address: str) -> "Site":
        from forage.store.sites import Site

        return Site.at(self._folders, address)

    def search(
        self,
        question: str,
        *,
        limit: int,
        literal: bool = False,
        progress: Callable[[str], None] = lambda text: None,
    ) -> list[Snapshot]:
        """The pages that match best, each in its newest version. `literal` wants the words as they stand."""
        from forage.store import index

        with self._folders.reading():
            return index.search(self._folders, question, limit, literal, progress)

    def record_search(self, record: dict[str, Any], *, session: str = "") -> Path:
        """The file's stem is the search's id. `query` becomes its title, and `load` gives its `text`."""
        with self._folders.writing():
            path = searches.write(self._folders, record)
        self.mark_used(path.stem, session)
        return path

    def entries(self, *, kinds: Sequence[EntryKind] = KINDS, session: str = "") -> list[Entry]:
        """Newest first, after those that the conversation `session` used."""
        with self._folders.reading():
            return inventory.entries(self._folders, tuple(kinds), session)

    def entry(self, id: str) -> Entry:
        """As `load` finds it, or a clone by its id or path."""
        with self._folders.reading():
            return inventory.describe(self._folders, *lookup.resolve(self._folders, id, clones=True))

    def remove(self, id: str) -> Entry:
        entry = self.entry(id)
        self._delete([entry])
        return entry

    def prune(
        self,
        *,
        older_than: float | None = None,
        max_bytes: int | None = None,
        kinds: Sequence[EntryKind] | None = None,
        dry_run: bool = False,
    ) -> list[Entry]:
        """Remove what was not used for `older_than` seconds, then the least recently used until the
        rest takes at most `max_bytes`. With neither, only the leavings of killed writers go.

        Sites that the user keeps go only when `kinds` names "site".
        """
        now, doomed = time.time(), []
        spared = {site.id for site in self.sites() if site.kept} if kinds is None else set()
        entries = self.entries(kinds=(*KINDS, "site") if kinds is None else kinds)
        entries = sorted((entry for entry in entries if entry.id not in spared), key=lambda entry: entry.used)
        size = sum(entry.size for entry in entries)
        for entry in entries:
            idle = older_than is not None and now - entry.used >= older_than
            if idle or (max_bytes is not None and size > max_bytes):
                doomed.append(entry)
                size -= entry.size
        if not dry_run:
            self._delete(doomed)
            with self._folders.removing():
                inventory.tidy(self._folders)
        return doomed

    def diff(self, old: str, new: str = "") -> Diff:
        """Compare two snapshots or, given one, that one with the version stored before it."""
        first = self.load(old)
        if new:
            return compare(first, self.load(new))
        with self._folders.reading():
            variant = snapshots.read_variant(self._folders, first.id)
            ids = lookup.versions(self._folders, first.url) if first.url else []
            ids = [id for id in ids if snapshots.read_variant(self._folders, id) == variant]
            visit = addresses.last_visit(self._folders, first.url, variant)
        others = [id for id in ids if id != first.id]
        if not others:
            raise ForageError(
                "not_found",
                f"The store has no other version of {first.url or first.id}.",
                "Refresh the page, or name two ids.",
            )
        # A page that went back to earlier content is current under its old id.
        earlier = others if visit and visit.id == first.id else ids[ids.index(first.id) + 1 :]
        return compare(self.load(earlier[0]), first) if earlier else compare(first, self.load(others[-1]))

    def _delete(self, entries: list[Entry]) -> None:
        with self._folders.removing():
            for entry in entries:
                inventory.delete(self._folders, entry)
            templates.forget_removed(self._folders)
            if any(entry.kind == "page" for entry in entries) and self._folders.index.exists():
                from forage.store import index

                index.forget(self._folders)
