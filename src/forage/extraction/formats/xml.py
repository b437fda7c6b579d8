"""XML that is no feed."""

import re
from dataclasses import replace

from forage.core import Document, printable
from forage.extraction.body import Body, Format
from forage.extraction.data.keys import keyed_document

_SUFFIXES = (".xml", ".xsd", ".xsl", ".xslt", ".wsdl", ".svg", ".pom", ".plist", ".csproj", ".props", ".xaml")
_LONG_LINE = 300


def sniff(body: Body) -> bool:
    is_named = body.suffix in _SUFFIXES or body.media_type.endswith(("/xml", "+xml"))
    return body.is_converted and body.head.lstrip().startswith("<" if is_named else "<?xml")


def convert(body: Body) -> Document:
    from xml.parsers.expat import ErrorString, ExpatError

    from forage.extraction.data import xml_text
    from forage.extraction.formats import page

    if not body.fenced and page.WHOLE_PAGE.match(body.head):
        page.check_not_a_wall(body)
    declared = re.match(r"""\s*<\?xml[^>]*encoding=["']((?!utf)[\w-]+)""", body.head, re.I)
    if declared and "charset" not in body.content_type:
        body = replace(body, content_type=f"text/xml; charset={declared[1]}")
    text = body.text.lstrip()
    try:
        if len(text) > _LONG_LINE * (text.count("\n") + 1):
            text = xml_text.laid_out(printable(text))
        return keyed_document(text, xml_text.keys_of(printable(text)), body.mode)
    except ExpatError as fault:
        note = f"The XML is damaged or cut off at line {fault.lineno} ({ErrorString(fault.code)})."
        return keyed_document(text, (), body.mode, note)


FORMAT = Format("XML", sniff, convert, is_code=True)
