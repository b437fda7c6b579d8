"""What to look for, given a question."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from forage.core.patterns import regex
from forage.passages.partmap import Heading
from forage.passages.stop_words import ASKING_PHRASES, STOP_WORDS
from forage.passages.words import fold, root

_IDEOGRAPHS = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
# Thai, Lao, Tibetan, Myanmar and Khmer.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
# Korean has spaces, but its particles cling to the words, so it is matched by syllables as well.
SYLLABIC = regex(f"[{_IDEOGRAPHS}]+")
UNSPACED = regex(f"[{_UNSPACED}]+")
WITHOUT_SPACES = regex(f"[{_IDEOGRAPHS}]+|[{_UNSPACED}]+")
CAMEL_HUMP = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_MAX_QUESTION = 1000
_MAX_TERMS = 200
_STEM = 5
_SHORTEST_QUOTE = 5
# The weights of the ways in which a question can match; a whole word is 1.
_EXACT = 0.2
_START = 0.25
_PAIR = 0.18
_LITERAL = 0.7
_SINGLE_CHARACTER = 0.35
_CHARACTER_RUN = 0.6
# `this` and WHERE are the subject of a question, though "this" and "where" are not.
_KEYWORD = regex(r"`[^`]+`|\b[A-Z]{2,}\b")
_VIETNAMESE = regex("[\u1ea0-\u1ef9ơư]")
_VIETNAMESE_ASKING = regex(r"\b(?:gì|nào|ai|đâu|bao nhiêu|tại sao)\b")
# One syllable and its particle.
_KOREAN_NOUN = regex("[\uac00-\ud7a3][은는이가을를의에]")
_ARABIC_ARTICLE = regex(r"(?<![^ ])(?:[وبفك]?ال|لل)(?=\w{3})")
_CODE_LIKE = regex(r"\w[._/:-]+\w|[^\w\s'’.,;:?!()\"]|^[.:?!]|^_")
_NAME_LIKE = regex(r"^[-`$]|\w[._:]+\w|[a-z][A-Z]|[A-Z]{3}")


@dataclass(frozen=True)
class Term:
    """A text holds the term when it has at least `needed` of the `parts`, which share the `weight`.

    Parts are looked for in folded text with a space at each end or, if `literal`, in the text as written.
    A term that is not `telling` only ranks the texts: alone, it makes no match. One that `is_word`
    counts toward how much of the question a text holds; a pair of words does not.
    """

    parts: tuple[str, ...]
    weight: float = 1.0
    needed: int = 1
    literal: bool = False
    telling: bool = True
    is_word: bool = True


@dataclass(frozen=True)
class Question:
    """`names` are what may be an entry's name, as typed: its words that look like code, and the whole.

    Any of its `words` may name a parameter of such an entry.
    """

    terms: list[Term]
    names: frozenset[str]
    words: frozenset[str] = frozenset()
    quoted: str = ""
    """The question as folded text would quote it, if it is long enough for that to mean something."""

    def calls(self, heading: Heading) -> bool:
        """A heading that declares a symbol or an option has that as a further name."""
        names = heading.names
        if heading.part.kind == "heading":
            names = names[1:]
        elif not heading.is_entry:
            return False
        if not self.names.isdisjoint(names):
            return True
        return any(name.endswith(names) and heading.is_called(name) for name in self.names)


def parse_question(text: str) -> Question:
    text = text[:_MAX_QUESTION]
    tokens = [token.strip("\"'“”‘’«»(),;?!").rstrip(".:") for token in text.split()]
    code = (token for token in tokens if _NAME_LIKE.search(token))
    names = {name.strip("`()").partition("=")[0] for name in (*code, text.strip())}
    words = frozenset(token.partition("=")[0] for token in tokens) - STOP_WORDS
    quoted = f" {fold(text)} " if len(tokens) >= _SHORTEST_QUOTE else ""
    return Question(terms_of(text), frozenset(filter(None, names)), words, quoted)


def words_of(question: str) -> list[str]:
    """The folded words, with runs of unspaced scripts set apart from their neighbours."""
    return WITHOUT_SPACES.sub(r" \g<0> ", fold(question[:_MAX_QUESTION])).split()


def key_words(question: str) -> list[str]:
    """The words that carry the meaning; camelCase gives both the whole and its parts."""
    subject = ASKING_PHRASES.sub(" ", question[:_MAX_QUESTION]).strip(" ?？") or question[:_MAX_QUESTION]
    words = words_of(subject) + words_of(CAMEL_HUMP.sub(" ", subject))
    stops = STOP_WORDS.difference(words_of(" ".join(_KEYWORD.findall(question[:_MAX_QUESTION]))))
    if syllables := _vietnamese(question):
        words, stops = words_of(" ".join(syllables)), frozenset()
    return list(dict.fromkeys([word for word in words if word not in stops] or words))


def without_articles(words: str) -> str:
    """Arabic joins its article to the noun."""
    return _ARABIC_ARTICLE.sub("", words)


def _vietnamese(question: str) -> list[str]:
    """Its syllables, if it is in that language, where they differ by the accents that folding drops."""
    text = unicodedata.normalize("NFC", question[:_MAX_QUESTION]).lower()
    return re.findall(r"\w+", _VIETNAMESE_ASKING.sub("", text)) if _VIETNAMESE.search(text) else []


def terms_of(question: str) -> list[Term]:
    terms = [Term((code,), _LITERAL, literal=True) for code in _code_words(question[:_MAX_QUESTION])]
    for word in key_words(question):
        terms += _word_terms(word, english=question.isascii())
    syllables = _vietnamese(question)
    terms += [Term((f" {syllable} ",), _LITERAL, literal=True) for syllable in syllables]
    terms += [Term((" ".join(pair),), _LITERAL, literal=True) for pair in pairwise(syllables)]
    for first, second in pairwise(words_of(CAMEL_HUMP.sub(" ", question[:_MAX_QUESTION]))):
        if not (first in STOP_WORDS and second in STOP_WORDS):
            terms.append(Term((f" {first} {root(second)}",), _PAIR, telling=False, is_word=False))
            if len(first + second) > 5 and (first + second).isascii():
                terms.append(Term((first + root(second),), _PAIR, is_word=False))
    return list(dict.fromkeys(terms))[:_MAX_TERMS]


def grams(word: str, length: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word[at : at + length] for at in range(max(1, len(word) - length + 1))))


def _code_words(question: str) -> list[str]:
    """Words whose punctuation matters: `asyncio.wait_for`, `--force`, `C++`, `?.`."""
    tokens = WITHOUT_SPACES.sub(" ", question).lower().split()
    bare = (token.strip("`\"'“”‘’«»(),;¿¡，。？！、") for token in tokens)
    bare = (token.rstrip("?!.:)(") or token for token in bare)
    return [token for token in bare if len(token) > 1 and token.isascii() and _CODE_LIKE.search(token)]


def _word_terms(word: str, *, english: bool) -> list[Term]:
    if SYLLABIC.match(word):
        singles = [Term((char,), _SINGLE_CHARACTER, telling=len(word) == 1) for char in word]
        if _KOREAN_NOUN.fullmatch(word):
            singles.append(Term((f" {word[0]}",), _CHARACTER_RUN))
        return [Term((pair,), _CHARACTER_RUN) for pair in grams(word, 2)] + singles
    if UNSPACED.match(word):
        return [Term((run,), _SINGLE_CHARACTER) for run in grams(word, 3)]
    if not word.isalpha() and word.isascii():
        return [Term((f" {word} ",), _EXACT), Term((word,), 1 - _EXACT, telling=len(word) > 3)]
    if len(word) < 3:
        return [Term((f" {word} ",))]
    # Semitic and Indic words are short in letters, and take prefixes as well as endings.
    length = 3 if "\u0590" <= word[0] < "\u0e00" else 4
    bare = without_articles(word)
    parts = grams((f" {root(word)}" if bare == word else bare)[:40], length)
    whole, needed = Term((f" {word} ",), _EXACT), (len(parts) + 1) // 2
    if len(word) <= _STEM + 1 or bare != word or root(word) != word:
        return [whole, Term(parts, 1 - _EXACT, needed=needed)]
    # Endings that we do not know can take up more than half of a word.
    stem = Term((f" {word[:_STEM]}",), _START, telling=not english)
    return [whole, stem, Term(parts, 1 - _EXACT - _START, needed=needed)]
