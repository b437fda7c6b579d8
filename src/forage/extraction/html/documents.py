"""A page that has been read, and a choice of its blocks, as a document."""

from forage.core.documents import Document
from forage.extraction.html.anchors import land_anchors
from forage.extraction.html.completion import completed, lost_links
from forage.extraction.html.page import Page
from forage.extraction.html.parts import map_parts
from forage.extraction.html.rendering import render
from forage.extraction.html.selection.choosing import Selection


def to_document(page: Page, selection: Selection | None) -> Document:
    """With no selection, the whole page."""
    layout, about = page.layout, page.metadata
    if selection is None:
        selection = Selection([True] * len(layout.blocks), [])
        keep = selection.keep
    else:
        keep = completed(page, selection.keep, is_thread=bool(selection.posts))
    notes = (*page.notes, *(selection.notes or lost_links(page, keep)))
    out = render(layout, keep, page.links(), selection.posts)
    landings = land_anchors(layout, out)
    return Document(
        out.markdown,
        title=about.title,
        author=about.author,
        date=about.date,
        language=about.language,
        notes=notes if out.markdown else ("The page has no text.",),
        anchors={name: landing.line for name, landing in landings.items()},
        parts=map_parts(layout, out, landings),
    )
