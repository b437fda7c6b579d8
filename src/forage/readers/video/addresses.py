"""Telling a YouTube video by its address."""

import re
from urllib.parse import parse_qs, urlsplit

from forage.core.patterns import regex

_HOST = regex(r"(?:(?:www|m|music)\.)?youtube(?:-nocookie)?\.com")
_ID = r"(?!videoseries|live_stream)([A-Za-z0-9_-]{11})"


def video_id(url: str) -> str | None:
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if host in ("youtu.be", "www.youtu.be"):
        found = re.fullmatch(rf"/{_ID}(?:[/&].*)?", parts.path)
    elif not _HOST.fullmatch(host):
        return None
    elif parts.path.rstrip("/") == "/watch":
        found = re.fullmatch(rf"{_ID}(?:[/?].*)?", parse_qs(parts.query).get("v", [""])[0])
    else:
        found = re.fullmatch(rf"/(?:shorts|live|embed|v|watch)/{_ID}(?:[/&].*)?", parts.path)
    return found[1] if found else None
