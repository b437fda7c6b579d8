"""Which code reads which kind of address."""

from collections.abc import Awaitable, Callable

from forage.core import Context, Reading, Target
from forage.readers.github.address import Address, Kind, OtherKind
from forage.readers.github.api import Api, not_found
from forage.readers.github.changes import read_commit, read_comparison
from forage.readers.github.files import read_file
from forage.readers.github.gists import read_gist
from forage.readers.github.releases import read_release, read_releases, read_tags
from forage.readers.github.repository import read_repository
from forage.readers.github.threads import read_thread

_READERS: dict[Kind, Callable[[Address, Target, Api], Awaitable[Reading]]] = {
    "tree": read_repository,
    "file": read_file,
    "issue": read_thread,
    "pull": read_thread,
    "diff": read_thread,
    "commit": read_commit,
    "compare": read_comparison,
    "releases": read_releases,
    "release": read_release,
    "tags": read_tags,
    "gist": read_gist,
}


async def read_address(address: Address, target: Target, ctx: Context) -> Reading:
    other: Kind = "file" if address.kind == "tree" else "tree"
    for kind in (address.kind, other):
        try:
            return await _READERS[kind](address, target, Api(ctx))
        except OtherKind:
            continue
    raise not_found(f"readable file or folder at this path of {address.name}")
