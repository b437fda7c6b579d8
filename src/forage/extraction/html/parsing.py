"""Bytes to a tree or to text, by the WHATWG algorithms that browsers use."""

import re

import turbohtml
import turbohtml.detect  # Registers the whatwg-* codecs.

_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a|div|span)(\s[^<>]*)?/>")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)


def _tree(data: bytes | str, content_type: str | None) -> turbohtml.Document:
    declared = _CHARSET.search(content_type or "")
    try:
        # With scripting on, as in a browser, an unclosed tag inside `noscript` cannot swallow the page.
        return turbohtml.parse(
            data.removeprefix("\ufeff") if isinstance(data, str) else data,
            encoding=declared and declared[1],
            detect_encoding=True,
            positions=False,
            scripting=True,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:  # The standard treats an unknown label as none.
        return _tree(data, None)


def parse(data: bytes | str, content_type: str | None = None) -> turbohtml.Document:
    """The tree that a browser builds, with the markup inside `noscript` parsed too."""
    if "xhtml" in (content_type or ""):
        # Only in XML does `<script/>` end the script; as HTML it would swallow the page.
        text = data if isinstance(data, str) else decode_text(data, content_type, html=True)
        data = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    tree = _tree(data, content_type)
    for fallback in tree.select("noscript"):
        markup = fallback.text
        fallback.clear()
        fallback.extend(turbohtml.parse_fragment(markup, positions=False).children)
    return tree


def decode_text(data: bytes, content_type: str | None, *, html: bool) -> str:
    """`data` as a browser would decode it. Only in HTML does a `<meta charset>` count."""
    encoding = _tree(data if html else data.replace(b"<", b" "), content_type).encoding
    return data.decode(f"whatwg-{encoding}").removeprefix("\ufeff")
