"""The indexes of Docusaurus's local search plugins. A site that searches through a service has none."""

import json
from collections.abc import Iterator
from urllib.parse import urljoin

from forage.sitesearch.indexes import Front, Index, Lead
from forage.sitesearch.indexes._scripts import beside

_FILES = ("search-index.json", "search-doc.json", "search-index-docs-default-current.json")


def locate(front: Front) -> list[str]:
    if "docusaurus" not in front.source.lower() or "DocSearch-Button" in front.source:
        return []
    assets = r"""(?:src|href)=["']?([^"' >]*?)assets/(?:js|css)/"""
    return [url for name in _FILES for url in beside(front, assets, name) or [front.root + name]]


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead]:
    index = json.loads(data)
    if isinstance(index, list):
        for row in (row for group in index for row in group["documents"]):
            yield Lead(urljoin(url, row["u"]), f"{row.get('s', '')} {row['t']}")
    elif "searchDocs" in index:
        for row in index["searchDocs"]:
            yield Lead(urljoin(url, row["url"]), f"{row['title']} {row.get('content', '')}")
    else:
        for row in index["documents"]:
            yield Lead(urljoin(url, row["sectionRoute"]), f"{row['pageTitle']} {row['sectionTitle']}")


INDEX = Index("Docusaurus's search index", locate, parse, full_text=True)
