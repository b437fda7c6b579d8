"""Gists: every file, then the comments."""

import re
from typing import Any

from forage.core import Document, ForageError, Reading, Target
from forage.core.text import counted
from forage.extraction import formats
from forage.extraction.body import Body
from forage.markdown.fences import fenced, language
from forage.markdown.posts import nested
from forage.markdown.spans import code_line, facts
from forage.markdown.writer import Writer
from forage.readers._replies import compose
from forage.readers.github.address import Address
from forage.readers.github.api import Api, page_range
from forage.readers.github.contents import MARKDOWN, text_of
from forage.readers.github.posts import add_comment, day, login

_MAX_DOWNLOADS = 10


async def read_gist(address: Address, target: Target, api: Api) -> Reading:
    pages = page_range(target.pages)
    gist = await api.record(f"/gists/{address.rest}")
    files = await compose(api.ctx, "GitHub", lambda: [{**file} for file in gist["files"].values()])
    for file in [file for file in files if file.get("truncated")][:_MAX_DOWNLOADS]:
        await _complete(file, api)
    comments = []
    if gist.get("comments") != 0:
        comments = await api.listing(f"/gists/{address.rest.partition('/')[0]}/comments", "comments", pages)

    def build() -> Document:
        title = gist.get("description") or (files[0]["filename"] if files else "Gist")
        author, date = login(gist.get("owner")), day(gist.get("updated_at"))
        page = Writer()
        page.heading(1, title)
        page.add(facts(f"Gist by {author}", date, counted(len(files), "file")))
        for file in files:
            name = file["filename"]
            anchor = "file-" + re.sub(r"\W+", "-", name.lower()).strip("-")
            page.heading(2, facts(code_line(name), file.get("truncated") and "incomplete"), anchor)
            _add_file(page, name, file.get("content") or "")
        for comment in comments:
            add_comment(page, comment, "gistcomment")
        notes = ["GitHub lists only the first 300 files of a gist."] if gist.get("truncated") else []
        return page.document(title, author=author, date=date, notes=notes)

    return await api.reading(build)


async def _complete(file: dict[str, Any], api: Api) -> None:
    """The API cuts a file at 1 MB. Its raw address needs no token, and is sent none."""
    try:
        reply = await api.ctx.http.get(str(file.get("raw_url")))
        file.update(content=await api.ctx.offload(text_of, reply.body), truncated=False)
    except ForageError as error:
        api.missed("The rest of a long file", error)


def _add_file(page: Writer, name: str, content: str) -> None:
    try:
        document = formats.convert(Body(content, content_type="text/plain", name=name, fenced=True))
    except ForageError:  # Past a format's limit, it is still text.
        document = Document(fenced(content, language(name)), parts=())
    is_prose = MARKDOWN.search(name) or name.endswith(".ipynb")
    if is_prose:
        page.add(nested(document.markdown, 2))
    else:
        page.include(document, under=2)
