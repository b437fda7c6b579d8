"""Rich Text Format, which is text, but mostly not the document's."""

from dataclasses import replace

from forage.core import Document
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document

_NOTE = (
    "This is an RTF file's source: control words interrupt its text, and letters outside ASCII are escaped. "
    "To read it as a document, convert it with `soffice --convert-to docx FILE`."
)


def convert(body: Body) -> Document:
    document = verbatim_document(body.text, body.mode)
    return replace(document, notes=(_NOTE, *document.notes))


FORMAT = Format("RTF", lambda body: body.mode != "raw" and body.head.startswith("{\\rtf"), convert, rank=15)
