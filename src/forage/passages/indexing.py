"""Words for a full-text index that splits at spaces and stems only English."""

from forage.core.patterns import regex
from forage.passages.question import (
    CAMEL_HUMP,
    SYLLABIC,
    WITHOUT_SPACES,
    grams,
    key_words,
    without_articles,
    words_of,
)
from forage.passages.words import fold, root, visible

_CAMEL_WORD = regex(r"\b(?:[A-Z]?[a-z]++[A-Z]|[A-Z]{2,}+[a-z])[A-Za-z]*+")
_MAX_TOKENS = 40


def index_text(markdown: str) -> str:
    text = visible(markdown)
    humps = CAMEL_HUMP.sub(" ", " ".join(set(_CAMEL_WORD.findall(text))))
    words = " ".join(map(fold, text.split("\n\n")))
    if not words.isascii():
        words = WITHOUT_SPACES.sub(lambda run: f" {' '.join(_pieces(run[0]))} {run[0][-1]} ", words)
        words = without_articles(words)
    return f"{words} {humps}"


def index_query(question: str, *, literal: bool = False) -> str:
    """An FTS5 query for any of the key words or, if `literal`, for all words. Folding leaves no quotes."""
    tokens: list[str] = []
    for word in words_of(question) if literal else key_words(question):
        word = without_articles(word)
        if WITHOUT_SPACES.match(word):
            tokens += [f'"{piece}"' + "*" * (len(word) < _piece_length(word)) for piece in _pieces(word)]
        elif not word.isascii() and len(word) > 3:
            tokens.append(f'"{word[: max(4, len(word) * 2 // 3)]}"*')
        elif literal or len(word) >= 8:
            tokens.append(f'("{word}" OR "{root(word)}"*)')
        else:
            tokens.append(f'"{word}"')
    return (" AND " if literal else " OR ").join(list(dict.fromkeys(tokens))[:_MAX_TOKENS])


def longest_word(text: str) -> str:
    """As `index_text` would hold it, wherever in a word it stands."""
    return max(index_text(text).split(), key=len, default="")


def _piece_length(run: str) -> int:
    return 2 if SYLLABIC.match(run) else 3


def _pieces(run: str) -> tuple[str, ...]:
    return grams(run, _piece_length(run))
