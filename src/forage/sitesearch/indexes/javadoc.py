"""Javadoc's search indexes of packages, types and members."""

from collections.abc import Iterator
from urllib.parse import unquote, urljoin

from forage.sitesearch.indexes import Front, Further, Index, Lead
from forage.sitesearch.indexes._scripts import beside, literal


def locate(front: Front) -> list[str]:
    return beside(front, r"""\bpathtoroot *= *["']([^"']*)["']""", "package-search-index.js")


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead | Further]:
    # Only the packages' file says which module's folder each is in, so the others are told by their address.
    address, _, known = url.partition("#")
    folder = urljoin(address, ".")
    rows = literal(data, "[")
    if not known:
        modules = {row["l"]: row.get("m", "") for row in rows if "u" not in row and "url" not in row}
        for package, module in modules.items():
            yield Lead(f"{folder}{_path(module, package)}package-summary.html", package, symbol=package)
        listed = ",".join(f"{package}={module}" for package, module in modules.items() if module) or "="
        yield from (Further(f"{folder}{kind}-search-index.js#{listed}") for kind in ("type", "member"))
        return
    modules = dict(pair.split("=") for pair in known.split(","))
    for row in (row for row in rows if "p" in row):
        owner = row.get("c", row["l"])
        page = f"{folder}{_path(row.get('m') or modules.get(row['p'], ''), row['p'])}{owner}.html"
        if "c" in row:
            name = f"{owner}.{row['l'].partition('(')[0]}"
            anchor = unquote(row.get("u") or row.get("url") or row["l"])
            yield Lead(f"{page}#{anchor}", name, symbol=f"{row['p']}.{name}")
        else:
            yield Lead(page, f"{row['p']} {owner}", symbol=f"{row['p']}.{owner}")


def _path(module: str, package: str) -> str:
    return "".join(f"{name}/" for name in (module, *package.split(".")) if name and name != "<Unnamed>")


INDEX = Index("Javadoc's search index", locate, parse)
