"""One file of a repository."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import parse_qs, quote, urlsplit

from forage.core import Document, ForageError, Reading, Target, one_line, printable
from forage.core.http import TEXT_LIMIT
from forage.core.text import counted
from forage.extraction.pdf import MAX_BYTES as MAX_PDF_BYTES
from forage.extraction.pdf import is_pdf
from forage.markdown.fences import fenced, language
from forage.readers._binary import read_content
from forage.readers.github.address import Address, OtherKind, line_range
from forage.readers.github.api import Api
from forage.readers.github.contents import MARKDOWN, notebook, text_of
from forage.readers.github.refs import resolve_with_api
from forage.readers.github.settings import RAW
from forage.readers.image import is_image

_VIA = "GitHub file"
_RAW_SECONDS = 20.0
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


async def read_file(address: Address, target: Target, api: Api) -> Reading:
    data = await download(address, api)
    if is_pdf(data) or is_image(data):
        reading = await read_content(data, "", target, api.ctx)
        return replace(reading, via=_VIA)
    return await api.reading(lambda: _document(address, target, data), via=_VIA)


async def download(address: Address, api: Api) -> bytes:
    """The raw host costs no quota and finds the ref's end by itself. It is sent no token."""
    ctx = api.ctx
    url = f"{RAW}/{address.name}/{quote(address.rest)}"
    try:
        timeout = max(_RAW_SECONDS, ctx.remaining() / 2)
        return (await ctx.http.get(url, max_bytes=_size_limit, timeout=timeout)).body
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


def _size_limit(headers: Mapping[str, str], head: bytes) -> int:
    return MAX_PDF_BYTES if is_pdf(head) else TEXT_LIMIT


def _document(address: Address, target: Target, data: bytes) -> Document:
    if len(data) > TEXT_LIMIT:
        message = f"The file is {len(data) >> 20} MB; the limit for text is {TEXT_LIMIT >> 20} MB."
        raise ForageError("too_large", message, hint="Fetch the repository and search the local file.")
    name = posixpath.basename(address.rest)
    title = one_line(f"{address.name}/{address.rest}")
    text = text_of(data)
    notes = []
    if data.startswith(_LFS_POINTER):
        notes.append("This is a Git LFS pointer; the file that it stands for was not downloaded.")
    if printable(text) != text.replace("\r\n", "\n"):
        notes.append("The file holds control or invisible characters, which are not shown; a clone has them.")
    if not text.strip():
        return Document(fenced(text), title=title, notes=("The file is empty.",))

    if wanted := line_range(target.fragment):
        # Not splitlines(): GitHub does not count a form feed as a line end.
        lines = text.removesuffix("\n").split("\n")
        first, last = wanted[0], min(wanted[1], len(lines))
        if first <= last:
            span = f"Line {first}" if first == last else f"Lines {first}-{last}"
            notes.append(f"{span} of {len(lines)}. The address without its #L part gives the whole file.")
            code = fenced("\n".join(lines[first - 1 : last]) + "\n", language(name))
            return Document(code, title=f"{title}, {span.lower()}", notes=tuple(notes))
        notes.append(f"The file has only {counted(len(lines), 'line')}, so this is all of it.")
    elif "plain" not in parse_qs(urlsplit(target.url).query):
        if MARKDOWN.search(name):
            return Document(printable(text).strip("\n"), title=title, notes=tuple(notes))
        if name.lower().endswith(".ipynb") and (cells := notebook(text)):
            return Document(
                cells, title=title, notes=("Add ?plain=1 to the address for the notebook's JSON.",)
            )
    return Document(fenced(text, language(name)), title=title, notes=tuple(notes))
