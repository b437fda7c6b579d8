"""From a package's name to its documentation. One file for each registry, which exposes `find`."""

import re
from collections.abc import Awaitable, Callable

from forage.core import ForageError, one_line
from forage.core.discovery import declared, ids_in
from forage.runtime.call import Call
from forage.sitesearch import repositories
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place

Finder = Callable[[Call, Guest, str, str], Awaitable[Place]]
"""Is given the package's name, and its version or nothing."""


async def resolve(call: Call, guest: Guest, name: str) -> Place:
    """`name` may be an address too."""
    registry, _, rest = name.partition(":")
    if registry == "file":
        return Place(name, "folder")
    if registry in ("http", "https"):
        repository = repositories.repository_in(name)
        return repositories.place(*repository) if repository else Place(name)
    if registry not in ids_in(__name__):
        known = ", ".join(f"{id}:" for id in ids_in(__name__))
        message = f"{one_line(registry, 30)}: is not a registry that forage knows."
        raise ForageError("bad_request", message, f"Give the address of the docs, or one of {known}")
    spelled = re.fullmatch(r"(@?[A-Za-z0-9][\w.~/-]*)(?:(?:@|==)[\^~=]?([\w.+!*-]+))?", rest, re.ASCII)
    if not spelled or ".." in rest:
        hint = f"Write it like {registry}:name or {registry}:name@1.2."
        raise ForageError("bad_request", f"{one_line(name, 80)!r} is not a package.", hint)
    find: Finder = declared(__name__, registry, "find")
    return await find(call, guest, spelled[1], "" if spelled[2] in (None, "latest") else spelled[2])
