"""The HTML tree: turbohtml's, or where that has no wheel, a slower one with the same interface.

Nothing else imports turbohtml. Whatever forage uses of its interface must be in `portable` too.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("turbohtml"):
    from turbohtml import (
        Comment,
        Document,
        Element,
        HTMLParseError,
        Node,
        Text,
        parse,
        parse_fragment,
        parse_xml,
    )
    from turbohtml.detect import detect  # Also registers the whatwg-* codecs.
else:
    from forage.dom.portable.nodes import Comment, Document, Element, Node, Text
    from forage.dom.portable.parsing import HTMLParseError, detect, parse, parse_fragment, parse_xml

__all__ = [
    "Comment", "Document", "Element", "HTMLParseError", "Node", "Text", "detect", "parse",
    "parse_fragment", "parse_xml",
]  # fmt: skip
