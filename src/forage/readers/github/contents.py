"""A file's bytes as text."""

import re

from forage.core import ForageError
from forage.core.patterns import regex
from forage.extraction.html import decode_text

MARKDOWN = regex(r"\.(?:md|markdown|mdx)$", re.I)


def decode(data: bytes) -> str:
    return decode_text(data, None, html=False)


def text_of(data: bytes) -> str:
    text = decode(data)
    if "\0" in text[:8000]:
        raise binary_file(data)
    return text


def binary_file(data: bytes) -> ForageError:
    message = f"It is a binary file of {len(data):,} bytes."
    return ForageError("unsupported", message, hint="Fetch the repository to get it as a local file.")
