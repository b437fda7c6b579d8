"""Archives, read in memory: nothing is unpacked to disk."""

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


def over_limit(what: str) -> ForageError:
    return ForageError("too_large", f"{what}, which is over the limit.", "Download it with another tool.")


def damaged(what: str, fault: str = "damaged") -> ForageError:
    return ForageError("bad_reply", f"{what} is {fault}.", "Download it again, or look for another copy.")


def locked(what: str) -> ForageError:
    message = f"{what} is encrypted and needs a password."
    return ForageError("unsupported", message, "Save a copy without the password, and read that.")
