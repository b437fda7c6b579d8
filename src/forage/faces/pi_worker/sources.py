"""What the store holds, for `/web sources`. Every function blocks on the disk."""

import time
from pathlib import Path

from forage.core import one_line, printable
from forage.core.text import byte_size
from forage.faces.views import Block
from forage.store import Entry, Store

LISTED_AS_TEXT = 30
VIEWED_CHARS = 200_000
EMPTY = "Nothing is stored yet."


def listing(store: Store, session: str) -> dict[str, object]:
    entries = store.entries(session=session)
    rows = [{"id": e.id, "label": _label(e), "tail": _tail(e), "help": _description(e)} for e in entries]
    return {"title": _title(entries, len(entries)), "sources": rows}


def listing_text(store: Store, session: str) -> str:
    entries = store.entries(session=session)
    rows = [f"{_label(e)}\n    {e.id} · {_description(e)}" for e in entries[:LISTED_AS_TEXT]]
    return "\n".join([_title(entries, LISTED_AS_TEXT), *rows])


def view(store: Store, id: str) -> list[Block]:
    entry = store.entry(id)
    body = printable(_files(entry.path) if entry.kind == "clone" else store.load(id).document.markdown)
    more = len(body) - VIEWED_CHARS
    return [
        *([Block("link", "", one_line(entry.url, 2000))] if entry.url else []),
        Block("note", str(entry.path)),
        Block("markdown" if entry.kind == "page" else "text", body[:VIEWED_CHARS]),
        *([Block("note", f"{more:,} more characters are in the file.")] if more > 0 else []),
    ]


def _title(entries: list[Entry], shown: int) -> str:
    if not entries:
        return EMPTY
    here = sum(entry.in_session for entry in entries)
    cut = f", the first {shown} shown" if len(entries) > shown else ""
    return f"Sources: {len(entries)} stored{cut}" + (f", {here} from this conversation (●)" if here else "")


def _label(entry: Entry) -> str:
    return f"{'●' if entry.in_session else ' '} {one_line(entry.title or entry.url or entry.id, 100)}"


def _tail(entry: Entry) -> str:
    return one_line(entry.url.partition("://")[2].partition("/")[0].removeprefix("www.") or entry.kind, 40)


def _description(entry: Entry) -> str:
    place = one_line(entry.url.partition("://")[2], 200)
    return " · ".join(filter(None, [entry.kind, ago(time.time() - entry.time), byte_size(entry.size), place]))


def ago(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def _files(folder: Path) -> str:
    paths = sorted(path for path in folder.iterdir() if path.name != ".git")
    return "\n".join(path.name + "/" * path.is_dir() for path in paths)
