"""What each URL gave when it was last fetched."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from forage.core import Validators
from forage.store import edition
from forage.store.folders import Folders, digest, names_in, read_json


@dataclass(frozen=True)
class Visit:
    id: str
    checked: float
    validators: Validators | None
    reusable: bool
    edition: str = ""


def record_path(folders: Folders, url: str, variant: str) -> Path:
    return folders.urls / f"{digest(url)}-{digest(variant)}.json"


def remember(
    folders: Folders, url: str, variant: str, id: str, validators: Validators | None, *, reusable: bool
) -> None:
    known = validators or Validators()
    record = {
        "id": id,
        "checked": time.time(),
        "etag": known.etag,
        "last_modified": known.last_modified,
        "reusable": reusable,
        "edition": edition.current(),
    }
    folders.put_json(record_path(folders, url, variant), record)


def last_visit(folders: Folders, url: str, variant: str) -> Visit | None:
    return read_visit(record_path(folders, url, variant))


def visits(folders: Folders, url: str) -> list[Visit]:
    """The last visit in each variant, newest first."""
    prefix = digest(url)
    found = (read_visit(folders.urls / name) for name in names_in(folders.urls) if name.startswith(prefix))
    return sorted(filter(None, found), key=lambda visit: -visit.checked)


def read_visit(path: Path) -> Visit | None:
    record = read_json(path)
    id, checked = record.get("id"), record.get("checked")
    if not (isinstance(id, str) and re.fullmatch(r"[0-9a-f]+", id) and isinstance(checked, int | float)):
        return None
    validators = Validators(str(record.get("etag", "")), str(record.get("last_modified", "")))
    known = validators if validators != Validators() else None
    return Visit(id, checked, known, bool(record.get("reusable")), str(record.get("edition", "")))
