"""One site's database: the pages that it is known to have, what is said of them, and the words of those read.

It is written in whole transactions, so that a run which is killed leaves a state to go on from.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from forage.core import ForageError

State = Literal["unread", "read", "skipped"]
# Raise this when the tables or the folding of words change.
_VERSION = 1
_BUSY_SECONDS = 20
# A piece's row number holds its page's reading, its section and its place; a lead's holds its page.
# A ranking can then add up by page or section without a join.
FIELD_BITS = 20
PAGE_BITS = 24
_SCHEMA = (
    """CREATE TABLE pages (row INTEGER PRIMARY KEY, key TEXT UNIQUE, url TEXT, depth INTEGER, run INTEGER,
        parent TEXT, state TEXT DEFAULT 'unread', note TEXT DEFAULT '', title TEXT DEFAULT '',
        snapshot TEXT DEFAULT '', etag TEXT DEFAULT '', modified TEXT DEFAULT '', checked REAL DEFAULT 0,
        reading INTEGER, content TEXT DEFAULT '')""",
    "CREATE INDEX by_reading ON pages (reading)",
    "CREATE INDEX by_snapshot ON pages (snapshot)",
    "CREATE INDEX by_state ON pages (state)",
    "CREATE TABLE maps (reading INTEGER PRIMARY KEY AUTOINCREMENT, map BLOB)",
    """CREATE VIRTUAL TABLE pieces USING fts5 (name, path, body, span UNINDEXED, title UNINDEXED,
        tokenize = 'porter ascii')""",
    "CREATE TABLE names (piece INTEGER, leaf TEXT, name TEXT, strength REAL)",
    "CREATE INDEX by_leaf ON names (leaf)",
    "CREATE INDEX by_piece ON names (piece)",
    "CREATE TABLE vectors (piece INTEGER PRIMARY KEY, vector BLOB)",
    "CREATE VIRTUAL TABLE leads USING fts5 (label, bag, tokenize = 'porter ascii')",
    "CREATE TABLE said (row INTEGER PRIMARY KEY, hash INTEGER UNIQUE)",
    "CREATE TABLE symbols (leaf TEXT, name TEXT, key TEXT, anchor TEXT, PRIMARY KEY (leaf, name, key))"
    " WITHOUT ROWID",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT)",
    f"PRAGMA user_version = {_VERSION}",
)
_PAGE = "key, url, depth, run, parent, state, note, title, snapshot, etag, modified, checked, reading, row"


class Page(NamedTuple):
    """`run` counts the pages of one shape of address that led here in a row. `note` says why it is unread."""

    key: str
    url: str
    depth: int = 0
    run: int = 0
    parent: str = ""
    state: State = "unread"
    note: str = ""
    title: str = ""
    snapshot: str = ""
    etag: str = ""
    modified: str = ""
    checked: float = 0.0
    reading: int | None = None
    row: int = 0


class Piece(NamedTuple):
    """A passage as words to index. `span` is its lines and columns, and `number` its row within its page."""

    number: int
    name: str
    path: str
    body: str
    span: str
    title: str


class Name(NamedTuple):
    """What a piece defines. `leaf` is the last segment of `name`, in small letters; or a page's title."""

    number: int
    leaf: str
    name: str
    strength: float


class Clue(NamedTuple):
    """Words about a page: a `label` of one part, or a `bag` of all its words."""

    key: str
    hash: int
    label: str
    bag: str = ""


class Symbol(NamedTuple):
    leaf: str
    name: str
    key: str
    anchor: str


class Words(NamedTuple):
    """A page as it is indexed. `content` is a digest of its text alone.

    The rows are each `Piece` and `Name` as a plain tuple, which pickles and binds several times faster.
    """

    content: str
    map: bytes
    pieces: Sequence[tuple[object, ...]]
    names: Sequence[tuple[object, ...]]


@dataclass
class Changes:
    """A visit without `Words` keeps those that the page has, unless it is now skipped."""

    found: list[Page] = field(default_factory=list)
    visits: list[tuple[Page, Words | None]] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


