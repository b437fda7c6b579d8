"""A file's bytes as Markdown."""

import json
import re
from typing import Any

from forage.core import ForageError
from forage.extraction.html import decode_text
from forage.markdown.fences import fenced
from forage.markdown.posts import nested

MARKDOWN = re.compile(r"\.(?:md|markdown|mdx)$", re.I)

_MAX_OUTPUT = 2000


def decode(data: bytes) -> str:
    return decode_text(data, None, html=False)


def text_of(data: bytes) -> str:
    text = decode(data)
    if "\0" in text[:8000]:
        message = f"It is a binary file of {len(data):,} bytes."
        raise ForageError("unsupported", message, hint="Fetch the repository to get it as a local file.")
    return text


def notebook(source: str) -> str | None:
    """A Jupyter notebook's cells and the text of their outputs. None if it is not one."""
    try:
        book = json.loads(source)
        tongue = book["metadata"].get("language_info", {}).get("name", "")
        return "\n\n".join(filter(None, (block for cell in book["cells"] for block in _cell(cell, tongue))))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _cell(cell: Any, tongue: str) -> list[str]:
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        return [nested(source, 0)]
    blocks = [fenced(source, tongue)] if source.strip() else []
    for output in cell.get("outputs", ()):
        text = "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
        if "ename" in output:
            text = f"{output['ename']}: {output['evalue']}"
        if text.strip():
            cut = f" (the first {_MAX_OUTPUT:,} characters)" if len(text) > _MAX_OUTPUT else ""
            blocks += [f"Output{cut}:", fenced(text[:_MAX_OUTPUT])]
    return blocks
