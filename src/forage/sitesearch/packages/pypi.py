"""Python packages."""

import re
from typing import Any

from forage.config.sections import PYPI_URL
from forage.core import Reply
from forage.core.patterns import regex
from forage.runtime.call import Call
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place, text_reply
from forage.sitesearch.packages._clients import how_to_set, python_index
from forage.sitesearch.packages._releases import Release, choose, documentation, metadata

_DOCS_HOST = regex(r"readthedocs|rtfd\.|//docs?\.|/docs?\b|\.github\.io")


async def find(call: Call, guest: Guest, name: str, version: str) -> Place:
    name = re.sub(r"[-_./]+", "-", name).lower()
    index, remedy = await python_index(call), how_to_set(PYPI_URL)
    label, project = f"pypi:{name}", f"{index}/pypi/{name}"
    newest, versions = await metadata(call, f"{project}/json", label, _parse, remedy)
    info = newest
    if version and (chosen := choose(label, version, versions or [version])) != newest["version"]:
        info, _ = await metadata(call, f"{project}/{chosen}/json", f"{label}@{chosen}", _parse, remedy)

    async def readme() -> Reply | None:
        page, text = f"{index}/project/{name}/{info['version']}/", info["readme"]
        return text_reply(page, text.encode(errors="replace"), info["type"]) if text else None

    # An old release names the site as it was then, which may have moved.
    sites, links = [*newest["sites"], *info["sites"]], [*info["links"], *newest["links"]]
    own = [url for url in info["sites"] if ".".join(info["version"].split(".")[:2]) in url.split("/", 3)[-1]]
    release = Release(label, info["version"], info is newest, [*own, *sites], links, readme)
    return await documentation(call, guest, release)


def _parse(body: Any) -> tuple[dict[str, Any], list[str]]:
    info = body["info"]
    named = {str(title).lower(): str(url) for title, url in (info.get("project_urls") or {}).items()}
    docs = [url for title, url in named.items() if re.search(r"\bdoc(?!ker)|manual", title)]
    homes = [url for title, url in named.items() if "home" in title] + [str(info.get("home_page") or "")]
    homes.sort(key=lambda url: not _DOCS_HOST.search(url))
    text, kind = str(info.get("description") or ""), info.get("description_content_type") or ""
    facts = {
        "version": str(info["version"]),
        "sites": [*docs, str(info.get("docs_url") or ""), *homes],
        "links": [*named.values(), *homes],
        "readme": "" if text.strip() in ("", "UNKNOWN") else text,
        "type": "text/markdown" if "markdown" in kind else "text/plain",
    }
    return facts, list(body.get("releases") or ())