class SiteIndex:
    """Every method blocks. Threads may share one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
                self._db = None

    def fact(self, name: str, default: Any = None) -> Any:
        rows = self._rows("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def counts(self) -> dict[State, int]:
        found = dict(self._rows("SELECT state, count(*) FROM pages GROUP BY state"))
        return {state: found.get(state, 0) for state in get_args(State)}

    def pages(self, state: State | None = None) -> list[Page]:
        return self._pages("state = ?", state) if state else self._pages("1")

    def page(self, key: str) -> Page | None:
        return next(iter(self._pages("key = ?", key)), None)

    def page_with(self, snapshot: str) -> Page | None:
        return next(iter(self._pages("snapshot = ?", snapshot)), None)

    def pages_read_as(self, readings: Iterable[int]) -> dict[int, Page]:
        found = self._pages("reading IN (SELECT value FROM json_each(?))", json.dumps(list(readings)))
        return {page.reading or 0: page for page in found}

    def readings_under(self, prefix: str) -> list[int]:
        query = "SELECT reading FROM pages WHERE reading AND key >= ? AND key < ?"
        return [reading for (reading,) in self._rows(query, prefix, f"{prefix}\x7f")]

    def mentions(self) -> dict[int, int]:
        """How many different things are said of each page, by its row."""
        page = f"id & {(1 << PAGE_BITS) - 1}"
        return dict(self._rows(f"SELECT {page}, count(*) FROM leads_docsize GROUP BY 1"))

    def contents(self) -> dict[str, str]:
        """The key of the page that has each text."""
        return dict(self._rows("SELECT content, key FROM pages WHERE state = 'read'"))

    def map(self, reading: int) -> bytes:
        return next((row[0] for row in self._rows("SELECT map FROM maps WHERE reading = ?", reading)), b"")

    def size(self, table: Literal["pieces", "leads"]) -> int:
        return int(self._rows(f"SELECT count(*) FROM {table}_docsize")[0][0])

    def matches(
        self, table: Literal["pieces", "leads"], query: str, weights: Sequence[float]
    ) -> list[tuple[int, float]]:
        """Each row that an FTS5 `query` finds, with its BM25 under the columns' `weights`."""
        score = f"-bm25({table}, {', '.join(map(str, weights))})"
        return self._rows(f"SELECT rowid, {score} FROM {table} WHERE {table} MATCH ?", query)

    def pieces(self, rows: Iterable[int]) -> dict[int, Piece]:
        query = "SELECT rowid, name, path, body, span, title FROM pieces WHERE rowid = ?"
        return {row: Piece(*found) for row in rows for found in self._rows(query, row)}

    def names(self, leaf: str) -> list[Name]:
        return [Name(*row) for row in self._rows("SELECT * FROM names WHERE leaf = ? LIMIT 2000", leaf)]

    def symbols(self, leaf: str) -> list[Symbol]:
        return [Symbol(*row) for row in self._rows("SELECT * FROM symbols WHERE leaf = ? LIMIT 5000", leaf)]

    def vectors(self, rows: Iterable[int]) -> list[tuple[int, bytes]]:
        chosen = "SELECT * FROM vectors WHERE piece IN (SELECT value FROM json_each(?))"
        return self._rows(chosen, json.dumps(list(rows)))

    def add_vectors(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        with self._writing() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors)

    def use_model(self, name: str) -> None:
        """Another model's vectors mean nothing to this one."""
        if self.fact("model") != name:
            with self._writing() as db:
                db.execute("DELETE FROM vectors")
                db.execute("INSERT OR REPLACE INTO facts VALUES ('model', ?)", (json.dumps(name),))

    def apply(self, changes: Changes) -> list[str]:
        """Returns the snapshots that no page has any more."""
        superseded = []
        with self._writing() as db:
            db.executemany(
                "INSERT OR IGNORE INTO pages (key, url, depth, run, parent) VALUES (?, ?, ?, ?, ?)",
                (page[:5] for page in (*changes.found, *(page for page, _ in changes.visits))),
            )
            for page, words in changes.visits:
                superseded += _record(db, page, words)
            _add_clues(db, changes.clues)
            db.executemany("INSERT OR REPLACE INTO symbols VALUES (?, ?, ?, ?)", changes.symbols)
            facts = ((name, json.dumps(value)) for name, value in changes.facts.items())
            db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts)
            return [id for id in superseded if not self.page_with(id)]

    def _pages(self, condition: str, *values: object) -> list[Page]:
        return list(map(Page._make, self._rows(f"SELECT {_PAGE} FROM pages WHERE {condition}", *values)))

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._connected() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._db = self._db or _connect(self._path)
                yield self._db
            except (sqlite3.Error, OSError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise Damaged("config", f"{self._path} is damaged.", "Add the site again.") from None
                raise ForageError(
                    "config",
                    f"Could not use {self._path}: {error}.",
                    "Check its permissions and free space, or set `store.dir` to another folder.",
                ) from None


class Damaged(ForageError):
    """The database must be made again."""


def _connect(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) == 0:
            _log_ahead(db)
            with db:
                db.execute("BEGIN IMMEDIATE")
                for statement in () if db.execute("PRAGMA user_version").fetchone()[0] else _SCHEMA:
                    db.execute(statement)
        elif version != _VERSION:
            raise ForageError(
                "config", f"A newer forage wrote {path}.", "Upgrade forage, or remove the site."
            )
    except BaseException:
        db.close()
        raise
    return db


def _log_ahead(db: sqlite3.Connection) -> None:
    """Questions then need not wait for a crawl. SQLite does not wait for its lock on this one change."""
    for _attempt in range(100):
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.02)


