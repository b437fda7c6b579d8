"""Fitting a post or file that somebody else wrote into a document of ours."""

import re
from collections.abc import Iterable, Iterator

from forage.core import printable
from forage.core.patterns import regex

_OPENING_FENCE = regex(r"((?:\s|[-*+]\s|\d{1,9}[.)]\s)*)(`{3,}(?!.*`)|~{3,})")
_LIST_ITEM = regex(r" {0,3}(?:[-*+]|\d{1,9}[.)])\s")
_CODE_INDENTS = ("    ", "\t")
_HEADING = regex(r" {0,3}(#{1,6})(?=\s|$)")
_COMMENT = regex(r" {0,3}<!--")
_RAW_CODE = regex(r" {0,3}<pre[\s>]", re.I)


def nested(markdown: str, under: int) -> str:
    """A post that cannot spill out of its place beneath a heading of level `under`.

    Its headings move down, a fence left open is closed, and comments (the instructions of an issue
    template), which no reader of the page sees, go. Code is untouched.
    """
    text = printable(markdown)
    return "\n".join(_nested_lines(text.split("\n"), under)).strip("\n").rstrip()


def _nested_lines(lines: list[str], under: int) -> Iterator[str]:
    last_comment_end = max((number for number, line in enumerate(lines) if "-->" in line), default=-1)
    rest = enumerate(lines)
    blank, in_list = True, False
    for number, line in rest:
        if _COMMENT.match(line) and number <= last_comment_end:
            while "-->" not in line:
                _, line = next(rest)
            line = line.partition("-->")[2]
            if not line.strip():
                continue
        if (
            not line.strip()
            and blank
            and not lines[min(number + 1, len(lines) - 1)].startswith(_CODE_INDENTS)
        ):
            continue
        blank = not line.strip()
        in_list = bool(_LIST_ITEM.match(line)) or (in_list and (blank or line[0].isspace()))
        # Outside a list, four spaces make code of anything, a fence included.
        if (opening := _OPENING_FENCE.match(line)) and (in_list or not line.startswith(_CODE_INDENTS)):
            yield line
            yield from _to_closing_fence(
                (line for _, line in rest), len(opening[1].expandtabs(4)), opening[2]
            )
        elif _RAW_CODE.match(line):
            yield line
            while "</pre>" not in line.lower() and (following := next(rest, None)):
                line = following[1]
                yield line
        elif heading := _HEADING.match(line):
            yield "#" * min(6, max(under + 1, len(heading[1]) + under - 1)) + line[heading.end() :]
        else:
            yield line


def _to_closing_fence(lines: Iterable[str], indent: int, fence: str) -> Iterator[str]:
    closing = re.compile(rf" {{0,{indent + 3}}}{fence}{fence[0]}*\s*")
    for line in lines:
        yield line
        if closing.fullmatch(line.expandtabs(4)):
            return
    yield " " * indent + fence
