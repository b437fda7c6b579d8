"""A video on the web, fetched by ranges through the guarded transport.

ffmpeg ignores some proxies and follows redirects unchecked, so it only ever sees the bytes on disk.
"""

import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from forage.core import Context, ForageError, Reply
from forage.readers.video import ffmpeg
from forage.readers.video.containers import Container, is_playlist, sniff

_HEAD_BYTES = 256 << 10
# YouTube throttles longer requests.
_CHUNK_BYTES = 8 << 20
_SEGMENT_BYTES = 64 << 20


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    offset: int
    size: int


@dataclass
class Stream:
    """`head` is the beginning of the file, or all of it when the server takes no ranges."""

    url: str
    headers: Mapping[str, str]
    max_bytes: int
    container: Container
    size: int | None
    head: bytes = field(repr=False)
    # A fragmented MP4 says where each few seconds are, so a frame needs its opening and one segment.
    opening: bytes = field(default=b"", repr=False)
    segments: list[Segment] = field(default_factory=list)

    async def save(self, folder: Path, ctx: Context) -> ffmpeg.Clip:
        if self.size and self.size > self.max_bytes:
            raise too_large(self.size, self.max_bytes)
        path, done = folder / "video", len(self.head)
        with path.open("wb") as file:
            await ctx.offload(file.write, self.head)
            while self.size is None or done < self.size:
                ctx.progress(f"Downloading the video: {done >> 20} MB")
                count = _CHUNK_BYTES if self.size is None else min(_CHUNK_BYTES, self.size - done)
                chunk = await self._range(done, count, ctx)
                done += await ctx.offload(file.write, chunk)
                if done > self.max_bytes:
                    raise too_large(None, self.max_bytes)
                if self.size is None and len(chunk) < count:
                    break
                if not chunk:
                    raise ForageError("transient", "The video's download was cut short.", "Try again.")
        return ffmpeg.Clip(path, self.container)

    async def frame(self, time: float, side: int, folder: Path, ctx: Context) -> bytes:
        segment = next((segment for segment in self.segments if time < segment.end), self.segments[-1])
        path = folder / f"segment-{time}"
        await ctx.offload(
            path.write_bytes, self.opening + await self._range(segment.offset, segment.size, ctx)
        )
        return await ffmpeg.frame(ffmpeg.Clip(path, self.container), max(0, time - segment.start), side, ctx)

    async def _range(self, offset: int, count: int, ctx: Context) -> bytes:
        if offset + count <= len(self.head):
            return self.head[offset : offset + count]
        headers = {**self.headers, **_range_headers(offset, count)}
        reply = await ctx.http.get(self.url, headers=headers, max_bytes=count + 1024)
        if _content_range(reply)[0] != offset:
            raise ForageError("bad_reply", f"{reply.service} sent the wrong part of the video.", "Try again.")
        return reply.body


async def open_stream(url: str, headers: Mapping[str, str], max_bytes: int, ctx: Context) -> Stream:
    def limit(received: Mapping[str, str], head: bytes) -> int:
        if len(head) >= 1024:
            _container(head)
        length = received.get("content-length", "")
        if length.isdecimal() and int(length) > max(max_bytes, _HEAD_BYTES):
            raise too_large(int(length), max_bytes)
        return max(max_bytes, _HEAD_BYTES)

    reply = await ctx.http.get(url, headers={**headers, **_range_headers(0, _HEAD_BYTES)}, max_bytes=limit)
    size = _content_range(reply)[1] if reply.status == 206 else len(reply.body)
    stream = Stream(reply.url, headers, max_bytes, _container(reply.body), size, reply.body)
    if stream.container.demuxer == "mov" and size != len(reply.body):
        opening, segments = _index(reply.body)
        # Some files have an index for each fragment, and the first then covers only a few seconds.
        if segments and size and segments[-1].offset + segments[-1].size > 0.95 * size:
            stream.opening, stream.segments = opening, segments
    return stream


def _container(head: bytes) -> Container:
    if is_playlist(head):
        raise playlist_refused()
    if container := sniff(head):
        return container
    raise ForageError("unsupported", "The address does not serve a video file.", "Give the file's own URL.")


def playlist_refused() -> ForageError:
    return ForageError(
        "refused",
        "This is a playlist that names other files or URLs, not a video.",
        "Give a video file itself.",
    )


def too_large(size: int | None, limit: int) -> ForageError:
    measured = f"{size / (1 << 20):,.1f} MB, " if size else ""
    return ForageError(
        "too_large",
        f"The video is {measured}over the limit of {limit >> 20} MB.",
        "The user can raise `readers.video.max_mb`.",
    )


def _range_headers(offset: int, count: int) -> dict[str, str]:
    return {"Range": f"bytes={offset}-{offset + count - 1}", "Accept-Encoding": "identity"}


def _content_range(reply: Reply) -> tuple[int | None, int | None]:
    """The offset of the part and the size of the whole."""
    found = re.match(r"bytes ([0-9]{1,15})-[0-9]+/([0-9]{1,15})?", reply.headers.get("content-range", ""))
    return (int(found[1]), int(found[2]) if found[2] else None) if found else (None, None)


def _boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """The type, start and end of each whole top-level MP4 box."""
    start = 0
    while start + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, start)
        if size < 8 or start + size > len(data):
            return
        yield kind, start, start + size
        start += size


def _index(head: bytes) -> tuple[bytes, list[Segment]]:
    """What precedes the segment index (ISO 14496-12, `sidx`), and the segments that it lists."""
    found = next(((start, end) for kind, start, end in _boxes(head) if kind == b"sidx"), None)
    if found is None:
        return b"", []
    box = head[found[0] + 8 : found[1]]
    layout = ">8xIQQ2xH" if box[:1] == b"\1" else ">8xIII2xH"
    try:
        timescale, _, gap, count = struct.unpack_from(layout, box)
        entries = list(struct.iter_unpack(">II4x", box[struct.calcsize(layout) :][: 12 * count]))
    except struct.error:
        return b"", []
    # The top bit of a size marks a nested index, so that fails this test too.
    if not timescale or not all(0 < size <= _SEGMENT_BYTES for size, _ in entries):
        return b"", []
    segments, offset, ticks = [], found[1] + gap, 0
    for size, length in entries:
        segments.append(Segment(ticks / timescale, (ticks + length) / timescale, offset, size))
        offset, ticks = offset + size, ticks + length
    return head[: found[0]], segments
