"""The parts of Markdown that came with no map."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from textwrap import dedent
from typing import Any

import pyromark

from forage.core.parts import Part, arranged
from forage.markdown.names import Term, entry_names
from forage.markdown.spans import plain_title

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_DEFINITION_LIST
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'-]+[ \t]*:)(?:.*\n){1,200}?(?:---|\.\.\.)[ \t]*(?=\n|\Z)")
# reStructuredText's other underlines, with their usual levels. Markdown has `=` and `-` itself.
_UNDERLINE_LEVELS = {"#": 1, "*": 1, "~": 3, "^": 4, '"': 5}
_UNDERLINE = re.compile(r'\n([#*~^"])\1{3,}+(?= *(?:\n|\Z))')
_RULE = re.compile(r'([-=#*~^"])\1{2,}+\s*$')
# How a definition list is written in plain Markdown: an item of bold or code, above its description.
_TERM = re.compile(r" *[-*+] +(\*\*.+\*\*:?\s*$|(?:\*\*)?\[?`.*)")
_CALL = re.compile(r"\W{0,2}`[^`(-]*\w\(")
_PLACE = re.compile(r"<!-- (page \d+) -->\s*$|\[((?:\d+:)?\d+:\d\d)\] ")
_EXPLICIT_ID = re.compile(r"\{:? *#([^\s{}]+)[^{}]*\}\s*$")
_CONTAINERS = frozenset({"BlockQuote", "List", "Item", "DefinitionList", "DefinitionListDefinition"})
_WANTED = _CONTAINERS | {"Table", "CodeBlock", "Heading", "DefinitionListTitle"}
_LONGEST_TERM = 2000
_MAX_SYNONYMS = 12
_MAX_DEPTH = 12


def parts_of(markdown: str) -> tuple[Part, ...]:
    lines = markdown.split("\n")
    parts = list(_blocks(lines, markdown))
    return arranged([*parts, *_places(lines, parts)], len(lines))


def _blocks(lines: list[str], markdown: str, *, in_indentation: bool = False) -> Iterator[Part]:
    skeleton, levels = _skeleton(markdown)
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    containers: list[str] = []
    terms: list[int] = []  # The first lines of the terms that wait for a description.
    for event, span in pyromark.events_with_range(skeleton, options=_OPTIONS):
        tag: Any = event.get("Start") if isinstance(event, dict) else None
        if tag is None:
            if isinstance(event, dict) and "End" in event and _name(event.get("End")) in _CONTAINERS:
                containers.pop()
                terms = [] if _name(event.get("End")) in ("List", "DefinitionList") else terms
            continue
        name = _name(tag)
        if name not in _WANTED:
            continue
        start = bisect_right(offsets, span["start"] + _leading_space(skeleton, span["start"]))
        end = max(start, bisect_right(offsets, span["end"] - 1))
        # A block's range can reach into the indentation of the next line.
        while end > start and not skeleton[offsets[end - 1] : min(offsets[end], span["end"])].strip(" \t\n>"):
            end -= 1
        named = len(containers) < 2 * _MAX_DEPTH and "BlockQuote" not in containers
        if name == "Table":
            yield Part("table", start, start + 2, end)
        elif name == "CodeBlock" and tag[name] != "Indented":
            yield Part("code", start, start + 1, end)
        elif name == "CodeBlock" and not in_indentation:
            yield from _indented_code(lines, start, end)
        elif name == "Heading" and named:
            yield from _heading(lines, start, end, levels.get(end) or int(tag[name]["level"][1]))
        elif name == "Item" and named:
            is_term = len(lines[start - 1]) <= _LONGEST_TERM and _TERM.match(lines[start - 1])
            earlier = terms[-_MAX_SYNONYMS:] if terms[-1:] == [start - 1] else []
            terms = [*earlier, start] if is_term else []
            if terms and end > start + 1 and not lines[start].strip():
                terms = terms if len(terms) <= _MAX_SYNONYMS else [start]
                yield _entry([lines[at - 1].lstrip()[2:] for at in terms], terms[0], end)
            terms = terms if end == start else []
        elif name == "DefinitionListTitle" and named:
            terms = list(range(start, end + 1))[-_MAX_SYNONYMS:]
        elif name == "DefinitionListDefinition" and terms:
            yield _entry([lines[at - 1] for at in terms], terms[0], end)
            terms = []
        if name in _CONTAINERS:
            containers.append(name)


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


def _heading(lines: list[str], start: int, end: int, level: int) -> Iterator[Part]:
    if start == end:
        source = lines[start - 1].partition("#")[2].lstrip("#")
    else:
        titles = [line for line in lines[start - 1 : end - 1] if not _RULE.match(line)]
        # In plain text, a rule under a paragraph is only a rule.
        source = titles[0] if len(titles) == 1 and _RULE.match(lines[end - 1].lstrip()) else ""
    explicit = _EXPLICIT_ID.search(source[-200:])
    if title := plain_title(source.removesuffix(explicit[0]) if explicit else source):
        yield Part("heading", start, end + 1, end, (title,), (explicit[1],) if explicit else (), level)


def _entry(terms: list[str], start: int, end: int) -> Part:
    names, shown_as = entry_names(
        Term(plain_title(term), is_signature=bool(_CALL.match(term))) for term in terms
    )
    return Part("entry", start, start + len(terms), end, names, shown_as=shown_as)


def _indented_code(lines: list[str], start: int, end: int) -> Iterator[Part]:
    """Indentation is mostly prose in what we read, but MkDocs indents the fences of its notes and tabs."""
    text = "\n".join(lines[start - 1 : end])
    if "```" in text:
        text = dedent(text)
        inner = _blocks(text.split("\n"), text, in_indentation=True)
        yield from (part.shifted(start - 1) for part in inner if part.kind in ("code", "table"))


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
