"""A page that has been read, and a choice of its blocks, as a document."""

from forage.core.documents import Document
from forage.extraction.html.page import Page
from forage.extraction.html.rendering import render
from forage.extraction.html.selection.choosing import Selection


def to_document(page: Page, selection: Selection) -> Document:
    markdown, anchors = render(page.layout, selection.keep, page.links(), selection.posts)
    about = page.metadata
    return Document(
        markdown,
        title=about.title,
        author=about.author,
        date=about.date,
        language=about.language,
        notes=(*page.notes, *selection.notes) if markdown else ("The page has no text.",),
        anchors=anchors,
    )
