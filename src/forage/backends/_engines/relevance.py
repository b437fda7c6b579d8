"""Telling whether results have to do with a query, for an engine that sometimes sends decoys."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import unquote

from forage.core import Hit
from forage.core.patterns import regex

# Thai, kana, Han and Hangul: words are not set apart, so pairs of characters stand for them.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = regex(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_OPERATOR = regex(r"(?<!\S)(?:-\S+|(?:site|filetype|ext|language|loc):\S+|(?:intitle|inurl|inbody):)")
_STOPWORDS = frozenset(
    re.findall(
        r"\w+",
        "about an and are as at be best between but by can do does for from get has have how if in into is "
        "it me my no not of on or our should than that the their there this to use using versus vs was we "
        "what when where which who why will with without you your",
    )
)
_STEM = 6
_RELATED_SHARE = 0.2


def concern(query: str, hits: Sequence[Hit]) -> bool:
    """Whether enough of `hits` match enough of `query`. Decoys often match its first word, and only that."""
    runs = [run for run in _runs(_OPERATOR.sub(" ", query)) if run]
    if not runs:
        return True
    terms = {term for run in runs for term in run}
    beyond_first = (terms - set(runs[0] if len(runs) > 1 else runs[0][:1])) or terms
    needed = 1 if len(terms) <= 2 else 2 if len(terms) <= 7 else 3

    def matches(hit: Hit) -> bool:
        seen = {term for run in _runs(f"{hit.title} {hit.snippet} {unquote(hit.url)}") for term in run}
        return bool(seen & beyond_first) and len(seen & terms) >= needed

    return sum(map(matches, hits)) >= _RELATED_SHARE * len(hits)


def _runs(text: str) -> list[list[str]]:
    """The terms of each word of `text`, without case, accents or endings."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return [
        [unspaced[at : at + 2] for at in range(len(unspaced) - 1)] if unspaced else _stem(word)
        for unspaced, word in _RUN.findall(unicodedata.normalize("NFC", plain))
    ]


def _stem(word: str) -> list[str]:
    if word in _STOPWORDS or len(word) < (3 if word.isdigit() else 2):
        return []
    return [re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word[: _STEM + 3])[:_STEM]]
