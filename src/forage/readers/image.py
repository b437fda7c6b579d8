"""An image URL as an image. It is recognised by content, so this reader takes no address."""

from forage.core.context import Context
from forage.core.errors import ForageError
from forage.core.programs import FFMPEG
from forage.core.reading import Reader, Reading, Target


def is_image(data: bytes) -> bool:
    from forage.readers._pictures import sniff

    return sniff(data) is not None


async def read_image(data: bytes, target: Target, ctx: Context) -> Reading:
    from forage.readers._pictures import picture_reading

    return await picture_reading(data, target, ctx)


async def read(target: Target, ctx: Context) -> Reading:
    raise ForageError("unsupported", "Images are recognised by their content.", hint="Fetch the image's URL.")


READER = Reader(label="Image", accepts=lambda target: False, read=read, programs=(FFMPEG,))
