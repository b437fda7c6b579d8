"""Bytes to a tree or to text, by the WHATWG algorithms that browsers use."""

import re

import turbohtml
import turbohtml.detect  # Registers the whatwg-* codecs.

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)


def parse(data: bytes | str, content_type: str | None = None) -> turbohtml.Document:
    if isinstance(data, str):
        return turbohtml.parse(data.removeprefix("\ufeff"), positions=False)
    declared = _CHARSET.search(content_type or "")
    try:
        return turbohtml.parse(data, encoding=declared and declared[1], detect_encoding=True, positions=False)
    except LookupError:  # The standard treats an unknown label as none.
        return parse(data)


def decode_text(data: bytes, content_type: str | None, *, html: bool) -> str:
    """`data` as a browser would decode it. Only in HTML does a `<meta charset>` count."""
    encoding = parse(data if html else data.replace(b"<", b" "), content_type).encoding
    return data.decode(f"whatwg-{encoding}").removeprefix("\ufeff")
