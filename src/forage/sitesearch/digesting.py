"""All the work on a page that needs only its bytes, so that any core can do it."""

from collections.abc import Iterator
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
_WORKING_BYTES = 16 << 20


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


_Steps = Iterator[Digest | None]
"""The work on one page: None after each step, and the digest after the last."""


def clue(url: str, label: str, bag: str = "") -> Clue:
    key, label = page_key(url), searchable(label)
    return Clue(key, crc32(key.encode()) << 31 ^ crc32(f"{label}{bag}".encode()), label, bag)


def digest_body(job: Job, body: bytes, content_type: str | None) -> Digest:
    return _in_step([_from_body(job, body, content_type)])[0]


def digest_bodies(pages: list[tuple[Job, bytes, str | None]]) -> list[Digest]:
    """Each step is done for all the pages before the next, while its code and tables are in the CPU's caches.

    On small pages that saves over a tenth of the time.
    """
    # Once glibc has seen a block this large freed, it keeps a batch's memory for the next one.
    bytes(_WORKING_BYTES)
    return _in_step([_from_body(*page) for page in pages])


def digest_document(job: Job, document: Document) -> Digest:
    return _in_step([_from_document(job, document)])[0]


def _in_step(pages: list[_Steps]) -> list[Digest]:
    done: dict[int, Digest] = {}
    while len(done) < len(pages):
        for place, steps in enumerate(pages):
            if place not in done and (result := next(steps)):
                done[place] = result
    return [done[place] for place in range(len(pages))]


def _from_body(job: Job, body: bytes, content_type: str | None) -> _Steps:
    links: Links = {}

    def gather(tree: dom.Document) -> None:
        links.update(html_links(tree, job.url, labelled=job.labelled))

    try:
        if not is_page(content := Body(body, job.url, content_type or "")):
            yield from _from_document(job, formats.convert(content))
            return
        yield None
        page = read_page(body, job.url, content_type, gather)
        yield None
        selection = choose(page)
        yield None
        document = to_document(page, selection)
        del page, selection
        yield None
        yield from _from_document(job, document, links)
    except ForageError as error:
        yield Digest(*_leads(job, links), failure=error)


def _from_document(job: Job, document: Document, links: Links | None = None) -> _Steps:
    markdown = printable(document.markdown).removesuffix("\n")
    if links is None:
        links = {}
        for target, label in markdown_links(markdown):
            address = resolved(job.url, target)
            links.setdefault(address, []).append(label)
    if not markdown.strip():
        yield Digest(*_leads(job, links))
        return
    same_lines = markdown.count("\n") == document.markdown.removesuffix("\n").count("\n")
    partmap = PartMap(
        Document(markdown, anchors=document.anchors, parts=document.parts if same_lines else None)
    )
    title = one_line(document.title or next((heading.title for heading in partmap.headings), ""))
    document = replace(document, markdown=markdown, title=title, parts=tuple(partmap.parts))
    snapshot, file, parts = as_file(job.url, document)
    yield None
    pieces, names = pieces_of(partmap, title)
    yield None
    yield Digest(
        *_leads(job, links),
        words=Words(digest(markdown), parts, list(map(tuple, pieces)), list(map(tuple, names))),
        title=title,
        snapshot=snapshot,
        file=file,
        gist=gist(markdown),
        is_unfinished=UNFINISHED in document.notes,
        opening=markdown[:_OPENING],
    )


def _leads(job: Job, links: Links) -> tuple[list[str], list[Clue]]:
    inside = [url for url in links if url.startswith(job.root[:-1])]
    labels = ((url, label) for url in inside if job.labelled for label in dict.fromkeys(links[url]) if label)
    return inside, [clue(url, label) for url, label in labels]
