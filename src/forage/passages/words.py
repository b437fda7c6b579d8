"""Turning text of any script into a form in which words can be compared."""

import unicodedata
from itertools import repeat
from typing import Literal

from forage.core.patterns import regex
from forage.markdown.spans import LINK_TARGET

# Accents, Hebrew and Arabic vowel points, the Devanagari nukta and variation selectors: often left out in
# typing. The marks of Indic and South-East Asian scripts are parts of letters, and stay.
_OPTIONAL_MARKS = regex("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u093c\ufe00-\ufe0f]")
_LOOKALIKES = str.maketrans("ıđøłىةیک", "idolيهيك", "ـ")

_ENDING = regex(r"(?:(?<![su])s|ies|ied|ing|ings|ed|ly|es|e|y)$")
_DERIVATION = regex(r"(?:ation|ion|ment|ness|ity|it|at|er|or|al|abl|iz|is)$")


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
_ASCII_FOLDING = bytes(ord(_FOLDING[code]) if code < 128 else code for code in range(256))
# The table costs ten times as much as skipping, and leaves the commonest small letters of each script alone.
_CHANGING = regex(
    "([^\0-\x7f\u03b1-\u03c1\u03c3-\u03c9\u0430-\u0438\u043a-\u044f\u05d0-\u05ea\u0627\u0628\u062a-\u063a"
    "\u0641-\u0648\u064a\u0901-\u0928\u092a-\u0930\u0932\u0935-\u0939\u093e-\u094d\u0e01-\u0e32\u0e34-\u0e3a"
    "\u0e40-\u0e4e\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff\uac00-\ud7a3]+)"
)


def fold(text: str) -> str:
    """Lower-case words without accents, parted by single spaces."""
    if text.isascii():
        return b" ".join(text.encode().translate(_ASCII_FOLDING).split()).decode()
    # Only half-width kana need the slow form, to join their voicing marks; the table does the rest.
    form: Literal["NFC", "NFKC"] = "NFKC" if "ﾞ" in text or "ﾟ" in text else "NFC"
    small = unicodedata.normalize(form, text).lower().encode(errors="replace").translate(_ASCII_FOLDING)
    runs = _CHANGING.split(small.decode())
    runs[1::2] = map(str.translate, runs[1::2], repeat(_FOLDING))
    return " ".join("".join(runs).split())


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
