"""Bytes to a tree or to text, by the WHATWG algorithms that browsers use."""

import re

import turbohtml
import turbohtml.detect  # Registers the whatwg-* codecs.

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
