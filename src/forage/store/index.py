"""A full-text index of the snapshots. It is only a cache: a search brings it up to date, or rebuilds it."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from forage.core import ForageError, Snapshot
from forage.markdown.parsing import parts_of
from forage.passages.indexing import index_query, index_text, longest_word
from forage.passages.words import fold
from forage.store import addresses, inventory, snapshots
from forage.store.folders import Folders, is_id
from forage.store.states import states_in

_Row = tuple[str, str, str]  # A snapshot's id, URL and variant.
# Raise this when the tables or the folding of words change.
_VERSION = 2
_SCHEMA = (
    "CREATE TABLE pages"
    " (row INTEGER PRIMARY KEY, id TEXT UNIQUE, url TEXT, variant TEXT, fetched REAL, state INTEGER)",
    "CREATE INDEX by_url ON pages (url)",
    "CREATE VIRTUAL TABLE words USING fts5 (title, names, body, tokenize = 'porter ascii')",
    "CREATE TABLE listing (state INTEGER)",
    f"PRAGMA user_version = {_VERSION}",
)
_BATCH = 200
_BUSY_SECONDS = 20
_CANDIDATES = 200


def search(
    folders: Folders, question: str, limit: int, literal: bool, progress: Callable[[str], None]
) -> list[Snapshot]:
    """The current snapshots that match best. Where no index can be kept, one is made in memory."""
    if not (query := index_query(question, literal=literal)) or not folders.pages.is_dir():
        return []
    phrase = fold(question) if literal else ""

    def search_in(path: Path | str) -> list[Snapshot]:
        with closing(_connect(path)) as db:
            _catch_up(db, folders, progress)
            rows = chain(_ranked(db, query), _containing(db, question) if literal else ())
            pages = islice(_current_pages(db, folders, rows), _CANDIDATES)
            holding = (page for page in pages if not phrase or phrase in fold(page.document.markdown))
            return list(islice(holding, limit))

    for _attempt in ("as found", "rebuilt"):
        try:
            os.close(os.open(folders.index, os.O_CREAT | os.O_RDONLY, 0o600))
            return search_in(folders.index)
        except (sqlite3.DatabaseError, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY):
                break
            discard(folders)
        except OSError:
            break
    try:
        return search_in(":memory:")
    except sqlite3.Error as error:
        raise ForageError(
            "unsupported",
            f"This Python's SQLite could not search the store: {error}.",
            f"Use a Python whose SQLite has FTS5, or search the files in {folders.pages}.",
        ) from error


def forget(folders: Folders) -> None:
    """Drop the words of removed snapshots now, rather than at the next search."""
    try:
        with closing(_connect(folders.index)) as db:
            _drop(db, _indexed(db).keys() - inventory.page_ids(folders))
            db.execute("INSERT INTO words (words) VALUES ('optimize')")
            db.execute("VACUUM")
    except sqlite3.Error:
        discard(folders)


def discard(folders: Folders) -> None:
    for suffix in ("", "-journal"):
        with suppress(OSError):
            Path(f"{folders.index}{suffix}").unlink()


def _current_pages(db: sqlite3.Connection, folders: Folders, rows: Iterable[_Row]) -> Iterator[Snapshot]:
    seen = set()
    for id, url, variant in rows:
        if id not in seen and id == _current(db, folders, url, variant, id):
            seen.add(id)
            with suppress(FileNotFoundError):
                yield snapshots.read(folders, id)


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        db.execute("PRAGMA synchronous = OFF")
        if _version(db) != _VERSION:
            with db:
                db.execute("BEGIN IMMEDIATE")
                if (version := _version(db)) not in (0, _VERSION):
                    raise sqlite3.DatabaseError("the index has another format")
                for statement in () if version else _SCHEMA:
                    db.execute(statement)
    except BaseException:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _indexed(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT id, state FROM pages"))


def _catch_up(db: sqlite3.Connection, folders: Folders, progress: Callable[[str], None]) -> None:
    states = states_in(folders.pages)
    listing = zlib.crc32("".join(states).encode(errors="replace")) ^ hash(tuple(states.values()))
    if db.execute("SELECT 1 FROM listing WHERE state = ?", (listing,)).fetchone():
        return
    indexed = _indexed(db)
    changed = {id for id, _ in indexed.items() ^ states.items()}
    # Another search may have indexed a page that was stored after this one listed the files.
    changed -= {id for id in changed - states.keys() if snapshots.page_path(folders, id).exists()}
    _drop(db, changed & indexed.keys())
    new = sorted(id for id in changed if id in states and is_id(id))
    for at in range(0, len(new), _BATCH):
        if len(new) > _BATCH:
            progress(f"Indexing stored pages: {at:,} of {len(new):,}")
        with db:
            db.execute("BEGIN IMMEDIATE")
            for id in new[at : at + _BATCH]:
                _add(db, folders, id, states[id])
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM listing")
        db.execute("INSERT INTO listing VALUES (?)", (listing,))


def _add(db: sqlite3.Connection, folders: Folders, id: str, state: int) -> None:
    if db.execute("SELECT 1 FROM pages WHERE id = ?", (id,)).fetchone():
        return  # Another process has just done it.
    try:
        if not snapshots.is_ours(folders, id):
            return
        page = snapshots.read(folders, id)
    except (OSError, ForageError):
        return  # One unreadable file must not hide the others.
    facts = (id, page.url, snapshots.read_variant(folders, id), page.fetched, state)
    row = db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", facts).lastrowid
    document = page.document
    parts = parts_of(document.markdown) if document.parts is None else document.parts
    names = " ".join({name for part in parts if part.kind in ("heading", "entry") for name in part.names})
    words = map(index_text, (f"{document.title} {page.url}", names, document.markdown))
    db.execute("INSERT INTO words (rowid, title, names, body) VALUES (?, ?, ?, ?)", (row, *words))


def _drop(db: sqlite3.Connection, ids: set[str]) -> None:
    if ids:
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("DELETE FROM listing")
            for id in ids:
                db.execute("DELETE FROM words WHERE rowid = (SELECT row FROM pages WHERE id = ?)", (id,))
                db.execute("DELETE FROM pages WHERE id = ?", (id,))


def _ranked(db: sqlite3.Connection, query: str) -> Iterator[_Row]:
    offset, size = 0, _CANDIDATES
    while rows := db.execute(
        "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 4, 2, 1) LIMIT ? OFFSET ?",
        (query, size, offset),
    ).fetchall():
        for row in rows:
            yield from db.execute("SELECT id, url, variant FROM pages WHERE row = ?", row).fetchall()
        if len(rows) < size:
            return
        offset, size = offset + size, size * 4


def _containing(db: sqlite3.Connection, text: str) -> Iterator[_Row]:
    """The index knows only how words begin, so text inside a word takes a scan."""
    scan = "SELECT id, url, variant FROM words JOIN pages ON row = words.rowid WHERE instr(body, ?)"
    yield from db.execute(f"{scan} ORDER BY fetched DESC", (longest_word(text),)).fetchall()


def _current(db: sqlite3.Connection, folders: Folders, url: str, variant: str, id: str) -> str:
    """The id of the newest version of a page, by the record of its last visit or else by the files."""
    if not url:
        return id
    visit = addresses.last_visit(folders, url, variant)
    if visit and snapshots.page_path(folders, visit.id).exists():
        return visit.id
    newest = "SELECT id FROM pages WHERE url = ? AND variant = ? ORDER BY fetched DESC LIMIT 1"
    return str((db.execute(newest, (url, variant)).fetchone() or (id,))[0])
