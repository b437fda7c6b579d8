"""The words that the linear models weigh."""

import re
from functools import lru_cache

LONGEST_NAMES = 200
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|^h[1-6]|^p\b|^a\b")
_WORD = re.compile(r"[^\W\d_]{1,20}|[$€£©%?|»›]")
_OPENING, _CLOSING = 90, 30


def name_words(names: str) -> list[str]:
    """The words in a tag followed by its class, id and role."""
    return [word for name in names[:LONGEST_NAMES].split() for word in words_of_name(name)]


@lru_cache(maxsize=1 << 14)
def words_of_name(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _NAME_WORD.findall(name)))


def text_words(text: str) -> list[str]:
    """The words at both ends of a block, which say most about its role."""
    if len(text) > _OPENING + _CLOSING:
        text = f"{text[:_OPENING]} {text[-_CLOSING:]}"
    return _WORD.findall(text.lower())
