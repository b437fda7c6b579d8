"""RFCs and Internet-Drafts as plain text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from forage.core import Document, Part, one_line, printable
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document
from forage.extraction.prose.outlines import heading, indentation, outlined

_MASTHEAD = r"(?im)^(?:Request for Comments?: *#?\d+|RFC:? +\d+|Internet[- ]Draft)(?: {2,}\S.*|\s*)$"
_FOOTER = r".*\[Page \w+\]\s*|\[Page \w+\] .*"
_HEADER = r"(?i)(?:RFC:? ?\d+|Internet[- ]Draft) .* (?:19|20)\d\d\s*"
_NUMBERED = (
    r"(?:(?i:Appendix) +([A-Z]\b(?:\.\d+)*)[.:]?|(\d{1,2}(?:\.\d+)*|[A-Z](?=\.)(?:\.\d+)*)\.?) +(\S.*)"
)
_CONTENTS_ROW = r"\. ?\. ?\.|\s{2,}\d+$"


def sniff(body: Body) -> bool:
    if not body.is_converted or not re.fullmatch(r"|\.txt|\.\d+", body.suffix):
        return False
    return bool(re.search(_MASTHEAD, body.head.lstrip()[:800]))


def convert(body: Body) -> Document:
    lines = _without_page_breaks(printable(body.text).strip("\n").split("\n"))
    document = verbatim_document("\n".join(lines), body.mode)
    return outlined(replace(document, title=_title(lines)), _sections(lines))


def _without_page_breaks(lines: list[str]) -> list[str]:
    kept: list[str] = []
    is_between_pages = False
    for line in lines:
        if "\f" in line or re.fullmatch(_FOOTER, line):
            is_between_pages, line = True, line.partition("\f")[2]
            while kept and not kept[-1].strip():
                kept.pop()
        if is_between_pages:
            if not line.strip() or re.fullmatch(_HEADER, line):
                continue
            is_between_pages = False
            if kept and not (re.search(r"[\w,]$", kept[-1]) and re.match(r" +[a-z]", line)):
                kept.append("")
        kept.append(line)
    return kept


def _title(lines: list[str]) -> str:
    """The centred lines under the masthead."""
    blocks = re.split(r"\n\s*\n", "\n".join(lines[:60]))
    centred = (block for block in blocks[1:4] if block.startswith(" "))
    number = re.search(r"Request for Comments?: *(\d+)", blocks[0])
    return one_line((f"RFC {number[1]}: " if number else "") + next(centred, "")).removesuffix(":")


def _sections(lines: list[str]) -> Iterator[Part]:
    filled = [line for line in lines if line.strip()]
    has_margin = sum(line[0] != " " for line in filled) < len(filled) * 0.6
    last = ""
    for at in range(2, len(lines) - 1):
        line = lines[at].rstrip()
        if not line or lines[at - 1].strip() or re.search(_CONTENTS_ROW, line):
            continue
        stands_alone = not lines[at + 1].strip()
        if not (found := re.fullmatch(_NUMBERED, line.lstrip())):
            if has_margin and stands_alone and re.fullmatch(r"[A-Z][\w'’ ,-]{3,50}:?", line):
                yield heading(at, at + 1, 1, line)
            continue
        number = found[1] or found[2]
        # An indented number is a list's, unless it continues the sections, as in older RFCs.
        if (indentation(line) or not has_margin) and not (stands_alone and _follows(last, number, line)):
            continue
        wraps = not stands_alone and len(line) > 55 and not "".join(lines[at + 2 : at + 3]).strip()
        title = found[3] + (f" {lines[at + 1]}" if wraps else "")
        word = "section" if number[0].isdigit() else "appendix"
        names = (one_line(title), number, f"{number}.", f"{word.title()} {number}", f"§{number}")
        whole = line + (lines[at + 1] if wraps else "")
        yield heading(at, at + 1 + wraps, number.count(".") + 1, whole, *names, anchors=[f"{word}-{number}"])
        last = number


def _follows(last: str, number: str, line: str) -> bool:
    *parent, own = number.split(".")
    before = last.split(".")
    if not own.isdigit() or (indentation(line) and not parent and not line.isupper()):
        return False
    previous = before[len(parent)] if len(before) > len(parent) else "0"
    return before[: len(parent)] == parent and (previous or "0") == str(int(own) - 1)


FORMAT = Format("RFC", sniff, convert, rank=60)
