"""RFCs and Internet-Drafts as plain text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile

from forage.core import Document, Part, one_line, printable
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document
from forage.extraction.prose.outlines import heading, indentation, outlined

_NUMBER = r"(?i:Request for Com+ents?): *(?:#|RFC )?(\d+)"
_MASTHEAD = rf"(?im)^(?:{_NUMBER}|RFC:? +\d+|Internet[- ]Draft)(?: {{2,}}\S.*|\s*)$"
_FOOTER = r".*\[Page \w+\]\s*|\[Page \w+\] .*"
_HEADER = r"(?i)(?:RFC:? ?\d+|Internet[- ]Draft) .* (?:19|20)\d\d\s*"
_NUMBERED = (
    r"(?:(?i:Appendix) +([A-Z]\b(?:\.\d+)*)[.:]?|(\d{1,2}(?:\.\d{1,3})*|[A-Z](?=\.)(?:\.\d+)*)\.?) +(\S.*)"
)
_CONTENTS_ROW = r"\. ?\. ?\.|[^\s.]\s{2,}\d+$"
_WIDTH = 72


def sniff(body: Body) -> bool:
    if not body.is_converted or not re.fullmatch(r"|\.txt|\.\d+", body.suffix):
        return False
    return bool(re.search(_MASTHEAD, body.head.lstrip()[:800]))


def convert(body: Body) -> Document:
    lines = _without_page_breaks(printable(body.text).strip("\n").split("\n"))
    document = verbatim_document("\n".join(lines), body.mode)
    return outlined(replace(document, title=_title(lines)), _in_order(list(_sections(lines))))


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
    opening = re.split(r"(?im)^ *(?:Abstract|Status of this)", "\n".join(lines[:60]))[0]
    blocks = re.split(r"\n\s*\n", opening.strip())
    centred = ("\n".join(dropwhile(_is_off_centre, block.split("\n"))) for block in blocks[:4])
    title = next(filter(None, centred), "") or next((one for one in blocks[1:4] if one.startswith(" ")), "")
    number = re.search(_NUMBER, opening)
    return one_line((f"RFC {number[1]}: " if number else "") + title).removesuffix(":")


def _is_off_centre(line: str) -> bool:
    return "   " in line.strip() or abs(indentation(line) - (_WIDTH - len(line.rstrip()))) > 10


def _sections(lines: list[str]) -> Iterator[Part]:
    prose = [line for line in lines if re.search("[a-z] [a-z]+ [a-z]", line)] or lines
    has_margin = sum(line[:1].isalnum() for line in prose) < len(prose) * 0.6
    last = ""
    for at in range(2, len(lines) - 1):
        line = lines[at].rstrip()
        stands_alone = not lines[at + 1].strip()
        # A few lack the empty line above them.
        is_outdented = bool(lines[at - 1].strip()) and lines[at - 1][0] == " " and line[:1].isdigit()
        if not line or (lines[at - 1].strip() and not is_outdented) or re.search(_CONTENTS_ROW, line):
            continue
        if not (found := re.fullmatch(_NUMBERED, line.lstrip())):
            if has_margin and stands_alone and re.fullmatch(r"[A-Z][\w'’ ,-]{3,50}:?", line):
                yield heading(at, at + 1, 1, line)
            continue
        number = found[1] or found[2]
        # An indented number is a list's, unless it continues the sections, as in older RFCs.
        is_certain = has_margin and not indentation(line) and not is_outdented
        is_likely = stands_alone or ("." in number and not indentation(line))
        if not is_certain and not (is_likely and _follows(last, number, line)):
            continue
        wraps = not stands_alone and len(line) > 55 and not "".join(lines[at + 2 : at + 3]).strip()
        title = found[3] + (f" {lines[at + 1]}" if wraps else "")
        word = "section" if number[0].isdigit() else "appendix"
        names = (one_line(title), number, f"{number}.", f"{word.title()} {number}", f"§{number}")
        whole = line + (lines[at + 1] if wraps else "")
        yield heading(at, at + 1 + wraps, number.count(".") + 1, whole, *names, anchors=[f"{word}-{number}"])
        last = number


def _in_order(parts: list[Part]) -> Iterator[Part]:
    """Steps of a list or figure can be numbered at the margin too, but are no part of the longest ascent."""
    numbers = {
        part.start: tuple(map(int, part.anchors[0].removeprefix("section-").split(".")))
        for part in parts
        if part.anchors and part.anchors[0].startswith("section-")
    }
    ends: list[int] = []  # The line on which the best ascent of each length ends.
    before: dict[int, int] = {}
    for line, number in numbers.items():
        length = bisect_right(ends, number, key=numbers.__getitem__)
        before[line] = ends[length - 1] if length else 0
        ends[length : length + 1] = [line]
    steps = {line for line, number in numbers.items() if len(number) == 1}
    line = ends[-1] if ends else 0
    while line:
        steps.discard(line)
        line = before[line]
    return (part for part in parts if part.start not in steps)


def _follows(last: str, number: str, line: str) -> bool:
    *parent, own = number.split(".")
    before = last.split(".")
    if not own.isdigit() or (indentation(line) and not parent and not line.isupper()):
        return False
    previous = before[len(parent)] if len(before) > len(parent) else "0"
    return before[: len(parent)] == parent and (previous or "0") == str(int(own) - 1)


FORMAT = Format("RFC", sniff, convert, rank=60)
