"""YAML."""

from typing import Any

from forage.core import Document, printable
from forage.extraction.body import Body, Format
from forage.extraction.data.keys import MAX_BYTES, Key, keyed_document


def sniff(body: Body) -> bool:
    is_named = body.suffix in (".yaml", ".yml") or "yaml" in body.media_type
    return is_named or body.head.startswith(("%YAML ", "apiVersion: ", "---\napiVersion: "))


def convert(body: Body) -> Document:
    from forage.extraction.data import yaml_text

    try:
        found = [] if body.mode == "raw" else yaml_text.documents(printable(body.text))
    except yaml_text.Invalid as fault:
        note = f"This is not valid YAML ({fault}), so it has no outline. It may be a template, or cut off."
        return keyed_document(body.text, (), body.mode, note)
    found = [(value, key) for value, key in found if value is not None]
    if len(found) == 1:
        return keyed_document(body.text, found[0][1].children or (), body.mode)
    keys = [
        Key((number,), key.start, key.end, key.children, yaml_text.label(value) or _resource(value))
        for number, (value, key) in enumerate(found)
    ]
    return keyed_document(body.text, keys, body.mode)


def _resource(value: Any) -> str:
    """Most files of several documents are Kubernetes manifests."""
    match value:
        case {"kind": str(kind), "metadata": {"name": str(name)}}:
            return f"{kind} {name}"
    return ""


FORMAT = Format("YAML", sniff, convert, is_code=True, max_bytes=MAX_BYTES)
