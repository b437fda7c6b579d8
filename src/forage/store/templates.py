"""The lines of the first few pages stored from each site, by which its template is known."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from forage.core import Snapshot
from forage.markdown.prints import Template, line_prints
from forage.store.folders import Folders, digest, ids_in, is_id, read_json
from forage.store.snapshots import page_path

_VERSION = 1
_MOST_PAGES = 8
# Sites change their wording, so older pages make room for new ones.
_LIFE_SECONDS = 30 * 86_400


def template_for(folders: Folders, url: str) -> Template:
    """Only the pages that came before this one count, so that reading it again gives the same text."""
    name, earlier = _page_name(url), []
    for page in _pages(folders, _record_path(folders, url)):
        if page["name"] == name:
            break
        earlier.append(frozenset(page["prints"]))
    return tuple(earlier)


def learn(folders: Folders, url: str, snapshot: Snapshot) -> None:
    path, name = _record_path(folders, url), _page_name(url)
    pages = _pages(folders, path)
    if len(pages) < _MOST_PAGES and all(page["name"] != name for page in pages):
        prints = sorted(line_prints(snapshot.document.markdown))
        pages.append({"id": snapshot.id, "name": name, "stored": time.time(), "prints": prints})
        folders.put_json(path, {"template": _VERSION, "pages": pages})


def forget_removed(folders: Folders) -> None:
    """Drops the record of a site once none of its pages is left. Writes nothing, so a disk may be full."""
    for site in ids_in(folders.root / "templates", ".json"):
        path = folders.root / "templates" / f"{site}.json"
        if read_json(path).get("template") == _VERSION and not _pages(folders, path):
            with suppress(FileNotFoundError):
                path.unlink()


def _record_path(folders: Folders, url: str) -> Path:
    return folders.root / "templates" / f"{digest(urlsplit(url).netloc)}.json"


def _page_name(url: str) -> str:
    """Equal for a page's versions and translations, which differ in an earlier folder or in the query."""
    path = re.sub(r"(?:/index)?(?:\.[a-z]+)?/*$", "", urlsplit(url).path.lower()[-500:], count=1)
    return digest(path.rpartition("/")[2])


def _pages(folders: Folders, path: Path) -> list[dict[str, Any]]:
    record = read_json(path)
    pages = record.get("pages") if record.get("template") == _VERSION else None
    return [page for page in pages if _still_counts(folders, page)] if isinstance(pages, list) else []


def _still_counts(folders: Folders, page: object) -> bool:
    match page:
        case {"id": str(id), "name": str(), "stored": float(stored), "prints": list(prints)}:
            is_whole = is_id(id) and set(map(type, prints)) <= {int}
            return is_whole and time.time() - stored < _LIFE_SECONDS and page_path(folders, id).exists()
    return False
