"""A repository or folder through the API, when there is no clone."""

from dataclasses import replace
from typing import Any

from forage.core import ForageError, Reading
from forage.readers.github.address import Address, OtherKind
from forage.readers.github.api import Api
from forage.readers.github.files import download
from forage.readers.github.overview import overview, readme_in
from forage.readers.github.refs import resolve_with_api

_MAX_ENTRIES = 1000


async def read_listing(address: Address, api: Api, *, oversized: bool = False) -> Reading:
    about = await api.repository(address)
    place = await resolve_with_api(api, address)
    if place.ref == "HEAD":
        place = replace(place, ref=str(about.get("default_branch") or "HEAD"))

    paths = [] if oversized else await _whole_tree(address, api, place.ref, place.path)
    if not paths:
        reply = await api.get(address.route("contents", place.path), {"ref": place.ref})
        paths = reply.parse_json(_entries)
        cut = f", up to {_MAX_ENTRIES:,}" if len(paths) >= _MAX_ENTRIES else ""
        api.note(f"Only this folder's own entries are listed{cut}.")
    api.note(f"Fetch a file or folder as https://github.com/{address.name}/blob/{place.ref}/<path>.")

    readme = None
    if name := readme_in(place.path, paths):
        try:
            readme = (name, await download(replace(address, rest=f"{place.ref}/{name}"), api))
        except ForageError as error:
            api.missed("The README", error)
    return await api.reading(lambda: overview(address, place, about.get("description") or "", paths, readme))


async def _whole_tree(address: Address, api: Api, ref: str, folder: str) -> list[str]:
    """Every file under `folder`, or none if GitHub cut the tree short."""

    def files(body: Any) -> list[str]:
        rows = [] if body.get("truncated") else body["tree"]
        paths = [row["path"] + "/" * (row["type"] == "commit") for row in rows if row["type"] != "tree"]
        return [path for path in paths if not folder or path.startswith(f"{folder}/")]

    reply = await api.get(address.route("git/trees", ref), {"recursive": 1})
    return await api.ctx.offload(reply.parse_json, files)


def _entries(body: Any) -> list[str]:
    if isinstance(body, dict) and "type" in body:
        raise OtherKind
    return [row["path"] + "/" * (row["type"] in ("dir", "submodule")) for row in body]
