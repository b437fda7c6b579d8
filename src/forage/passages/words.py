"""Turning text of any script into a form in which words can be compared."""

import re
import unicodedata
from typing import Literal

from forage.passages.layout import LINK_TARGET

# Accents, Hebrew and Arabic vowel points, the Devanagari nukta and variation selectors: often left out in
# typing. The marks of Indic and South-East Asian scripts are parts of letters, and stay.
_OPTIONAL_MARKS = re.compile(
    "[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u093c\ufe00-\ufe0f]"
)
_LOOKALIKES = str.maketrans("ıđøłىةیک", "idolيهيك", "ـ")

_ENDING = re.compile(r"(?:(?<![su])s|ies|ied|ing|ings|ed|ly|es|e|y)$")
_DERIVATION = re.compile(r"(?:ation|ion|ment|ness|ity|it|at|er|or|al|abl|iz|is)$")


class _Folding(dict[int, str]):
    """A table for `str.translate` that learns each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        category = unicodedata.category(char)
        if category == "Nd":
            folded = str(unicodedata.digit(char))
        elif category[0] in "LMN":
            bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", char).casefold())
            folded = unicodedata.normalize("NFC", bare).translate(_LOOKALIKES)
        else:
            # Soft hyphens and joiners stand inside words; the zero-width space stands between them.
            folded = "" if category == "Cf" and char != "\u200b" else " "
        self[code] = folded
        return folded


_FOLDING = _Folding()
_ASCII_FOLDING = bytes(ord(_FOLDING[code]) for code in range(128)).ljust(256)


def fold(text: str) -> str:
    """Lower-case words without accents, parted by single spaces."""
    if text.isascii():
        return b" ".join(text.encode().translate(_ASCII_FOLDING).split()).decode()
    # Only half-width kana need the slow form, to join their voicing marks; the table does the rest.
    form: Literal["NFC", "NFKC"] = "NFKC" if "ﾞ" in text or "ﾟ" in text else "NFC"
    return " ".join(unicodedata.normalize(form, text).translate(_FOLDING).split())


def visible(markdown: str) -> str:
    """`markdown` without link targets, which repeat a site's words on every line."""
    return LINK_TARGET.sub("]", markdown) if "](" in markdown else markdown


def root(word: str) -> str:
    """The start that a folded word shares with its inflections.

    English endings are known; other languages are served by the overlap of character n-grams.
    """
    if not (word.isascii() and word.isalpha()):
        return word
    stem = _ENDING.sub("", word)
    if len(stem) < 3 or (len(stem) == 3 and word[3:] in ("e", "y", "ly")):
        return word
    if len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] not in "lsz" and word.endswith(("ing", "ed")):
        stem = stem[:-1]
    shorter = _DERIVATION.sub("", stem)
    return shorter if len(shorter) >= 5 else stem
