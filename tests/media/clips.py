"""Making clips, serving them by ranges, and reading the time off their frames."""

import re
import shutil
import subprocess

from tests.support.web import Response

_FFMPEG = shutil.which("ffmpeg")
# As YouTube packs its picture streams, and padded with noise so that a whole download would show.
INDEXED = (
    "indexed.mp4",
    *("-vf", "scale=320:180,noise=alls=12:allf=t", "-g", "20", "-sc_threshold", "0", "-qp", "14"),
    *("-preset", "superfast", "-movflags", "frag_keyframe+dash+global_sidx+skip_trailer"),
)


def ffmpeg(*args, stdin=None):
    command = [_FFMPEG, "-v", "error", "-y", *map(str, args)]
    return subprocess.run(command, input=stdin or b"", capture_output=True, check=True).stdout


def shown_times(images):
    """The second that each frame shows, by its brightness."""
    assert {image.mime_type for image in images} == {"image/jpeg"}
    pictures = b"".join(image.data for image in images)
    # Scaled in one step from a large picture, ffmpeg converts the range of levels twice.
    grey = ("-vf", "crop=32:32,scale=1:1:flags=area", "-pix_fmt", "gray", "-f", "rawvideo", "-")
    return [level * 219 / 255 / 5 for level in ffmpeg("-f", "jpeg_pipe", "-i", "-", *grey, stdin=pictures)]


def ranged(data):
    def serve(request):
        first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
        part = data[first : last + 1]
        extent = f"bytes {first}-{first + len(part) - 1}/{len(data)}"
        return Response(part, 206, {"Content-Range": extent}, "video/mp4")

    return serve


def bytes_asked(requests):
    spans = [map(int, re.findall(r"\d+", request.headers["Range"])) for request in requests]
    return sum(last - first + 1 for first, last in spans)
