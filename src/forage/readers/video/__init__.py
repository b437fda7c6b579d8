"""Video files, local or at a direct address: frames through ffmpeg, answers through Gemini."""

import re
from urllib.parse import urlsplit

from forage.core import Context, Reader, Reading, Setting, Target
from forage.core.patterns import regex
from forage.core.programs import FFMPEG, FFPROBE
from forage.readers.video.addresses import video_id
from forage.readers.video.containers import is_playlist, sniff
from forage.vendors.gemini_models import DEFAULT_MODEL

SECTION = "readers.video"
MAX_MB = Setting("max_mb", 200, help="The largest video to download or upload, in MB.", limits=(1, 20_000))
MODEL = Setting("model", DEFAULT_MODEL, help="The Gemini model that watches videos.")

_SUFFIX = regex(r"\.(?:mp4|m4v|mov|webm|mkv|avi|flv|wmv|mpe?g|ogv|3gp)$", re.I)


def accepts(target: Target) -> bool:
    if target.path is None:
        asked = bool(target.timestamp or target.frames) and not video_id(target.url)
        return asked or bool(_SUFFIX.search(urlsplit(target.url).path))
    try:
        with target.path.open("rb") as file:
            head = file.read(1024)
    except OSError:
        return False
    return sniff(head) is not None or is_playlist(head)


async def read(target: Target, ctx: Context) -> Reading:
    from forage.readers.video.reading import read_video

    return await read_video(target, ctx)


READER = Reader(
    label="Video",
    accepts=accepts,
    read=read,
    settings=(MAX_MB, MODEL),
    programs=(FFMPEG, FFPROBE),
    slow=True,
    watches_video=True,
)
