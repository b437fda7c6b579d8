"""Pieces of one line of Markdown."""

import re

from forage.core import one_line
from forage.core.patterns import regex

LINK_TARGET = regex(r"\]\((?:[^()\s]++|\([^()\s]*+\))*+(?: \"[^\"\n]*+\")?\)")
_LONGEST_TITLE = 400


def code_span(text: str) -> str:
    """`text`, which must be one line, as code that no backtick in it can end."""
    if "`" not in text:
        return f"`{text}`"
    marks = "`" * (1 + max(map(len, re.findall("`+", text))))
    return f"{marks} {text} {marks}"


def code_line(text: str) -> str:
    """Any text as a code span of one line."""
    return code_span(one_line(text, 1000))


def facts(*parts: object) -> str:
    """The parts that are not empty, as one line."""
    return " · ".join(one_line(str(part), 1000) for part in parts if part)


def first_cell(row: str) -> str:
    """The words of a table row's first cell."""
    cell = re.match(r"[\s>]*\|?((?:\\\||[^|])*)", row[: _LONGEST_TITLE * 4])
    return plain_title(cell[1]) if cell else ""


def plain_title(source: str) -> str:
    """A heading's words, without links, emphasis, code marks or closing hashes."""
    title = " ".join(source[: _LONGEST_TITLE * 4].split())
    if "](" in title:
        title = re.sub(r"!?\[([^\[\]]*)\]\0", r"\1", LINK_TARGET.sub("]\0", title)).replace("\0", "")
    title = re.sub(r"\\([^\w\s]|_)|\*\*|`", r"\1", title[:_LONGEST_TITLE])
    return re.sub(r"(?: #+| ?¶| ?\{#[^{}]*\})$", "", title).strip()
