"""A snapshot's map of parts, in a file of its own so that listing the store never parses it."""

import json
from pathlib import Path
from typing import get_args

from forage.core.parts import Part, PartKind, from_rows
from forage.store.folders import Folders, read_json

# A map of another version is ignored, and the Markdown is parsed instead.
VERSION = 1


def map_path(folders: Folders, id: str) -> Path:
    return folders.pages / f"{id}.map"


def write(folders: Folders, id: str, parts: tuple[Part, ...] | None) -> None:
    if parts is None:
        map_path(folders, id).unlink(missing_ok=True)
    elif parts != read(folders, id):
        text = json.dumps({"version": VERSION, "parts": parts}, ensure_ascii=False, separators=(",", ":"))
        folders.put(map_path(folders, id), f"{text}\n".encode(errors="replace"), durable=False)


def read(folders: Folders, id: str) -> tuple[Part, ...] | None:
    """None when the map is missing or damaged."""
    record = read_json(map_path(folders, id))
    try:
        parts = from_rows(record["parts"])
        return parts if record["version"] == VERSION and all(map(_is_sound, parts)) else None
    except (KeyError, TypeError, ValueError):
        return None


_KINDS = frozenset(get_args(PartKind))


def _is_sound(part: Part) -> bool:
    """Raises TypeError for words that are not text."""
    "".join((*part.names, *part.anchors, part.shown_as))
    return part.kind in _KINDS and type(part.start + part.body + part.end + part.level) is int
