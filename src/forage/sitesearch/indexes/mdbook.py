"""mdBook's `searchindex.js`: the text of every section."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urljoin

from forage.sitesearch.indexes import Front, Index, Lead
from forage.sitesearch.indexes._scripts import beside, literal


def locate(front: Front) -> list[str]:
    if named := re.search(r"""path_to_searchindex_js *= *["']([^"']+)""", front.source):
        return [urljoin(front.url, named[1])]
    return beside(front, r"""\bpath_to_root *= *["']([^"']*)["']""", "searchindex.js")


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead]:
    # Later versions hold the JSON in a string.
    if (start := data.find(b"JSON.parse('", 0, 200)) >= 0:
        index = json.loads(re.sub(rb"\\([\\'])", rb"\1", data[start + 12 : data.rindex(b"'")]))
    else:
        index = literal(data)
    for number, section in index["index"]["documentStore"]["docs"].items():
        address = urljoin(url, index["doc_urls"][int(number)])
        yield Lead(address, section["title"])
        yield Lead(address, f"{section['breadcrumbs']} {section['body']}")


INDEX = Index("mdBook's search index", locate, parse, full_text=True)
