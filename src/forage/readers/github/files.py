"""One file of a repository."""

import posixpath
from dataclasses import replace
from urllib.parse import parse_qs, quote, urlsplit

from forage.core import Document, ForageError, Reading, Target, one_line, printable
from forage.core.text import counted
from forage.extraction import formats
from forage.extraction.body import FILE_LIMIT, Body
from forage.extraction.pdf import is_pdf
from forage.extraction.plain import EXACT_BYTES, in_fence
from forage.readers._content import read_body
from forage.readers._text import convert
from forage.readers.github.address import Address, OtherKind, line_range
from forage.readers.github.api import Api
from forage.readers.github.contents import binary_file
from forage.readers.github.refs import resolve_with_api
from forage.readers.github.settings import RAW
from forage.readers.image import is_image

_VIA = "GitHub file"
_RAW_SECONDS = 20.0
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


async def read_file(address: Address, target: Target, api: Api) -> Reading:
    data = await download(address, api)
    name = posixpath.basename(address.rest)
    is_plain = "plain" in parse_qs(urlsplit(target.url).query)
    # As plain text, a page in a repository is its source.
    body = Body(data, "", "text/plain", name, "raw" if is_plain else "main", fenced=True)
    if not body.is_text or is_pdf(data):
        if not (is_image(data) or formats.is_known(body)):
            raise binary_file(data)
        reading = await read_body(body, target, api.ctx)
        return replace(reading, via=reading.via or _VIA)
    document = await api.ctx.offload(_lines, body, target) or await convert(body, api.ctx)
    return await api.reading(lambda: _described(address, body, target, document), via=_VIA)


async def download(address: Address, api: Api) -> bytes:
    """The raw host costs no quota and finds the ref's end by itself. It is sent no token."""
    ctx = api.ctx
    url = f"{RAW}/{address.name}/{quote(address.rest)}"
    try:
        timeout = max(_RAW_SECONDS, ctx.remaining() / 2)
        return (await ctx.http.get(url, max_bytes=FILE_LIMIT, timeout=timeout)).body
    except ForageError as error:
        if error.kind == "too_large":
            raise
        failure = error
    # A private file, a folder, or a network that cannot reach the raw host.
    try:
        place = await resolve_with_api(api, address)
        params = {} if place.ref == "HEAD" else {"ref": place.ref}
        reply = await api.get(address.route("contents", place.path), params, "application/vnd.github.raw")
    except ForageError as error:
        if error.kind == "quota" and failure.kind == "not_found" and not await api.token():
            raise OtherKind from None
        raise
    # A file comes as the raw type that was asked for, even when it holds JSON.
    if reply.media_type == "application/json" and isinstance(reply.json_or_none(), list):
        raise OtherKind
    return reply.body


def _lines(body: Body, target: Target) -> Document | None:
    """The lines that the fragment names, if the file has them."""
    if not (wanted := line_range(target.fragment)):
        return None
    # Not splitlines(): GitHub does not count a form feed as a line end.
    lines = body.text.removesuffix("\n").split("\n")
    first, last = wanted[0], min(wanted[1], len(lines))
    if first > last:
        code, span = body.text, ""
        note = f"The file has only {counted(len(lines), 'line')}, so this is all of it."
    else:
        code = "\n".join(lines[first - 1 : last]) + "\n"
        span = f"Line {first}" if first == last else f"Lines {first}-{last}"
        note = f"{span} of {len(lines)}. The address without its #L part gives the whole file."
    return in_fence(Document(code, title=span.lower(), notes=(note,)), body.name)


def _described(address: Address, body: Body, target: Target, document: Document) -> Document:
    title = one_line(f"{address.name}/{address.rest}")
    if line_range(target.fragment) and document.title:
        title += f", {document.title}"
    notes = [note for note in document.notes if not note.endswith(EXACT_BYTES)]
    if body.binary.startswith(_LFS_POINTER):
        notes.append("This is a Git LFS pointer; the file that it stands for was not downloaded.")
    if printable(body.text) != body.text.replace("\r\n", "\n"):
        notes.append("The file holds control or invisible characters, which are not shown; a clone has them.")
    if not body.text.strip():
        notes.append("The file is empty.")
    if document.parts is None:
        # Markdown is fenced only when its source was asked for.
        text = document.markdown
        is_source = body.mode == "raw" or not text.strip()
        document = (
            in_fence(document, body.name) if is_source else replace(document, markdown=text.strip("\n"))
        )
    elif body.suffix in (".ipynb", ".csv", ".tsv") and body.mode != "raw":
        notes.append("Add ?plain=1 to the address for the file's source.")
    return replace(document, title=title, notes=tuple(notes))
