"""What yt-dlp says about a video, and the choice of its caption track and picture stream."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from forage.core import ForageError, one_line
from forage.extraction.captions import Chapter

_CAPTION_FORMATS = ("json3", "vtt")


@dataclass(frozen=True)
class Track:
    """`files` are yt-dlp's own entries for it, best format first."""

    language: str
    automatic: bool
    files: tuple[Mapping[str, Any], ...]


@dataclass(frozen=True)
class Picture:
    url: str
    headers: Mapping[str, str]
    side: int
    # An MP4 made for streaming has an index, and can be read a few seconds at a time.
    indexed: bool
    codec: str


@dataclass(frozen=True)
class Info:
    title: str = ""
    channel: str = ""
    date: str = ""
    description: str = ""
    language: str = ""
    duration: float | None = None
    live: bool = False
    chapters: tuple[Chapter, ...] = ()
    tracks: tuple[Track, ...] = ()
    pictures: tuple[Picture, ...] = ()
    # Why tracks or streams are missing, when yt-dlp said so.
    fault: ForageError | None = None


def parse_info(body: Any) -> Info:
    day = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", body.get("upload_date") or "")
    return Info(
        title=one_line(body["title"]),
        channel=one_line(body.get("channel") or body.get("uploader") or ""),
        date="-".join(day.groups()) if day else "",
        description=str(body.get("description") or ""),
        language=one_line(body.get("language") or ""),
        duration=float(body.get("duration") or 0) or None,
        live=body.get("live_status") in ("is_live", "is_upcoming"),
        chapters=tuple(
            Chapter(float(chapter["start_time"]), chapter.get("title") or "Chapter")
            for chapter in body.get("chapters") or ()
        ),
        tracks=(*_tracks(body.get("subtitles"), False), *_tracks(body.get("automatic_captions"), True)),
        pictures=tuple(map(_picture, filter(_is_picture, body.get("formats") or ()))),
    )


def _tracks(table: Any, automatic: bool) -> list[Track]:
    tracks = []
    for language, entries in (table or {}).items():
        # Machine translations are listed for every language, and are the ones that YouTube rations.
        usable = [
            entry
            for entry in entries
            if entry.get("ext") in _CAPTION_FORMATS
            and str(entry.get("url")).startswith(("http://", "https://"))
            and not re.search(r"[?&/]tlang[=/]", entry["url"])
        ]
        if usable and language != "live_chat":
            usable.sort(key=lambda entry: _CAPTION_FORMATS.index(entry["ext"]))
            tracks.append(Track(one_line(language, 40), automatic, tuple(usable)))
    return tracks


def _is_picture(entry: Any) -> bool:
    plain_file = entry.get("protocol", "https") in ("http", "https") and bool(entry.get("url"))
    return plain_file and entry.get("vcodec") != "none" and not entry.get("has_drm")


def _picture(entry: Any) -> Picture:
    return Picture(
        entry["url"],
        {name: str(value) for name, value in (entry.get("http_headers") or {}).items()},
        side=int(max(entry.get("width") or 0, entry.get("height") or 0)),
        indexed=entry.get("container") == "mp4_dash",
        codec=entry.get("vcodec") or "",
    )


def _base(language: str) -> str:
    return re.split("[-_]", language.strip().lower())[0]


def ranked_tracks(info: Info, languages: Sequence[str], prefer_auto: bool) -> list[Track]:
    """The configured languages, then the spoken one, then any; within each, a person's track first."""
    originals = [track.language for track in info.tracks if track.language.endswith("-orig")]
    wanted = [
        language.strip().lower().replace("_", "-") for language in (*languages, info.language, *originals)
    ]

    def rank(track: Track) -> tuple[int, bool, bool, bool]:
        name = track.language.lower()
        place = next((i for i, code in enumerate(wanted) if _base(code) == _base(name)), len(wanted))
        exact = any(f"{name}-".startswith(f"{code}-") for code in wanted[place : place + 1])
        return place, track.automatic != prefer_auto, not exact, not name.endswith("-orig")

    # `en` and `en-orig` are one track under two names.
    unique = {(t.language.removesuffix("-orig"), t.automatic): t for t in sorted(info.tracks, key=rank)[::-1]}
    return sorted(unique.values(), key=rank)


def speaks(track: Track, languages: Sequence[str]) -> bool:
    return not languages or _base(track.language) in map(_base, languages)


def best_picture(info: Info, side: int) -> Picture | None:
    """The smallest stream that fills a frame, in the codec that every ffmpeg decodes."""

    def rank(picture: Picture) -> tuple[bool, bool, bool, int]:
        big_enough = picture.side >= side
        distance = abs(picture.side - side)
        return not picture.indexed, not picture.codec.startswith("avc"), not big_enough, distance

    return min(info.pictures, key=rank, default=None)
