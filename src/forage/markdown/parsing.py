"""The parts of Markdown that came with no map."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from textwrap import dedent
from typing import Any, NamedTuple

import pyromark

from forage.core.parts import Part, arranged
from forage.core.patterns import regex
from forage.markdown.names import Term, entry_names, heading_names
from forage.markdown.spans import plain_title

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_DEFINITION_LIST
_FRONT_MATTER = regex(r"---[ \t]*\n(?=[\w\"'-]+[ \t]*:)(?:.*\n){1,200}?(?:---|\.\.\.)[ \t]*(?=\n|\Z)")
# reStructuredText's other underlines, with their usual levels. Markdown has `=` and `-` itself.
_UNDERLINE_LEVELS = {"#": 1, "*": 1, "~": 3, "^": 4, '"': 5}
_UNDERLINE = regex(r'\n([#*~^"])\1{3,}+(?= *(?:\n|\Z))')
_RULE = regex(r'([-=#*~^"])\1{2,}+\s*$')
# How a definition list is written in plain Markdown: an item of bold or code, above its description.
_TERM = regex(r" *[-*+] +(\*\*.+\*\*:?\s*$|(?:\*\*)?\[?`.*)")
# A parameter in a list: its name as code, then its type, or a mark and some words.
_INLINE_TERM = regex(
    r" *[-*+] +(`[^`\s]{1,80}`|`-[^`]{1,80}`)(?:(?::| [-–—]) \S+ \S| \{[^{}]+\}| \[?\\?<[^<>]+> \S)"
)
_CALL = regex(r"\W{0,2}`[^`(-]*\w\(")
_PLACE = regex(r"<!-- (page \d+) -->\s*$|\[((?:\d+:)?\d+:\d\d)\] ")
_EXPLICIT_ID = regex(r"\{:? *#([^\s{}]+)[^{}]*\}\s*$")
_CONTAINERS = frozenset({"BlockQuote", "List", "Item", "DefinitionList", "DefinitionListDefinition"})
_WANTED = _CONTAINERS | {"Table", "CodeBlock", "Heading", "DefinitionListTitle"}
_LONGEST_TERM = 2000
_MAX_SYNONYMS = 12
_MAX_DEPTH = 12


class _Node(NamedTuple):
    """A block that the parser found, on lines `start` to `end`. Only one that `may_name` gives a name."""

    kind: str
    start: int
    end: int
    level: int
    may_name: bool


def parts_of(markdown: str) -> tuple[Part, ...]:
    lines = markdown.split("\n")
    nodes = list(_nodes(markdown))
    naming = [node for node in nodes if node.may_name]
    parts = list(_listings(nodes))
    for node in nodes:
        if node.kind == "Indented":
            parts += _indented_listings(lines, node)
        elif node.kind == "Heading" and node.may_name:
            parts += _heading(lines, node)
    parts += (*_items(lines, naming), *_definitions(lines, naming))
    return arranged([*parts, *_places(lines, parts)], len(lines))


def _nodes(markdown: str) -> Iterator[_Node]:
    skeleton, levels = _skeleton(markdown)
    offsets = [0, *accumulate(len(line) + 1 for line in skeleton.split("\n"))]
    containers: list[str] = []
    for event, span in pyromark.events_with_range(skeleton, options=_OPTIONS):
        if not isinstance(event, dict):
            continue
        if _name(event.get("End") or "") in _CONTAINERS:
            containers.pop()
        tag: Any = event.get("Start") or ""
        if (kind := _name(tag)) not in _WANTED:
            continue
        start = bisect_right(offsets, span["start"] + _leading_space(skeleton, span["start"]))
        end = max(start, bisect_right(offsets, span["end"] - 1))
        # A block's range can reach into the indentation of the next line.
        while end > start and not skeleton[offsets[end - 1] : min(offsets[end], span["end"])].strip(" \t\n>"):
            end -= 1
        level = levels.get(end) or int(tag[kind]["level"][1]) if kind == "Heading" else 0
        may_name = len(containers) < 2 * _MAX_DEPTH and "BlockQuote" not in containers
        yield _Node(_name(tag[kind]) if kind == "CodeBlock" else kind, start, end, level, may_name)
        if kind in _CONTAINERS:
            containers.append(kind)


def _listings(nodes: Iterable[_Node]) -> Iterator[Part]:
    for node in nodes:
        if node.kind == "Table":
            yield Part("table", node.start, node.start + 2, node.end)
        elif node.kind == "Fenced":
            yield Part("code", node.start, node.start + 1, node.end)


def _indented_listings(lines: list[str], node: _Node) -> Iterator[Part]:
    """Indentation is mostly prose in what we read, but MkDocs indents the fences of its notes and tabs."""
    if "```" in (text := "\n".join(lines[node.start - 1 : node.end])):
        yield from (part.shifted(node.start - 1) for part in _listings(_nodes(dedent(text))))


def _items(lines: list[str], nodes: list[_Node]) -> Iterator[Part]:
    """List items that name something, and describe it below or on the same line."""
    synonyms: list[int] = []  # The items just before this one that are only a term.
    for kind, start, end, _, _ in nodes:
        if kind != "Item":
            synonyms = []
            continue
        line = lines[start - 1]
        is_term = len(line) <= _LONGEST_TERM and _TERM.match(line)
        terms = [*synonyms[-_MAX_SYNONYMS:], start] if synonyms[-1:] == [start - 1] else [start]
        synonyms = []
        if inline := _INLINE_TERM.match(line):
            yield _entry([inline[1]], start, end)
        elif is_term and end == start:
            synonyms = terms
        elif is_term and end > start + 1 and not lines[start].strip():
            terms = terms if len(terms) <= _MAX_SYNONYMS else [start]
            yield _entry([lines[at - 1].lstrip()[2:] for at in terms], terms[0], end)


def _definitions(lines: list[str], nodes: list[_Node]) -> Iterator[Part]:
    for title, node in pairwise(nodes):
        if (title.kind, node.kind) == ("DefinitionListTitle", "DefinitionListDefinition"):
            start = max(title.start, title.end + 1 - _MAX_SYNONYMS)
            yield _entry(lines[start - 1 : title.end], start, node.end)


def _name(tag: Any) -> str:
    return tag if isinstance(tag, str) else str(next(iter(tag)))


def _leading_space(text: str, at: int) -> int:
    near = text[at : at + 200]
    return len(near) - len(near.lstrip())


def _skeleton(markdown: str) -> tuple[str, dict[int, int]]:
    """A text of the same length and blocks for the parser, and the levels of its underlines by their line.

    It is ASCII, since the parser counts bytes. Links and tags are defused: they only cost time, and a
    `<div>` or `<details>` would hide the fences and headings that follow it.
    """
    text = markdown.encode("ascii", "replace").decode().replace("\r", " ").replace("[", "?")
    if front := _FRONT_MATTER.match(text):
        text = re.sub(".", " ", front[0]) + text[front.end() :]
    closed = [tag for tag, closing in (("/?pre\\b", "</pre>"), ("!--", "-->")) if closing in text]
    text = re.sub(f"<(?!{'|'.join(closed)})" if closed else "<", "?", text)
    text = re.sub(r"\n( *):(?![-\s])", r"\n\1?", text) if "\n:" in text or "  :" in text else text
    if not _UNDERLINE.search(text):
        return text, {}
    lines, levels = text.split("\n"), {}
    for at in range(1, len(lines)):
        if (level := _UNDERLINE_LEVELS.get(lines[at][:1])) and _underlines(lines, at):
            levels[at + 1] = level
            overlined = at > 1 and lines[at - 2] == lines[at]
            for rule in (at - 2, at) if overlined else (at,):
                lines[rule] = "=" * len(lines[rule])
    return "\n".join(lines), levels


def _underlines(lines: list[str], at: int) -> bool:
    """Markdown would read it as a fence or a rule, so it must look as only an underline does."""
    rule, title = lines[at].rstrip(), lines[at - 1].rstrip()
    if len(rule) < max(4, len(title)) or not (title and _RULE.match(rule)) or _RULE.match(title):
        return False
    stands_apart = at == 1 or not lines[at - 2].strip() or lines[at - 2] == lines[at]
    return stands_apart and (len(rule) == len(title) > 4 or not "".join(lines[at + 1 : at + 2]).strip())


def _heading(lines: list[str], node: _Node) -> Iterator[Part]:
    start, end = node.start, node.end
    if start == end:
        source = lines[start - 1].partition("#")[2].lstrip("#")
    else:
        titles = [line for line in lines[start - 1 : end - 1] if not _RULE.match(line)]
        # In plain text, a rule under a paragraph is only a rule.
        source = titles[0] if len(titles) == 1 and _RULE.match(lines[end - 1].lstrip()) else ""
    explicit = _EXPLICIT_ID.search(source[-200:])
    if title := plain_title(source.removesuffix(explicit[0]) if explicit else source):
        names, anchors = heading_names(title), (explicit[1],) if explicit else ()
        yield Part("heading", start, end + 1, end, names, anchors, node.level, title if names[1:] else "")


def _entry(terms: list[str], start: int, end: int) -> Part:
    names, shown_as = entry_names(
        Term(plain_title(term), is_signature=bool(_CALL.match(term))) for term in terms
    )
    return Part("entry", start, start + len(terms), end, names, shown_as=shown_as)


def _places(lines: list[str], parts: list[Part]) -> Iterator[Part]:
    """The pages of a PDF, or the timed paragraphs of a transcript."""
    marks = [
        (at, mark) for at, line in enumerate(lines, 1) if line[:1] in "<[" and (mark := _PLACE.match(line))
    ]
    if not marks:
        return
    code = {line for part in parts if part.kind == "code" for line in range(part.start, part.end + 1)}
    marks = [(at, mark) for at, mark in marks if at not in code]
    ends = [at - 1 for at, _ in marks[1:]] + [len(lines)]
    for (at, mark), end in zip(marks, ends, strict=False):
        yield Part("page", at, at + bool(mark[1]), end, (mark[1] or mark[2],))
