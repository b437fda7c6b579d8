"""The record that each search leaves."""

import json
import time
from pathlib import Path
from typing import Any

from forage.core import Document, Snapshot, one_line, printable
from forage.store.folders import Folders, check_format, digest, read_json

# Not a hex digit, so no search shares a prefix with a snapshot.
ID_PREFIX = "s"


def record_path(folders: Folders, id: str) -> Path:
    return folders.searches / f"{id}.json"


def write(folders: Folders, record: dict[str, Any]) -> Path:
    now = time.time()
    id = ID_PREFIX + digest(repr(now), repr(record))[1:]
    path = record_path(folders, id)
    folders.put_json(path, {**record, "id": id, "time": now})
    return path


def read(folders: Folders, id: str) -> Snapshot:
    """The search as a document, so that it can be read like a page."""
    path = record_path(folders, id)
    written = path.stat().st_mtime
    record = read_json(path)
    check_format(record.get("format"), path)
    when = record.get("time")
    return Snapshot(
        id=id,
        url="",
        path=path,
        fetched=when if isinstance(when, int | float) else written,
        document=Document(printable(_text(record)), title=one_line(str(record.get("query", "")))),
        first_line=1,
    )


def _text(record: dict[str, Any]) -> str:
    if isinstance(text := record.get("text"), str) and text:
        return text
    return json.dumps(record, ensure_ascii=False, indent=1)
