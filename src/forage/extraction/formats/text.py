"""Markdown, and any text that no other format took."""

from forage.core import Document
from forage.extraction.body import Body, Format
from forage.extraction.formats import page
from forage.extraction.plain import plain_document


def convert(body: Body) -> Document:
    if page.WHOLE_PAGE.match(body.head):
        page.check_not_a_wall(body)
    return plain_document(body.text, body.mode)


FORMAT = Format("text", lambda body: True, convert)
