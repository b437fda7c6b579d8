"""Video containers, known by their first bytes.

ffmpeg would guess, and among its guesses are playlists that make it open other files and URLs.
"""

import re
from dataclasses import dataclass

from forage.core.patterns import regex


@dataclass(frozen=True)
class Container:
    """`mime_type` is Gemini's name for it, if Gemini takes it."""

    magic: bytes
    demuxer: str
    mime_type: str = ""


_CONTAINERS = (
    Container(rb"\0...(?:ftypqt  |moov|wide)|[\0-\x08\x0e-\x1f\x80-\xff]...mdat", "mov", "video/mov"),
    Container(rb"\0...ftyp3g", "mov", "video/3gpp"),
    Container(rb"\0...(?:ftyp(?!avi[fs]|hei[cx]|mif1|M4[ABP] )|free|skip)", "mov", "video/mp4"),
    # WebM is a subset of Matroska, which Gemini does not list.
    Container(rb"\x1a\x45\xdf\xa3", "matroska", "video/webm"),
    Container(rb"RIFF....AVI ", "avi", "video/avi"),
    Container(rb"FLV\x01", "flv", "video/x-flv"),
    Container(rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11", "asf", "video/wmv"),
    Container(rb"\0\0\x01\xba", "mpeg", "video/mpeg"),
    Container(rb"(?=.{0,376}\0)(?:\x47.{187}){3}\x47|(?=.{0,376}\0)(?:....\x47.{187}){4}", "mpegts"),
    Container(rb"OggS\0", "ogg"),
)
_PLAYLIST = regex(
    rb"(?:\xef\xbb\xbf)?\s*(?:#EXTM3U|ffconcat|file\s+['/.]|\[playlist\]|v=0\s|(?:<\?xml.*?)?<(?:MPD|asx|smil)\b)",
    re.DOTALL | re.IGNORECASE,
)


def sniff(head: bytes) -> Container | None:
    return next((kind for kind in _CONTAINERS if re.match(kind.magic, head[:1024], re.DOTALL)), None)


def is_playlist(head: bytes) -> bool:
    return _PLAYLIST.match(head[:1024]) is not None
