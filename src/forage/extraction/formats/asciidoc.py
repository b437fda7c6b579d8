"""AsciiDoc: its sections, in the new and the old notation, its listings and its labelled lists."""

import re
from collections.abc import Iterator

from forage.core import Document, Part, one_line
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document
from forage.extraction.prose.outlines import heading, outlined
from forage.extraction.prose.releases import with_versions

_UNDERLINES = "=-~^+"
_OWN_MARKS = r"\A= \S|^\[(?:source|verse)[,\]]|^include::.*\]$"
_LIKELY = r"^\[\[[\w-]+\]\]\n\w|^[^\s.].*::\n\t\S"
_OTHER_MARKUP = r"^(?:```|#{1,6} \w.*\n\n|\.\. )"
_TERM = r"(?!//)(\S.*?)(?<!:)::(?:\s.*)?"


def sniff(body: Body) -> bool:
    if body.suffix in (".adoc", ".asciidoc") or "asciidoc" in body.media_type:
        return True
    if body.suffix not in ("", ".txt", ".asc") or body.is_markdown:
        return False
    if re.search(_OWN_MARKS, body.head, re.M):
        return True
    return bool(re.search(_LIKELY, body.opening, re.M) and not re.search(_OTHER_MARKUP, body.opening, re.M))


def convert(body: Body) -> Document:
    document = verbatim_document(body.text, body.mode)
    lines = [*(line.rstrip() for line in document.markdown.split("\n")), ""]
    return with_versions(outlined(document, _parts(lines)), body)


def _parts(lines: list[str]) -> Iterator[Part]:
    ids: list[str] = []
    at = 0
    while at < len(lines) - 1:
        line, following = lines[at], at + 1
        if id := re.match(r"\[[\[#]([\w:.-]+)", line):
            ids.append(id[1])
        elif title := _title(lines, at):
            level, text, following = title
            generated = "_" + re.sub(r"\W+", "_", text.lower()).strip("_")
            yield heading(at, following, level, text.replace("`", ""), anchors=ids or [generated])
            ids = []
        elif end := _block_end(lines, at):
            yield Part("code", at + 1, at + 1, following := end)
        elif re.fullmatch(_TERM, line):
            while lines[following - 1].endswith("::") and re.fullmatch(_TERM, lines[following]):
                following += 1
            terms = (one_line(term.partition("::")[0].replace("`", "")) for term in lines[at:following])
            names, end = tuple(term.strip("*'") for term in terms), _entry_end(lines, following)
            yield Part("entry", at + 1, (following if end > following else at) + 1, end, names, tuple(ids))
            ids, following = [], end
        elif line and line[0] != "[":
            ids = []
        at = following


def _title(lines: list[str], at: int) -> tuple[int, str, int] | None:
    line, rule = lines[at], lines[at + 1]
    if marked := re.fullmatch(r"(={1,6}) +(\S.*?)(?: =+)?", line):
        return len(marked[1]), marked[2], at + 1
    is_ruled = len(rule) > 1 and rule[0] in _UNDERLINES and not rule.strip(rule[0])
    if is_ruled and abs(len(rule) - len(line)) < 2 and re.match(r"""[\w"'`]""", line):
        return _UNDERLINES.index(rule[0]) + 1, line, at + 2
    return None


def _block_end(lines: list[str], at: int) -> int:
    """Of a listing, literal, comment or table that opens here; else 0."""
    if not (mark := re.fullmatch(r"(-{4,}|\.{4,}|/{4,}|\+{4,}|\|={3,})|(```)\w*", lines[at])):
        return 0
    try:
        return lines.index(mark[1] or mark[2], at + 1, at + 5000) + 1
    except ValueError:
        return 0


def _entry_end(lines: list[str], at: int) -> int:
    """A description runs on through indented paragraphs, and those that `+` attaches."""
    end = at
    is_attached = lines[at - 1].endswith("::")
    while at < len(lines) - 1 and not re.fullmatch(_TERM, lines[at]) and not _title(lines, at):
        if line := lines[at]:
            if at > end and not (is_attached or line[0] in " \t+*"):
                break
            is_attached = line == "+"
            end = at = _block_end(lines, at) or at + 1
        else:
            at += 1
    return end


FORMAT = Format("text", sniff, convert, rank=55)
