"""GitHub: repositories as clones, files as their text, and threads through the API."""

from forage.core import Context, Reader, Reading, Target
from forage.core.programs import GH, GIT
from forage.readers.github.address import line_range, parse
from forage.readers.github.settings import SETTINGS


async def read(target: Target, ctx: Context) -> Reading:
    from forage.readers.github.routes import read_address

    address = parse(target.url)
    assert address
    return await read_address(address, target, ctx)


def _reads_fragment(target: Target) -> bool:
    address = parse(target.url)
    return bool(address and address.kind == "file" and line_range(target.fragment))


READER = Reader(
    label="GitHub",
    accepts=lambda target: parse(target.url) is not None,
    read=read,
    settings=SETTINGS,
    programs=(GIT, GH),
    reads_fragment=_reads_fragment,
    slow=True,
)
