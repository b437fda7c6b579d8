"""Converting a body: here when that takes a moment, otherwise in a child process that can be ended."""

from forage.core import Context, Document
from forage.extraction import formats
from forage.extraction.body import Body
from forage.extraction.formats import page

# Each is about a third of a second's work.
_LIGHT_BYTES = 256 << 10
_LIGHT_TAGS = 20_000
# A child that parses this many takes about 100 MB.
_LARGE_TAGS = 150_000


async def convert(body: Body, ctx: Context) -> Document:
    is_large = page.FORMAT.sniff(body) and body.binary.count(b"<") > _LARGE_TAGS
    return await ctx.compute(formats.convert, body, light=is_light(body), large=is_large)


def is_light(body: Body) -> bool:
    if formats.is_heavy(body):
        return False
    # Most large pages are large for their scripts and styles, which cost next to nothing.
    if page.FORMAT.sniff(body):
        return body.binary.count(b"<") <= _LIGHT_TAGS
    return len(body.data) <= _LIGHT_BYTES
