"""`llms.txt`, a list of pages with a line about each, and `llms-full.txt`, the text of them all."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front, Further, Index, Lead
from forage.sitesearch.links import markdown_links

_SOURCE = regex(r"""(?im)^(?:# .*\n+)?(?:source|url|source_url): *["'<]?((?:https?:/)?/[^\s"'>]*)["'>]?$""")
_HEADING = regex(r"(?m)^(?=#{1,4} )")


def locate(front: Front) -> list[str]:
    return list(dict.fromkeys([f"{front.root}llms.txt", urljoin(front.root, "/llms.txt")]))


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead | Further]:
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if re.match(r"(?i)\s*<(?:!doctype|html|head)", text):
        raise ValueError("the site answers every address with a page")
    if not url.endswith("-full.txt"):
        yield Further(urljoin(url, "llms-full.txt"))
        links = ((urljoin(url, target), label) for target, label in markdown_links(text))
        yield from (Lead(page, label) for page, label in links if not re.search(r"/llms[\w-]*\.txt$", page))
        return
    marks = list(_SOURCE.finditer(text))
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    for mark, end in zip(marks, ends, strict=False):
        page = urljoin(url, mark[1])
        yield from (Lead(page, section) for section in _HEADING.split(text[mark.start() : end]))
    if not marks:
        # Nothing says which page a passage is from, so the file is a page itself.
        yield from (Lead(url, section) for section in _HEADING.split(text))


INDEX = Index("llms.txt", locate, parse, general=True)
