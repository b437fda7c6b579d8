"""Fingerprints of lines, equal for a block's plain text and for the line of Markdown that it becomes."""

import zlib

from forage.core.patterns import regex

# The fingerprints of each of some other pages of a site.
Template = tuple[frozenset[int], ...]

_LONGEST_LINE = 2000
_MOST_LINES = 400
_ADDRESS = regex(r"!\[[^\[\]]*\]\([^()\s]*\)|\]\((?:[^()\s]|\([^()\s]*\))*\)")
_MARKS = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def fingerprint(text: str) -> int:
    """Spaces and ASCII punctuation, which is all that Markdown adds, do not count."""
    return zlib.crc32(text.encode(errors="replace").translate(None, _MARKS))


def line_prints(markdown: str) -> frozenset[int]:
    """Of a long page only both ends count, which is where a site puts its own words."""
    lines = [line for line in markdown.split("\n") if 0 < len(line) <= _LONGEST_LINE]
    del lines[_MOST_LINES // 2 : -_MOST_LINES // 2]
    return frozenset(fingerprint(_ADDRESS.sub("", line) if "](" in line else line) for line in lines) - {0}
