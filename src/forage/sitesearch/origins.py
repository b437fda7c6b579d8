"""Where a site's pages come from: the web, a local folder, or texts that a registry gave."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from forage.core import ForageError, Reply
from forage.core.http import TEXT_LIMIT

Kind = Literal["web", "folder", "repository", "texts"]
_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "text/markdown"),
    **dict.fromkeys((".rst", ".adoc"), "text/plain"),
}


@dataclass(frozen=True)
class Place:
    """What a name resolved to. With `whole`, `address` bounds the site as a folder would."""

    address: str
    kind: Kind = "web"
    whole: bool = False
    texts: Mapping[str, Reply] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def type_of(name: str) -> str:
    """Empty for a file that is no documentation."""
    return _TYPES.get(f".{name.rpartition('.')[2].lower()}", "")


def text_reply(url: str, text: bytes, kind: str) -> Reply:
    return Reply(200, {"content-type": kind}, text, url)


def local_path(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def local_files(root: str) -> list[str]:
    found = []
    for folder, folders, names in os.walk(local_path(root)):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        found += [Path(folder, name).as_uri() for name in sorted(names) if type_of(name) and name[0] != "."]
    return found


def read_local(url: str, known: str) -> Reply:
    """As a server would answer. A file's size and time stand in for its ETag, of which we have `known`."""
    path = local_path(url)
    try:
        if not path.is_file():
            return Reply(404, {}, b"", url, "The folder")
        stat = path.stat()
        if stat.st_size > TEXT_LIMIT:
            raise ForageError("too_large", f"{path} is over 10 MiB.", "Split it.")
        headers = {"content-type": type_of(path.name), "etag": f"{stat.st_size}-{stat.st_mtime_ns}"}
        same = headers["etag"] == known
        return Reply(304 if same else 200, headers, b"" if same else path.read_bytes(), url)
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}."
        raise ForageError("config", message, "Check its permissions.") from None
