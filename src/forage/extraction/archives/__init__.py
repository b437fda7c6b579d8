"""Archives, read in memory: nothing is unpacked to disk."""

import re
from typing import NamedTuple

from forage.core import ForageError

MAX_MEMBERS = 50_000
MAX_UNPACKED = 500 << 20
"""What may be unpacked in all, to pass through a tar file or to read a document."""
MAX_NESTING = 3

ZIP_MAGIC = rb"PK\x03\x04(?s:.{22})(?!\0\0)"
"""A first member, and that it has a name."""

VIA = "archive"
"""Marks a listing, whose address takes a member's path as its fragment."""


class Member(NamedTuple):
    """`remark` says why it cannot be read, such as where a link leads."""

    path: str
    size: int
    remark: str = ""


def is_tar(data: bytes) -> bool:
    """By its first header's checksum: the oldest form, which Automake writes, has no magic number."""
    stated = 0 in data[:512] and re.fullmatch(rb" *([0-7]+)[ \0]+", data[148:156])
    total = sum(data[:148]) + sum(b" " * 8) + sum(data[156:512])
    return data[257:265] in (b"ustar\x0000", b"ustar  \0") or bool(stated and int(stated[1], 8) == total)


def over_limit(what: str) -> ForageError:
    return ForageError("too_large", f"{what}, which is over the limit.", "Download it with another tool.")


def damaged(what: str, fault: str = "damaged") -> ForageError:
    return ForageError("bad_reply", f"{what} is {fault}.", "Download it again, or look for another copy.")


def locked(what: str) -> ForageError:
    message = f"{what} is encrypted and needs a password."
    return ForageError("unsupported", message, "Save a copy without the password, and read that.")
