"""The names of things in code, however a page or a question spells them."""

from forage.core.patterns import regex
from forage.passages.words import fold

_SEPARATOR = regex(r"::|->|[.#/:\\]")
_ARGUMENTS = regex(r"[(<\[=]")
_SYMBOL = regex(r"[-$@:.\\]{0,2}[^\W\d][\w$+-]*(?:(?:::|->|[.#/:\\])[\w$+-]+)*[!?]?")
_CODE_SHAPE = regex(r"\w(?:_|::|\.[^\W\d])|[a-z][A-Z]|^--?\w|^_")


def bare(text: str) -> str:
    """`text` as a symbol, without its quotes and arguments. Empty if it is none."""
    name = _ARGUMENTS.split(text.strip("`'\"“”*◆¶§ \xa0"), maxsplit=1)[0].rstrip().rstrip("?.,;:")
    return name if len(name) <= 200 and _SYMBOL.fullmatch(name) else ""


def segments(name: str) -> list[str]:
    return [segment for segment in _SEPARATOR.split(name.strip("-$@!?")) if segment]


def leaf(name: str) -> str:
    return (segments(name) or [""])[-1].lower()


def looks_like_code(name: str) -> bool:
    return bool(_CODE_SHAPE.search(name))


def agreement(asked: str, name: str, surroundings: str = "") -> float:
    """How surely `name`, whose leaf is the one asked for, is the thing meant: above 0, and at most 1.

    `surroundings` are the folded words of its page's address and headings, which qualify a short name.
    """
    wanted, given = segments(asked), segments(name)
    outer, own = [s.lower() for s in wanted[:-1]], [s.lower() for s in given[:-1]]
    around = f" {surroundings} "
    shown = sum(1.0 if s in own else 0.85 * (f" {fold(s)} " in around) for s in outer)
    score = 0.2 + 0.8 * shown / len(outer) if outer else 1.0
    if outer and own and outer[-1] != own[-1]:
        score *= 0.7
    # Among those that fit, the nearest in length and in spelling.
    score *= 0.97 ** len(set(own) - set(outer))
    score *= 1.0 if wanted[-1:] == given[-1:] else 0.85
    return score * (1.0 if asked.startswith("-") == name.startswith("-") else 0.8)
