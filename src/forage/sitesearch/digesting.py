"""All the work on a page that needs only its bytes, so that any core can do it."""

from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

from forage import dom
from forage.core import Document, ForageError, one_line, printable
from forage.core.urls import page_key
from forage.extraction import formats
from forage.extraction.body import Body
from forage.extraction.formats.page import sniff as is_page
from forage.extraction.html.documents import to_document
from forage.extraction.html.page import read_page
from forage.extraction.html.selection.choosing import choose
from forage.extraction.html.shells import UNFINISHED
from forage.passages.partmap import PartMap
from forage.sitesearch.links import Links, html_links, markdown_links, resolved
from forage.sitesearch.pieces import pieces_of, searchable
from forage.sitesearch.traps import gist
from forage.store.folders import digest
from forage.store.site_index import Clue, Words
from forage.store.sites import as_file

_OPENING = 500


class Job(NamedTuple):
    """`labelled` asks for what the links say."""

    url: str
    root: str
    labelled: bool = False


@dataclass(frozen=True)
class Digest:
    """A page with no `words` still has its links. `failure` says why it has none."""

    links: list[str]
    clues: list[Clue]
    words: Words | None = None
    title: str = ""
    snapshot: str = ""
    file: bytes = b""
    gist: str = ""
    failure: ForageError | None = None
    was_drawn: bool = False
    is_unfinished: bool = False
    """Its main part is still to be drawn by a script."""
    opening: str = ""


def clue(url: str, label: str, bag: str = "") -> Clue:
    key, label = page_key(url), searchable(label)
    return Clue(key, crc32(key.encode()) << 31 ^ crc32(f"{label}{bag}".encode()), label, bag)


def digest_body(job: Job, body: bytes, content_type: str | None) -> Digest:
    links: Links = {}

    def gather(tree: dom.Document) -> None:
        links.update(html_links(tree, job.url, labelled=job.labelled))

    try:
        if not is_page(content := Body(body, job.url, content_type or "")):
            return digest_document(job, formats.convert(content))
        page = read_page(body, job.url, content_type, gather)
        return digest_document(job, to_document(page, choose(page)), links)
    except ForageError as error:
        return replace(_leads(job, links), failure=error)


def digest_document(job: Job, document: Document, links: Links | None = None) -> Digest:
    markdown = printable(document.markdown).removesuffix("\n")
    if links is None:
        links = {}
        for target, label in markdown_links(markdown):
            address = resolved(job.url, target)
            links.setdefault(address, []).append(label)
    if not markdown.strip():
        return _leads(job, links)
    partmap = PartMap.for_showing(replace(document, markdown=document.markdown.removesuffix("\n")))
    title = one_line(document.title or next((heading.title for heading in partmap.headings), ""))
    document = replace(document, markdown=markdown, title=title, parts=tuple(partmap.parts))
    snapshot, file, parts = as_file(job.url, document)
    pieces, names = pieces_of(partmap, title)
    words = Words(digest(markdown), parts, list(map(tuple, pieces)), list(map(tuple, names)))
    return replace(
        _leads(job, links),
        words=words,
        title=title,
        snapshot=snapshot,
        file=file,
        gist=gist(markdown),
        is_unfinished=UNFINISHED in document.notes,
        opening=markdown[:_OPENING],
    )


def _leads(job: Job, links: Links) -> Digest:
    inside = [url for url in links if url.startswith(job.root[:-1])]
    labels = ((url, label) for url in inside if job.labelled for label in dict.fromkeys(links[url]) if label)
    return Digest(inside, [clue(url, label) for url, label in labels])
