"""Results to stdout and notes to stderr: coloured on a terminal, plain in a pipe."""

import io
import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TextIO

import click

from forage.core.errors import ForageError
from forage.core.text import one_line, printable
from forage.faces.folding import folded

Look = Literal["plain", "markdown", "report", "settings", "diff"]


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def is_coloured(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(text: str, look: Look = "plain") -> None:
    text = printable(text)
    if not text:
        return
    text = text.removesuffix("\n")
    if look == "report" and sys.stdout.isatty():
        text = folded(text, os.get_terminal_size(sys.stdout.fileno()).columns)
    if look != "plain" and is_coloured(sys.stdout):
        from forage.faces.cli import terminal

        terminal.paint(text, look)
    else:
        sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


def show_reply(found: Mapping[str, Any]) -> None:
    """A tool's structured result: in a pipe as a model gets it, on a terminal without the marks."""
    if not sys.stdout.isatty():
        show(found["text"])
        return
    from forage.faces.views import blocks, views

    coloured, before = is_coloured(sys.stdout), ""
    for kind, text, url in blocks(found, views(found)):
        if before and (
            kind == "link" or before in ("markdown", "text") or (before, kind) == ("link", "markdown")
        ):
            sys.stdout.write("\n")
        if kind == "link":
            _show_link(one_line(text, 2000), one_line(url, 10_000), coloured)
        elif kind == "note":
            click.secho(printable(text), dim=True, color=coloured)
        else:
            show(text, "markdown" if kind == "markdown" else "plain")
        before = kind


def _show_link(title: str, url: str, coloured: bool) -> None:
    if title:
        click.secho(title, bold=True, color=coloured)
    if coloured and url.startswith(("http://", "https://")):
        url = f"\x1b]8;;{url}\x1b\\{click.style(url, fg='cyan')}\x1b]8;;\x1b\\"
    sys.stdout.write(f"{url}\n")


def show_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2, default=str)
    # JSON allows these control characters raw, and a terminal would obey them.
    sys.stdout.write(re.sub(r"[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Aligned under a header on a terminal; in a pipe, tab-separated rows alone."""
    cells = [[one_line(cell, 2000) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        show("\n".join("\t".join(row) for row in cells))
        return
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    first, *rest = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in [header, *cells])
    click.secho(first, bold=True, color=is_coloured(sys.stdout))
    show("\n".join(rest))


def note(text: str) -> None:
    click.secho(printable(text), err=True, dim=True, color=is_coloured(sys.stderr))


def warn(text: str) -> None:
    click.secho(printable(text), err=True, fg="yellow", color=is_coloured(sys.stderr))


def failure(error: ForageError, as_json: bool) -> None:
    if as_json:
        show_json({"error": error.as_dict()})
        return
    label = click.style(f"Error ({error.kind}):", fg="red", bold=True)
    click.echo(f"{label} {printable(error.message)}", err=True, color=is_coloured(sys.stderr))
    if error.hint:
        click.echo(printable(error.hint), err=True)
