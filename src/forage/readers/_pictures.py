"""Images in a type and size that models accept."""

import re
import struct
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from forage.core.context import Context
from forage.core.documents import Document, Image
from forage.core.errors import ForageError
from forage.core.programs import FFMPEG
from forage.core.reading import Reading, Target
from forage.core.text import one_line

MAX_SIDE = 2000
MAX_BYTES = 1 << 20
MAX_PIXELS = 100_000_000
# Without ffmpeg an image goes as it is, up to what the strictest model API takes (5 MB as base64).
_MODEL_SIDE = 8000
_MODEL_BYTES = 3_750_000


@dataclass(frozen=True)
class Format:
    name: str
    magic: bytes
    demuxer: str
    accepted: bool = True


_FORMATS = (
    Format("png", rb"\x89PNG\r\n\x1a\n", "png_pipe"),
    Format("jpeg", rb"\xff\xd8\xff", "jpeg_pipe"),
    Format("gif", rb"GIF8[79]a", "gif"),
    Format("webp", rb"RIFF....WEBPVP8", "webp_pipe"),
    Format("avif", rb"....ftypavi[fs]", "mov", accepted=False),
    Format("heic", rb"....ftyp(?:hei[cx]|mif1)", "mov", accepted=False),
    Format("bmp", rb"BM....\0\0\0\0....[\x0c\x28\x34\x38\x6c\x7c]\0\0\0", "bmp_pipe", accepted=False),
    Format("tiff", rb"II\*\0|MM\0\*", "tiff_pipe", accepted=False),
    Format("ico", rb"\0\0\x01\0[\1-\x20]\0...\0[\0\1]\0", "ico", accepted=False),
)


def sniff(data: bytes) -> Format | None:
    return next((kind for kind in _FORMATS if re.match(kind.magic, data[:32], re.DOTALL)), None)


def dimensions(data: bytes) -> tuple[int, int] | None:
    """Width and height of a whole PNG, JPEG, GIF or WebP file; None for another or a truncated one."""
    kind = sniff(data)
    try:
        match kind and kind.name:
            case "png" if b"IEND" in data:
                return struct.unpack_from(">II", data, 16)
            case "gif" if data.rstrip(b"\0\r\n ").endswith(b";"):
                return struct.unpack_from("<HH", data, 6)
            case "webp" if len(data) >= int.from_bytes(data[4:8], "little") + 8:
                return _webp_dimensions(data)
            case "jpeg":
                return _jpeg_dimensions(data)
    except (struct.error, IndexError):
        pass
    return None


def _webp_dimensions(data: bytes) -> tuple[int, int]:
    if data[12:16] == b"VP8X":
        return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & 0x3FFF, height & 0x3FFF


def _jpeg_dimensions(data: bytes) -> tuple[int, int] | None:
    at = 2
    for _ in range(2000):
        if data[at] != 0xFF:
            break
        marker = data[at + 1]
        if 0xC0 <= marker <= 0xC2:
            height, width = struct.unpack_from(">HH", data, at + 5)
            return (width, height) if data.find(b"\xff\xd9", at) > 0 else None
        at += 1 if marker == 0xFF else 2 + struct.unpack_from(">H", data, at + 2)[0]
    return None


def shrink_filter(side: int) -> str:
    """An ffmpeg filter that fits a picture within `side` pixels and never enlarges it."""
    factor = f"min(1,{side}/max(iw,ih))"
    return f"scale='max(1,round(iw*{factor}))':'max(1,round(ih*{factor}))'"


async def picture_reading(data: bytes, target: Target, ctx: Context) -> Reading:
    kind = sniff(data)
    if kind is None:
        raise ForageError("unsupported", "The file is not an image.", hint="Check the address.")
    size = dimensions(data)
    if size and size[0] * size[1] > MAX_PIXELS:
        raise ForageError(
            "too_large",
            f"The image has {size[0]}×{size[1]} pixels; the limit is {MAX_PIXELS // 10**6} million.",
            hint="Look for a smaller version.",
        )
    name = one_line(unquote(urlsplit(target.url).path.rpartition("/")[2]), 100)
    facts = [
        f"{kind.name.upper()} image",
        *([f"{size[0]}×{size[1]}"] if size else []),
        f"{len(data):,} bytes",
    ]
    image = Image(data, f"image/{kind.name}", name)
    notes: tuple[str, ...] = ()
    if not (size and all(size) and max(size) <= MAX_SIDE and len(data) <= MAX_BYTES):
        try:
            image = await _converted(data, kind, name, ctx)
            width, height = dimensions(image.data) or (0, 0)
            notes = (f"Shown as {image.mime_type} at {width}×{height}.",)
        except ForageError as error:
            if not (size and all(size) and max(size) <= _MODEL_SIDE and len(data) <= _MODEL_BYTES):
                raise
            notes = (f"Shown at its full size. {error}",)
    document = Document(", ".join(facts) + ".\n", title=name, notes=notes)
    return Reading(document, url=target.url, images=(image,))


async def _converted(data: bytes, kind: Format, name: str, ctx: Context) -> Image:
    if ctx.which(FFMPEG) is None:
        raise ForageError(
            "missing_tool",
            "ffmpeg is not installed; it is needed to shrink or convert this image.",
            hint=FFMPEG.missing().hint,
        )
    # Lossless first for drawings and screenshots, whose small text JPEG would smear.
    attempts = [("png", MAX_SIDE)] if kind.name not in ("jpeg", "heic") else []
    attempts += [("jpeg", MAX_SIDE), ("jpeg", MAX_SIDE * 2 // 3), ("jpeg", MAX_SIDE // 3)]
    with ctx.scratch() as folder:
        await ctx.offload((folder / "image").write_bytes, data)
        for output, side in attempts:
            # JPEG has no transparency, and the colour hidden under it is usually black.
            on_white = ",format=rgba,split[a][b];[a]lutrgb=255:255:255:255[w];[w][b]overlay=format=rgb"
            encode = ["-c:v", "png"] if output == "png" else ["-c:v", "mjpeg", "-q:v", "4"]
            args = ["-nostdin", "-v", "error", "-protocol_whitelist", "file", "-f", kind.demuxer]
            args += ["-max_pixels", str(MAX_PIXELS), "-i", "image", "-frames:v", "1"]
            args += ["-vf", shrink_filter(side) + on_white * (output == "jpeg"), *encode]
            done = await ctx.run(FFMPEG, [*args, "-f", "image2pipe", "-"], cwd=folder)
            if done.code != 0 or not done.stdout:
                break
            if len(done.stdout) <= MAX_BYTES:
                return Image(done.stdout, f"image/{output}", name)
    raise ForageError(
        "unsupported",
        f"ffmpeg could not decode the {kind.name.upper()} image: it is damaged, or too new for this ffmpeg.",
        hint="Look for a PNG or JPEG version.",
    )
