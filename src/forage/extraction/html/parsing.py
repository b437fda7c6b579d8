"""Bytes to a tree or to text, by the WHATWG algorithms that browsers use."""

import re
from contextlib import suppress

from forage import dom
from forage.core.patterns import regex

_SELF_CLOSED = regex(r"<(script|style|title|textarea|iframe|a|div|span)(\s[^<>]*)?/>")
_CHARSET = regex(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_PRESCAN = 1024  # How far the detector looks for a `<meta charset>`.


def _label(content_type: str | None) -> str | None:
    """The declared charset. The standard treats an unknown one as none."""
    declared = _CHARSET.search(content_type or "")
    with suppress(LookupError):
        return declared and dom.parse(b"", encoding=declared[1]).encoding and declared[1]
    return None


def _tree(data: bytes | str, content_type: str | None) -> dom.Document:
    # With scripting on, as in a browser, an unclosed tag inside `noscript` cannot swallow the page.
    return dom.parse(
        data.removeprefix("\ufeff") if isinstance(data, str) else data,
        encoding=_label(content_type),
        detect_encoding=True,
        positions=False,
        scripting=True,
        allow_declarative_shadow_roots=False,
    )


def parse(data: bytes | str, content_type: str | None = None) -> dom.Document:
    """The tree that a browser builds, with the markup inside `noscript` parsed too."""
    if "xhtml" in (content_type or ""):
        # Only in XML does `<script/>` end the script; as HTML it would swallow the page.
        text = data if isinstance(data, str) else decode_text(data, content_type, html=True)
        data = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    tree = _tree(data, content_type)
    for fallback in tree.select("noscript"):
        markup = fallback.text
        fallback.clear()
        fallback.extend(dom.parse_fragment(markup, positions=False).children)
    return tree


def decode_text(data: bytes, content_type: str | None, *, html: bool) -> str:
    """`data` as a browser would decode it. Only in HTML does a `<meta charset>` count."""
    if html:
        codec = f"whatwg-{_tree(data, content_type).encoding}"
    elif label := _label(content_type):
        codec = f"whatwg-{dom.parse(data[:3], encoding=label).encoding}"  # A byte-order mark outranks it.
    else:
        codec = dom.detect(data[:_PRESCAN].replace(b"<", b" ") + data[_PRESCAN:]).codec or "utf-8"
    return data.decode(codec).removeprefix("\ufeff")
