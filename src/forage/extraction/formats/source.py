"""Source code, and other text in which a `#` is no heading."""

import re
from dataclasses import replace

from forage.core import Document
from forage.extraction.body import Body, Format
from forage.extraction.formats import page
from forage.extraction.plain import verbatim_document
from forage.extraction.source.languages import language_of

_PROSE_SUFFIX = r"|\.(?:te?xt|rst|mk?do?w?n?|[rq]md|mdc|html?|php|aspx?|jsp|cgi|\d.*|[a-z]{2}[-_][a-z]+)"
_CODE_NAME = (
    r"\..+|.*(?:make|docker|container|gem|rake|proc|vagrant|jenkins|just|brew|caddy)file|build|workspace"
    r"|codeowners|(?:.*requirements.*|constraints|cmakelists|robots)\.txt"
)
_CODE_OPENING = r"#!/|<\?php|diff --git |From [0-9a-f]{40} "


def sniff(body: Body) -> bool:
    return not body.is_markdown and bool(
        body.fenced
        or not re.fullmatch(_PROSE_SUFFIX, body.suffix)
        or re.fullmatch(_CODE_NAME, body.file_name.lower())
        or re.match(_CODE_OPENING, body.head)
        or language_of(body)
    )


def convert(body: Body) -> Document:
    if not body.fenced and page.WHOLE_PAGE.match(body.head):
        page.check_not_a_wall(body)
    document = verbatim_document(body.text, body.mode)
    if not (language := language_of(body)):
        return document
    try:
        from forage.extraction.source.definitions import parts_of

        return replace(document, parts=parts_of(document.markdown, language))
    except ImportError:  # A few platforms have no wheel of the parser.
        return replace(document, notes=(*document.notes, "No outline: tree-sitter is not installed."))


FORMAT = Format("source file", sniff, convert, rank=90, is_code=True)
