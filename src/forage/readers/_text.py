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
    if page.FORMAT.sniff(body):
        # Most large pages are large for their scripts and styles, which cost next to nothing.
        tags = body.binary.count(b"<")
        is_small, is_large = tags <= _LIGHT_TAGS, tags > _LARGE_TAGS
    else:
        is_small, is_large = len(body.data) <= _LIGHT_BYTES, False
    is_light = is_small and not formats.is_heavy(body)
    return await ctx.compute(formats.convert, body, light=is_light, large=is_large)
