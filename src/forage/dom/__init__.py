"""The HTML tree. Nothing else imports turbohtml, since some platforms have no wheel for it."""

import turbohtml.detect  # noqa: F401 - registers the whatwg-* codecs
from turbohtml import Comment, Document, Element, HTMLParseError, Node, Text, parse, parse_fragment, parse_xml

__all__ = [
    "Comment", "Document", "Element", "HTMLParseError", "Node", "Text", "parse", "parse_fragment",
    "parse_xml",
]  # fmt: skip
