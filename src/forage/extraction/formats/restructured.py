"""reStructuredText: its sections, its listings, and what Sphinx's directives describe."""

import re
from collections.abc import Iterator

from forage.core import Document, Part, one_line
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document
from forage.extraction.prose.outlines import heading, indentation, indented_end, outlined
from forage.extraction.prose.releases import with_versions

_RULE = r"""([-=~^"'`#*+_:.<>])\1+\s*"""
_DESCRIBES = (
    r"\s*\.\. (?:\w+:)?(?:(?:auto|class|static|abstract|coroutine)?(?:function|method)|(?:auto)?class|data"
    r"|attribute|property|exception|decorator|macro|member|type|var|struct|(?:cmd)?option|envvar|confval"
    r"|describe|object|setting|command):: +(\S.*)"
)


def sniff(body: Body) -> bool:
    if body.file_name.lower().endswith((".rst", ".rest", ".rst.txt")) or body.media_type.endswith("rst"):
        return True
    is_unnamed = body.suffix in ("", ".txt") and not body.is_markdown and "```" not in body.opening
    return is_unnamed and bool(re.search(r"^\.\. (?:[\w:-]+::|_[\w -]+:$)", body.opening, re.M))


def convert(body: Body) -> Document:
    document = verbatim_document(body.text, body.mode)
    return with_versions(outlined(document, _parts([*document.markdown.split("\n"), "", ""])), body)


def _parts(lines: list[str]) -> Iterator[Part]:
    styles: list[tuple[str, bool]] = []
    labels: list[str] = []
    target: int | None = None  # The line of a directive that names the coming title.
    at = 0
    while at < len(lines) - 2:
        line, following = lines[at], at + 1
        target = target if labels else None
        if label := re.fullmatch(r"\.\. _([^:]+):\s*", line):
            labels.append(re.sub(r"[\W_]+", "-", label[1].lower()))
        elif not line.strip():
            pass
        elif size := _title_lines(lines, at):
            # A level is not in the mark itself, but in the order in which the marks first appear.
            style, following = (lines[at + size - 1][0], size == 3), at + size
            styles += [style] * (style not in styles)
            title = re.sub(r":[\w:]+:`[!~]?|`|\*\*", "", lines[following - 2])
            part = heading(at, following, styles.index(style) + 1, title, anchors=labels)
            yield part if target is None else part._replace(start=target + 1)
            labels = []
        elif re.match(_DESCRIBES, line):
            while re.match(_DESCRIBES, lines[following]):
                following += 1
            end = indented_end(lines, following, indentation(line))
            names = tuple(name for term in lines[at:following] for name in _names(term.partition("::")[2]))
            ahead = following + (not lines[following].strip())
            # With no text, before a title, it only makes that title a target.
            if end <= following and ahead < len(lines) - 2 and lines[ahead] and _title_lines(lines, ahead):
                labels, target = [*labels, *names], at
            else:
                yield Part("entry", at + 1, following + 1, end, names, tuple(labels))
                labels = []
        else:
            labels = []
            is_directive = line.lstrip().startswith(".. ")
            if re.search(r"code(?:-block)?::" if is_directive else r"::\s*$", line):
                following = indented_end(lines, at + 1, indentation(line))
                if following > at + 2:
                    first = at + 1 if is_directive else at + 3
                    yield Part("code", first, first, following)
        at = following


def _title_lines(lines: list[str], at: int) -> int:
    """How many lines a title that starts here takes, with its rules."""
    first, second, third = (line.rstrip() for line in lines[at : at + 3])
    if re.fullmatch(_RULE, first):
        return 3 if third == first and second and not re.fullmatch(_RULE, second) else 0
    stands_apart = not first[0].isspace() and (not at or not re.match(r"\w", lines[at - 1]))
    return 2 if stands_apart and len(second) >= min(4, len(first)) and re.fullmatch(_RULE, second) else 0


def _names(signature: str) -> list[str]:
    if signature.lstrip().startswith("-"):
        return re.findall(r"(?<![\w-])--?\w[\w-]*", signature) or [one_line(signature)]
    return re.findall(r"[\w.:-]+", signature.partition("(")[0])[-1:] or [one_line(signature)]


FORMAT = Format("text", sniff, convert, rank=60)
