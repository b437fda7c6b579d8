"""A snapshot on disk: Markdown under front matter, beside a JSON file for what is not text."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from forage.core import Document, Reading, Snapshot, one_line, printable
from forage.core.patterns import regex
from forage.store import maps
from forage.store.folders import FORMAT, Folders, check_format, digest, read_json

# Wider than what we write: a note-taking program adds lists, and reorders and unquotes the fields.
_FRONT_MATTER = regex(r"--- *\n((?:(?:[\w-]+:|[ #]|- ).*\n|\n){1,500})--- *\n")
_FORMAT_ROW = regex(r"(?m)^format: \d+$")
_ORIGINAL_SUFFIXES = (".zip", ".tar", ".pdf", ".bin")
_HEAD_BYTES = 32_768


def page_path(folders: Folders, id: str) -> Path:
    return folders.pages / f"{id}.md"


def sidecar_path(folders: Folders, id: str) -> Path:
    return folders.pages / f"{id}.json"


def write(folders: Folders, url: str, variant: str, reading: Reading) -> Snapshot:
    url = printable(url)
    markdown = printable(reading.document.markdown).removesuffix("\n")
    id = digest(url, markdown)
    try:
        stored = read(folders, id)
    except FileNotFoundError:
        stored = None
    intact = stored is not None and is_intact(stored)

    document = reading.document
    sidecar = {"variant": variant, "notes": list(document.notes), "anchors": dict(document.anchors)}
    if reading.original is not None:
        suffix = reading.original_suffix if reading.original_suffix in _ORIGINAL_SUFFIXES else ".bin"
        sidecar["original"] = suffix
        if not (original := folders.pages / f"{id}{suffix}").exists():
            folders.put(original, reading.original)
    # The Markdown comes last: once it exists, so does everything that it needs.
    known = read_json(sidecar_path(folders, id))
    if intact:
        # The same text may come from another variant, which neither renames it nor takes its original.
        sidecar = {**known, **sidecar, "variant": known.get("variant", variant)}
    if not intact or sidecar != known:
        folders.put_json(sidecar_path(folders, id), sidecar)
    same_lines = markdown.count("\n") == document.markdown.removesuffix("\n").count("\n")
    maps.write(folders, id, document.parts if same_lines else None)
    if not intact:
        text = f"{front_matter(url, reading)}{markdown}\n"
        folders.put(page_path(folders, id), text.encode(), replace=stored is not None)
    return read(folders, id)


def front_matter(url: str, reading: Reading) -> str:
    document = reading.document
    fields = {
        "url": url,
        "title": one_line(document.title),
        "fetched": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "author": one_line(document.author),
        "date": one_line(document.date),
        "language": one_line(document.language),
        "via": one_line(reading.via),
    }
    # A JSON string is valid YAML and holds no line end, so a page cannot add fields.
    rows = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    return f"---\nformat: {FORMAT}\n{''.join(rows)}---\n"


def read(folders: Folders, id: str) -> Snapshot:
    path = page_path(folders, id)
    text = _decode(path.read_bytes())
    fields, start = _fields(text, path)
    sidecar = read_json(sidecar_path(folders, id))
    anchors, notes = sidecar.get("anchors"), sidecar.get("notes")
    document = Document(
        markdown=text[start:].removesuffix("\n"),
        title=fields.get("title", ""),
        author=fields.get("author", ""),
        date=fields.get("date", ""),
        language=fields.get("language", ""),
        notes=tuple(map(str, notes)) if isinstance(notes, list) else (),
        anchors={k: v for k, v in anchors.items() if isinstance(v, int)} if isinstance(anchors, dict) else {},
    )
    snapshot = Snapshot(
        id=id,
        url=fields.get("url", ""),
        path=path,
        fetched=fetched_time(fields, path),
        document=document,
        first_line=text.count("\n", 0, start) + 1,
        via=fields.get("via", ""),
        original=_original(folders, id, sidecar),
    )
    # The lines of an edited file are no longer those of its map.
    parts = maps.read(folders, id) if is_intact(snapshot) else None
    return snapshot if parts is None else replace(snapshot, document=replace(document, parts=parts))


def is_intact(snapshot: Snapshot) -> bool:
    """A file that was edited or cut short no longer matches its name."""
    return digest(snapshot.url, snapshot.document.markdown) == snapshot.id


def read_fields(path: Path) -> dict[str, str]:
    """The front matter alone, without reading a long page to its end."""
    with path.open("rb") as file:
        return _fields(_decode(file.read(_HEAD_BYTES)), path)[0]


def read_variant(folders: Folders, id: str) -> str:
    return str(read_json(sidecar_path(folders, id)).get("variant", ""))


def read_original(folders: Folders, id: str) -> Path | None:
    return _original(folders, id, read_json(sidecar_path(folders, id)))


def _original(folders: Folders, id: str, sidecar: dict[str, Any]) -> Path | None:
    suffix = str(sidecar.get("original"))
    return folders.pages / f"{id}{suffix}" if suffix in _ORIGINAL_SUFFIXES else None


def is_ours(folders: Folders, id: str) -> bool:
    """Another program may name its files as we do. Of a damaged snapshot, one of the two parts will tell."""
    if "format" in read_json(sidecar_path(folders, id)):
        return True
    with suppress(FileNotFoundError):
        return "fetched" in read_fields(page_path(folders, id))
    return False


def fetched_time(fields: dict[str, str], path: Path) -> float:
    try:
        return datetime.fromisoformat(fields.get("fetched", "")).astimezone(UTC).timestamp()
    except ValueError:
        return path.stat().st_mtime


def _decode(data: bytes) -> str:
    return printable(data.decode("utf-8-sig", errors="replace"))


def _fields(text: str, path: Path) -> tuple[dict[str, str], int]:
    """The front matter's fields, and the offset of the Markdown."""
    match = _FRONT_MATTER.match(text)
    if not (match and _FORMAT_ROW.search(match[1])):
        return {}, 0
    fields: dict[str, Any] = {}
    for row in match[1].split("\n"):
        name, _, value = row.partition(": ")
        try:
            fields[name] = json.loads(value)
        except ValueError:
            fields[name] = value.strip().removeprefix("'").removesuffix("'")
    check_format(fields.get("format"), path)
    return {name: value for name, value in fields.items() if isinstance(value, str)}, match.end()
