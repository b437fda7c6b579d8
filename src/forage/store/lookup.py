"""Finding the stored thing that a model or a person means."""

import re
from contextlib import suppress

from forage.core import ForageError, one_line
from forage.core.patterns import regex
from forage.core.routes import is_route
from forage.store import addresses, inventory, searches, snapshots
from forage.store.folders import ID_LENGTH, Folders
from forage.store.inventory import EntryKind

# Only names of this shape become paths, so no id can lead out of the store.
_NAME = regex(rf"[0-9a-fs][0-9a-f]{{,{ID_LENGTH - 1}}}")
_SHORTEST_PREFIX = 4


def resolve(folders: Folders, reference: str, *, clones: bool = False) -> tuple[EntryKind, str]:
    """`reference` is an id, the start of one, the path of a stored file, or a stored URL."""
    typed = reference.strip()
    reference = typed.strip("\"'`<>")
    if re.match(r"(?i)(?:https?|file)://", reference):
        # An apostrophe that no other opens may be the address's own, as in `…/Data.List/foldl'`.
        if typed == f"{reference}'":
            with suppress(ForageError):
                return "page", _by_url(folders, typed)
        return "page", _by_url(folders, reference)
    if clones:
        path = reference.replace("\\", "/").rstrip("/")
        for id in inventory.clone_ids(folders):
            if path == id or path.endswith(f"/{id}"):
                return "clone", id
    name = re.split(r"[/\\]", reference)[-1].lower().removesuffix(".md").removesuffix(".json")
    if _NAME.fullmatch(name) and (found := _by_name(folders, name)):
        return found
    raise missing(f'with the id "{one_line(reference, 80)}"')


def _by_name(folders: Folders, name: str) -> tuple[EntryKind, str] | None:
    if snapshots.page_path(folders, name).is_file() and snapshots.is_ours(folders, name):
        return "page", name
    if name.startswith(searches.ID_PREFIX) and searches.record_path(folders, name).is_file():
        return "search", name
    if len(name) < _SHORTEST_PREFIX:
        return None
    found: list[tuple[EntryKind, str]] = []
    pages = (id for id in inventory.page_ids(folders) if id.startswith(name))
    found += [("page", id) for id in pages if snapshots.is_ours(folders, id)]
    found += [("search", id) for id in inventory.search_ids(folders) if id.startswith(name)]
    if len(found) > 1:
        some = ", ".join(sorted(id for _, id in found)[:5])
        raise ForageError("bad_request", f'Several ids start with "{name}": {some}.', "Give the whole id.")
    return found[0] if found else None


def _by_url(folders: Folders, reference: str) -> str:
    from forage.system.urls import parse_url

    url, _, fragment = reference.partition("#")
    # A fetch stores the address in its normal form. A `file:` one has that form already.
    with suppress(ForageError):
        url = parse_url(url).href
    spellings = [url, url[:-1] if url.endswith("/") else f"{url}/"]
    # A hash route is a page of its own, if it was read as one.
    routes = [f"{spelling}#{fragment}" for spelling in spellings] if is_route(fragment) else []
    for spelling in (*routes, *spellings):
        for visit in addresses.visits(folders, spelling):
            if snapshots.page_path(folders, visit.id).exists():
                return visit.id
    if older := versions(folders, url):
        return older[0]
    raise missing(f"for {one_line(url, 200)}")


def versions(folders: Folders, url: str) -> list[str]:
    """The ids of all snapshots of `url`, the last stored first."""
    paths = (snapshots.page_path(folders, id) for id in inventory.page_ids(folders))
    found = []
    for path in paths:
        try:
            if (fields := snapshots.read_fields(path)).get("url") == url:
                found.append((snapshots.fetched_time(fields, path), path.stat().st_mtime_ns, path.stem))
        except FileNotFoundError:
            continue
    return [id for *_, id in sorted(found, reverse=True)]


def missing(what: str) -> ForageError:
    return ForageError(
        "not_found",
        f"The store has nothing {what}.",
        "Fetch the page, or leave out the id and give a focus to search everything stored.",
    )
