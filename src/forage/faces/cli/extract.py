"""`forage extract`."""

import os
import sys
import time
from pathlib import Path

import click

from forage.core import Document, ForageError, Kind, Mode, Reading, Snapshot, Target, one_line
from forage.extraction.body import FILE_LIMIT, Body
from forage.faces.cli import output
from forage.faces.cli.parts import budget_option, examples, json_flag, mode_option

_OCR_SECONDS = 3600


@click.command(
    epilog=examples(
        "forage extract saved.html --url https://example.com/post > post.md",
        'forage extract paper.pdf --focus "training data"',
        'forage extract openapi.json --section "POST /v1/charges"',
        "forage extract package.tgz#lib/index.js",
        "curl -s https://example.com/feed.xml | forage extract -",
    )
)
@click.argument("file", metavar="FILE|-", type=click.Path(allow_dash=True, readable=False))
@click.option("--url", metavar="URL", help="Where it came from, to make its links absolute.")
@click.option(
    "--content-type", metavar="TYPE", help='Such as "text/html; charset=gbk", if the file does not say.'
)
@mode_option
@click.option("-f", "--focus", metavar="QUESTION", help="Print only the passages on this question.")
@click.option("--find", metavar="TEXT", help="Print only literal matches, with context.")
@click.option(
    "-s", "--section", metavar="NAME", help='Print one section, entry, function or key; "outline" lists them.'
)
@click.option("--pages", metavar="LIST", help="PDF pages: 1-5,9.")
@budget_option
@json_flag
def extract(
    file: str,
    url: str | None,
    content_type: str | None,
    mode: Mode | None,
    focus: str | None,
    find: str | None,
    section: str | None,
    pages: str | None,
    max_chars: int | None,
    as_json: bool,
) -> None:
    """Convert a file to Markdown. Offline; nothing is stored.

    HTML, PDF, Office, EPUB, OpenAPI, data, source code, notebooks, archives, captions, feeds and text,
    told apart by content. FILE#PATH reads a member of an archive, and FILE#NAME a section. With - it
    reads stdin.
    """
    file, member = _without_member(file)
    data = _read(file)
    member, _, place = member.partition("#")
    name = "" if file == "-" else file
    body = Body(data, url or "", content_type or "", name, mode or "main", pages or "", member=member)
    document, not_a_member = _convert(body)
    if place := place or not_a_member:
        section = section or f"#{place}"
    is_part = bool(focus or find or section or max_chars)
    text = document.markdown
    if is_part:
        text = _part(document, url or file, focus or "", find or "", section or "", max_chars)
    if as_json:
        facts = {name: getattr(document, name) for name in ("title", "author", "date", "language", "notes")}
        output.show_json(facts | {"markdown": document.markdown, "text": text})
        return
    if is_part:
        output.show_reply({"text": text})
        return
    output.show(text, "markdown")
    for note in document.notes:
        output.note(note)


def _convert(body: Body) -> tuple[Document, str]:
    """With the fragment, if no archive took it for a member's path."""
    from forage.extraction import archives, formats
    from forage.extraction.pdf import is_pdf

    try:
        document, label = formats.convert_once(body)
    except ForageError as error:
        if error.kind != "unsupported" or not is_pdf(body.binary):
            raise
        return _with_ocr(body), body.member
    if isinstance(document, Body):
        return _convert(document)
    has_empty_page = any(part.kind == "page" and part.end <= part.body for part in document.parts or ())
    if has_empty_page and is_pdf(body.binary):
        document = _with_ocr(body)
    return document, "" if label == archives.VIA else body.member


def _with_ocr(body: Body) -> Document:
    """Only this takes the config and another program."""
    from forage.faces.cli.running import run
    from forage.readers.pdf import read_pdf
    from forage.runtime.call import Call

    async def read(call: Call) -> Reading:
        async with call.deadline(_OCR_SECONDS, "Reading the PDF") as timed:
            return await read_pdf(
                body.binary, Target(body.url, pages=body.pages), timed.context("readers.pdf")
            )

    reading = run(read, "Reading the PDF")
    if reading.images:
        message = "The PDF has no text layer: it is scanned."
        raise ForageError("unsupported", message, " ".join(reading.document.notes[-2:-1]))
    return reading.document


def _without_member(file: str) -> tuple[str, str]:
    """A `#` may also be part of a file's own name."""
    cuts = [len(file), *(at for at, character in enumerate(file) if character == "#")]
    at = next((at for at in cuts if os.path.isfile(file[:at])), len(file))  # noqa: PTH113 (it never raises)
    return file[:at], file[at + 1 :]


def _read(file: str) -> bytes:
    name = "Standard input" if file == "-" else one_line(file, 200)
    if "://" in file:
        raise ForageError("bad_request", f"{name} is an address, not a file.", "Use `forage fetch` for it.")
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(FILE_LIMIT + 1)
    except OSError as error:
        kind: Kind = "not_found" if isinstance(error, FileNotFoundError) else "bad_request"
        raise ForageError(kind, f"{name} cannot be read: {error.strerror}.", "Check the path.") from None
    if len(data) > FILE_LIMIT:
        message = f"{name} is over the limit of {FILE_LIMIT >> 20} MiB."
        raise ForageError("too_large", message, "Split it, or use a part.")
    if not data.strip():
        raise ForageError("bad_request", f"{name} is empty.", "Check the program that wrote it.")
    return data


def _part(document: Document, source: str, focus: str, find: str, section: str, max_chars: int | None) -> str:
    from forage.config.sections import MAX_CHARS
    from forage.replies.calls import Calls
    from forage.replies.pages import View, render_page

    unstored = Snapshot("", source, Path(), time.time(), document, first_line=1)
    return render_page(
        unstored, View(focus, find, section), budget=max_chars or MAX_CHARS.default, calls=Calls("cli")
    )