def _rows_of(reading: int) -> tuple[int, int]:
    return reading << 2 * FIELD_BITS, ((reading + 1) << 2 * FIELD_BITS) - 1


def _record(db: sqlite3.Connection, page: Page, words: Words | None) -> list[str]:
    query = "SELECT reading, snapshot, content FROM pages WHERE key = ?"
    reading, snapshot, content = db.execute(query, (page.key,)).fetchone()
    replaced = reading and (words or page.state != "read")
    if replaced:
        for table, column in (("pieces", "rowid"), ("names", "piece"), ("vectors", "piece")):
            db.execute(f"DELETE FROM {table} WHERE {column} BETWEEN ? AND ?", _rows_of(reading))
        db.execute("DELETE FROM maps WHERE reading = ?", (reading,))
        reading, content = None, ""
    if words:
        reading = db.execute("INSERT INTO maps VALUES (NULL, ?)", (words.map,)).lastrowid
        first, content = _rows_of(reading or 0)[0], words.content
        db.executemany(
            f"INSERT INTO pieces (rowid, name, path, body, span, title) VALUES ({first} + ?, ?, ?, ?, ?, ?)",
            words.pieces,
        )
        db.executemany(f"INSERT INTO names VALUES ({first} + ?, ?, ?, ?)", words.names)
    kept = page.snapshot if words else snapshot if reading else ""
    facts = (page.url, page.state, page.note, page.title, kept, page.etag, page.modified, page.checked)
    db.execute(
        "UPDATE pages SET url = ?, state = ?, note = ?, title = ?, snapshot = ?, etag = ?, modified = ?,"
        " checked = ?, reading = ?, content = ? WHERE key = ?",
        (*facts, reading, content, page.key),
    )
    return [snapshot] if replaced else []


def _add_clues(db: sqlite3.Connection, clues: Sequence[Clue]) -> None:
    """A menu says the same of a page wherever it stands, and is recorded once."""
    if not clues:
        return
    rows = dict(db.execute("SELECT key, row FROM pages"))
    fresh = []
    for clue in clues:
        if clue.key in rows:
            said = db.execute("INSERT OR IGNORE INTO said VALUES (NULL, ?)", (clue.hash,))
            if said.rowcount:
                fresh.append(((said.lastrowid or 0) << PAGE_BITS | rows[clue.key], clue.label, clue.bag))
    db.executemany("INSERT INTO leads (rowid, label, bag) VALUES (?, ?, ?)", fresh)
