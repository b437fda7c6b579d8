"""What a term, a signature or a heading is called: the words that a user would look it up by."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from forage.core.patterns import regex
from forage.core.text import one_line

_LONGEST_NAME = 120
_LONGEST_READ = 600
_MOST_NAMES = 24
_ZERO_WIDTH = regex("[\xad\u200b\u2060\ufeff]")
_OPTION = regex(r"(?:^|(?<=[ ,|/(]))(--?|\+)(\[(?:no-?|[^\W\d]+-)\])?([\w?#@](?:[\w+-]|\.(?=\w))*)")
_IS_OPTIONS = regex(r"[\[(]?(?:--?|\+)(?:\[no|[\w?#@])")
_PLACEHOLDER = regex(r"<[^<>]*>|=\S*")
_SYMBOL = r"(?:[^\W\d]|[$~])[\w$]*+"
_QUALIFIED = regex(rf"(?:{_SYMBOL}(?:\.|::|#|:))*(?:operator ?(?:\(\)|[^\w\s(]+)|{_SYMBOL}[!?]?)")
_CALLED = regex(rf"(?<![\w$@.:#~-])({_QUALIFIED.pattern}) ?\(")
_ANNOTATIONS = regex(r"^(?:@[\w.]+(?:\([^()]*\))? (?=\S)|#\[[^\]]*\] ?)+")
_POINTED = regex(rf"\( ?\* ?({_SYMBOL}) ?\) ?\(")
_OPERATOR = regex(r"(?<!\S)(?:[^\w\s\[\](){},]+|[A-Z]{2,}(?: [A-Z]{2,})*)(?!\S)")
_RECEIVER = regex(r"func \((?:\w+ )?\*?(\w+)(?:\[[^\]]*\])?\) (\w+)")
_QUALIFIER = regex(r"\.|::|#|:")
_GENERICS = regex(r"(?<!operator)(?<!operator )(?<![<-])<(?:->|[^<>])*+>|(?<=\w)\[[^\[\]]*\](?=\()")
_DECLARED_END = regex(r" ?=|: | extends | implements | where | ?[{;\[→]| ->")
_NOT_A_NAME = frozenset({"pub", "func", "function", "decltype", "__attribute__", "__declspec", "alignas"})
# Some manuals set these after the name that they qualify.
_LABELS = frozenset({"static", "constexpr", "inline", "mutable", "protected", "private", "extern", "friend"})
_DECLARATION = regex(
    r"(?i:func|type|class|struct|enum|union|interface|trait|const|var|def|fn|macro|typedef|method|function"
    r"|static method|property|event):? ['`]?([\w$.:#]+)['`]?(?: ?\(.*| (?:added in )?(?:go|v)?\d[\d.]*)?"
)
_TYPED = regex(
    r"(?:\[[\w .]+\] )?(?:template ?<.*> )?(?:[\w:<>*&]+ ){0,3}"
    r"[^ (]+\(.*\)(?: (?:const|noexcept|override|&+))*"
)
_ANNOTATED = regex(r"([a-z]\w*) : (?:const )?[\w:<>*]+")
_CODE_LIKE = regex(r"::|\w_\w|[a-z][A-Z]")
_TERM_END = regex(r" ?: | ?:$| [\[(<{=–—-]|(?<=\w)[(=]|(?<=\w)\[(?=[=:,]|\w+\]$)|\?(?=:)")
_CATEGORY = regex(r"[—–]? ?(?:[A-Z][\w -]{1,40})?: ")
# Names that are no identifiers: `.. toctree::`, `:linenos:`, `max-width`.
_KEYWORD = regex(r"\.\. ([\w:-]+?)::|:([\w:-]+):(?= |$)|([^\W\d]\w*(?:-\w+)+)(?=[ (:]|$)")
_IMPLEMENTED = regex(r"impl (?:\w+::)*(\w+) for ")
_ALTERNATIVES = regex(r", | \| | / ")
_ONE_WORD = regex(r"[^\s,]*\w[^\s,]*")


class Term(NamedTuple):
    """One `clean` line. `lead` is what its markup sets apart as the name, if anything."""

    text: str
    lead: str = ""
    is_signature: bool = False


def clean(text: str) -> str:
    if not text.isascii():
        text = _ZERO_WIDTH.sub("", text)
    return one_line(text, _LONGEST_READ)


def heading_names(title: str, anchors: Collection[str] = ()) -> tuple[str, ...]:
    """The title, and then the symbol if the title declares one: `fs.read(fd)`, `func (*File) Read`."""
    symbol = ""
    if "(" in title:
        if method := _RECEIVER.match(title):
            symbol = f"{method[1]}.{method[2]}"
        elif (called := _CALLED.match(title.removeprefix("new "))) and (
            " (" not in called[0] or "_" in called[1] or title.endswith("()")
        ):
            symbol = called[1]
        elif _TYPED.fullmatch(title) and _CODE_LIKE.search(
            typed := _declared(title.partition("] ")[2] if title[0] == "[" else title, anchors)
        ):
            symbol = typed
    elif annotated := _ANNOTATED.fullmatch(title):
        symbol = annotated[1]
    if not symbol and (declared := _DECLARATION.fullmatch(title)):
        # "Interface Libraries" is a title, and "interface Reader" or "Class: Dir" a declaration.
        is_code = title[0].islower() or re.search(r"[._:(]|[a-z][A-Z]", title)
        symbol = declared[1] if is_code else ""
    if not symbol and " " not in title and _QUALIFIED.fullmatch(title):
        symbol = title
    word = title.partition(" ")[0]
    if word.isidentifier() and any(anchor.endswith(f".{word}") for anchor in anchors):
        symbol = word  # Its value or labels may follow: `limit = size(3) attribute`.
    if symbol:
        return _distinct([title, *_spellings(symbol, anchors)], _LONGEST_READ)
    return _distinct([title, *_options(title)], _LONGEST_READ) if _IS_OPTIONS.match(title) else (title,)


def names_of(term: str) -> tuple[str, ...]:
    """The names in one line of plain text: `-n`, `--dry-run` for "-n, --dry-run[=<when>]"."""
    return entry_names([Term(clean(term))])[0]


def entry_names(terms: Iterable[Term], anchors: Collection[str] = ()) -> tuple[tuple[str, ...], str]:
    """An entry's names, and its line in an outline if that is not simply they."""
    names: list[str] = []
    shown: list[str] = []
    for line, lead, is_signature in islice(terms, _MOST_NAMES):
        if _IS_OPTIONS.match(line):
            found = [lead] if _is_short_option(lead, line) else []
            found += _options(line)[len(found) :]
        elif symbol := _declared(line, anchors) if is_signature else _defined(line, lead):
            names += _spellings(symbol, anchors)
            shown.append(symbol)
            continue
        else:
            found = [] if is_signature else _plain_names(line, lead)
            if is_signature and (trait := _IMPLEMENTED.match(_without_generics(line))):
                names += (line, trait[1])
        names += found or [line]
        shown += found or [line]
    distinct = _distinct(names, _LONGEST_NAME)
    title = one_line(", ".join(dict.fromkeys(shown)), _LONGEST_NAME)
    return distinct, "" if title == ", ".join(distinct) else title


