"""Markdown, and any text that no other format took."""

from forage.core import Document
from forage.extraction.body import Body, Format
from forage.extraction.formats import page
from forage.extraction.plain import plain_document
from forage.extraction.prose.releases import with_versions


def convert(body: Body) -> Document:
    if page.WHOLE_PAGE.match(body.head):
        page.check_not_a_wall(body)
    return with_versions(plain_document(body.text, body.mode), body)


FORMAT = Format("text", lambda body: True, convert)
