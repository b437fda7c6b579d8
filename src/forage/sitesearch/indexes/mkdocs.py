"""MkDocs's `search/search_index.json`: the text of every section."""

from collections.abc import Iterator
from urllib.parse import urljoin

from forage.sitesearch.indexes import Front, Index, Lead
from forage.sitesearch.indexes._scripts import beside, literal, plain

_FILE = "search/search_index.json"


def locate(front: Front) -> list[str]:
    material = r"""id=["']?__config["']?[^>]*>[^<]*?"base": *"([^"]*)\""""
    found = beside(front, material, _FILE) or beside(front, r"""\bbase_url *= *["']([^"']*)["']""", _FILE)
    found = found or beside(front, r"""src=["']([^"']*?)search/main\.js""", _FILE)
    return found or ([front.root + _FILE] if "mkdocs" in front.source.lower() else [])


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead]:
    sections = literal(data)["docs"]
    divided = {section["location"].partition("#")[0] for section in sections if "#" in section["location"]}
    for section in sections:
        address = urljoin(url, f"../{section['location']}")
        title, text = plain(section["title"]), plain(section["text"])
        yield Lead(address, title, symbol=title if "#" in address else "")
        # Most themes give a page's whole text as well as each section's.
        yield Lead(address, f"{title} {text[:500] if section['location'] in divided else text}")


INDEX = Index("MkDocs's search index", locate, parse, full_text=True)
