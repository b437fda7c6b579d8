"""A page that has been read, and a choice of its blocks, as a document."""

from forage.core.documents import Document
from forage.extraction.html.page import Page
from forage.extraction.html.rendering import render
from forage.extraction.html.selection.choosing import Selection

_RECOVERED = "The text was recovered from data in the page's scripts, so parts drawn by them may be missing."


def to_document(page: Page, selection: Selection) -> Document:
    markdown, anchors = render(page.layout, selection.keep, page.links(), selection.posts)
    about = page.metadata
    return Document(
        markdown,
        title=about.title,
        author=about.author,
        date=about.date,
        language=about.language,
        notes=(_RECOVERED, *selection.notes) if page.recovered else selection.notes,
        anchors=anchors,
    )