def _distinct(names: list[str], longest: int) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if 0 < len(name) <= longest)[:_MOST_NAMES]


def _is_short_option(lead: str, line: str) -> bool:
    """Only the markup tells `-I` from its argument in `-Idir`."""
    return len(lead) == 2 and lead[0] == "-" and line.startswith(lead)


def _options(line: str) -> list[str]:
    found = []
    for dashes, optional, word in _OPTION.findall(_PLACEHOLDER.sub(" ", line).lstrip("[")):
        found.append(dashes + word)
        if optional:
            found.append(dashes + optional[1:-1] + word)
    return found


def _spellings(symbol: str, anchors: Iterable[str]) -> list[str]:
    """As written, in full where the page's own id spells that out, and bare."""
    bare = symbol[symbol.index("operator") :] if "operator" in symbol else _QUALIFIER.split(symbol)[-1]
    full = [
        anchor
        for anchor in anchors
        if anchor.endswith("." + symbol)
        and not anchor.startswith(("c.", "method.", "tymethod.", "variant.", "structfield.", "associated"))
        and _QUALIFIED.fullmatch(anchor)
    ]
    return [symbol, *full, bare]


def _declared(signature: str, anchors: Iterable[str]) -> str:
    """The symbol that a signature in any of the usual languages declares."""
    if signature.startswith("impl") and not signature[4:5].isalnum():
        return ""
    if method := _RECEIVER.match(signature):
        return f"{method[1]}.{method[2]}"
    if keyword := _KEYWORD.match(signature):
        return keyword[keyword.lastindex or 0]
    signature = _without_generics(_ANNOTATIONS.sub("", signature))
    while (shorter := signature.rpartition(" "))[2] in _LABELS and " " in shorter[0]:
        signature = shorter[0]
    value = re.search(r"(?<=[\w ])=|: ", signature.partition("operator")[0])
    for called in _CALLED.finditer(signature, 0, value.start() if value else len(signature)):
        if pointed := _POINTED.match(signature, called.end() - 1):
            return pointed[1]
        if called[1] not in _NOT_A_NAME:
            return called[1]
    if "→" in signature and (operator := _OPERATOR.search(signature.partition("→")[0])):
        return operator[0]
    words: list[str] = _QUALIFIED.findall(_DECLARED_END.split(signature.replace("[]", ""), maxsplit=1)[0])
    ends = {_QUALIFIER.split(anchor)[-1] for anchor in anchors}
    return next((word for word in words if _QUALIFIER.split(word)[-1] in ends), words[-1] if words else "")


def _without_generics(signature: str) -> str:
    for _ in range(4):
        if "<" not in signature and "](" not in signature:
            break
        signature = _GENERICS.sub("", signature)
    return signature


def _defined(term: str, lead: str) -> str:
    """The function that a term shows a call of, or what it sets apart after a category such as "Macro:"."""
    if lead and (category := _CATEGORY.match(term)) and lead not in category[0] and _ONE_WORD.fullmatch(lead):
        return lead
    called = _CALLED.search(term) if "(" in term else None
    if called is None or ", " in term[: called.start()]:
        return ""
    if called.start():
        return called[1] if called[1] == lead else ""
    return "" if " (" in called[0] else called[1]


def _plain_names(term: str, lead: str) -> list[str]:
    end = _TERM_END.search(term, 1)
    name = term[: end.start()] if end else term
    several = _ALTERNATIVES.split(name)
    if len(several) > 1 and all(map(_ONE_WORD.fullmatch, several)):
        return several
    if _ONE_WORD.fullmatch(lead) and " " in name and name.startswith(lead + " "):
        return [lead, name]
    alias = re.fullmatch(r" \(([-+]\w)\)", term[len(name) :])
    return [name, alias[1]] if alias else [name]
