"""Jupyter notebooks: the cells in order, and the text of their outputs."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from forage.core import Document, printable
from forage.extraction.body import FILE_LIMIT, Body, Format
from forage.markdown.writer import Writer

MAX_OUTPUT = 2000
"""Characters of one cell's output."""

# It goes on over a line's end only after a line of base64's full width.
_EMBEDDED = r"data:[\w/+.-]+;base64,\n?(?:[A-Za-z0-9+/]{60,}+\n(?=[A-Za-z0-9+/=]++[\n\"')]))*[A-Za-z0-9+/=]*"
_IN_CODE = r"(?<=;base64,)[A-Za-z0-9+/=]{200,}"
# What stands in the text's place where the real output is a picture or a widget.
_PLACEHOLDER = r"\[?<(?:Figure size |IPython\.|matplotlib\.|Axes|PIL\.)[^\n]*>\]?\s*"
_BARE_OBJECT = r"<[\w.]+(?: object)? at 0x\w+>|alt\.\w+\(\.\.\.\)"


def sniff(body: Body) -> bool:
    opens_so = re.match(r'\s*\{\s*"(?:cells"\s*:\s*\[|nbformat"|metadata")', body.head)
    return body.is_converted and (body.suffix == ".ipynb" or bool(opens_so))


def convert(body: Body) -> Document | None:
    try:
        book = json.loads(body.text, strict=False)
        return _document(book) if "nbformat" in book or body.suffix == ".ipynb" else None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None  # As plain JSON it is shown, with its fault.


def _document(book: Any) -> Document:
    about, page = book.get("metadata", {}), Writer()
    language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language", "")
    cells = book["cells"] if "cells" in book else [c for sheet in book["worksheets"] for c in sheet["cells"]]
    title, is_cut = about.get("title", ""), False
    for number, cell in enumerate(cells, 1):
        source = "".join(cell.get("source") or cell.get("input") or "")
        with page.part("page", "", f"cell {number}"):
            if cell["cell_type"] == "heading":
                page.heading(min(6, cell.get("level", 1)), source)
            elif cell["cell_type"] == "markdown":
                prose = re.sub(_EMBEDDED, "embedded", source).strip("\n")
                page.add(prose + "\n```" * (len(re.findall("(?m)^```", prose)) % 2))
                title = title or "".join(re.findall(r"\A\s*# +(.+)", source))
            elif source.strip():
                source = re.sub(_IN_CODE, lambda data: f"[… {len(data[0]):,} characters left out]", source)
                page.code(source, cell.get("language", language) if cell["cell_type"] == "code" else "")
            if output := "\n".join(filter(None, _outputs(cell.get("outputs", ())))):
                is_cut |= len(output) > MAX_OUTPUT
                page.text("Output:")
                page.code(_bounded(output))
    notes = ["Long outputs are cut in the middle; `mode: raw` has them whole."] if is_cut else []
    return page.document(title, notes=notes if cells else ["The notebook has no cells."])


def _outputs(outputs: list[Any]) -> Iterator[str]:
    for is_stream, group in groupby(outputs, lambda output: output.get("output_type") == "stream"):
        for text in ["".join("".join(one["text"]) for one in group)] if is_stream else map(_shown, group):
            # A progress bar draws itself again and again on one line.
            lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
            yield re.sub(_EMBEDDED, "embedded", printable("\n".join(lines))).strip("\n")


def _shown(output: Any) -> str:
    if "ename" in output:
        return f"{output['ename']}: {output['evalue']}"
    data = output.get("data", output)
    text = "".join(data.get("text/plain") or data.get("text") or "")
    if (
        text
        and not re.fullmatch(_PLACEHOLDER, text)
        and not (len(data) > 1 and re.fullmatch(_BARE_OBJECT, text))
    ):
        return text
    if any(re.match(r"image/|png|jpeg|svg|application/vnd\.(?:plotly|vega|bokeh)", kind) for kind in data):
        return "[image]"
    if "application/json" in data:
        return json.dumps(data["application/json"], ensure_ascii=False)
    if "text/html" in data and "text/markdown" not in data:
        from forage.extraction.html import fragment_markdown

        return fragment_markdown("".join(data["text/html"])).strip() or text
    return "".join(data.get("text/markdown") or data.get("text/latex") or "")


def _bounded(output: str) -> str:
    """The end is kept too: a result or an error comes last."""
    if len(output) <= MAX_OUTPUT:
        return output
    head, tail = output[: MAX_OUTPUT * 2 // 3], output[-MAX_OUTPUT // 4 :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n[… {len(output) - len(head) - len(tail):,} characters left out]\n{tail}"


FORMAT = Format("notebook", sniff, convert, rank=25, max_bytes=FILE_LIMIT)
