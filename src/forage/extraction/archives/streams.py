"""Compressed streams, and the tar files inside them."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from forage.core import one_line
from forage.extraction.archives import MAX_MEMBERS, MAX_UNPACKED, Member, damaged, is_tar, over_limit
from forage.extraction.body import FILE_LIMIT

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma, b"\x28\xb5\x2f\xfd": zstd}


@contextmanager
def _opened(data: bytes) -> Iterator[IO[bytes]]:
    module = next((module for magic, module in _OPENERS.items() if data.startswith(magic)), None)
    try:
        yield module.open(io.BytesIO(data)) if module else io.BytesIO(data)
    except (
        EOFError,
        OSError,
        ValueError,
        zlib.error,
        lzma.LZMAError,
        zstd.ZstdError,
        tarfile.TarError,
    ) as error:
        is_cut = isinstance(error, EOFError) or "end of data" in str(error)
        raise damaged("The archive", f"cut off after {len(data):,} bytes" if is_cut else "damaged") from None


def holds_tar(data: bytes) -> bool:
    with _opened(data) as stream:
        return is_tar(stream.read(tarfile.BLOCKSIZE))


def unpacked(data: bytes) -> bytes:
    with _opened(data) as stream:
        content = stream.read(FILE_LIMIT + 1)
    if len(content) > FILE_LIMIT:
        raise over_limit(f"The file unpacks to more than {FILE_LIMIT >> 20} MiB")
    return content


class _Bounded:
    """tarfile reads as much as a header says, and passing over a member unpacks it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= FILE_LIMIT:
            raise damaged("The archive")
        self._check(self.tell() + size)
        return self._stream.read(size)

    def seek(self, position: int) -> int:
        self._check(position)
        return self._stream.seek(position)

    def _check(self, position: int) -> None:
        if position > MAX_UNPACKED:
            raise over_limit(f"The archive unpacks to more than {MAX_UNPACKED >> 20} MiB")


class Tar:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._infos: dict[str, tarfile.TarInfo] = {}
        with _opened(data) as stream:
            bounded: Any = _Bounded(stream)
            archive = tarfile.TarFile(fileobj=bounded, errors="replace")
            for number, info in enumerate(archive, 1):
                if number > MAX_MEMBERS:
                    raise over_limit(f"The archive has more than {MAX_MEMBERS:,} members")
                if not info.isdir():
                    self._infos[info.name.removeprefix("./").lstrip("/")] = info
            # tarfile takes a broken header for the end. Only a compressed stream shows that it is whole.
            is_checked = stream.tell() == archive.offset and not is_tar(data)
            if stream.tell() < archive.offset + tarfile.BLOCKSIZE and not is_checked:
                raise EOFError
            if stream.read(1 << 20).strip(b"\0"):
                raise tarfile.TarError

    def members(self) -> list[Member]:
        return [Member(path, info.size, _remark(info)) for path, info in self._infos.items()]

    def read(self, path: str, limit: int = FILE_LIMIT) -> bytes:
        info = self._infos[path]
        if info.size > limit:
            raise over_limit(f"The member {one_line(path, 100)} unpacks to more than {limit >> 20} MiB")
        with _opened(self._data) as stream:
            stream.seek(info.offset_data)
            return stream.read(info.size)


def _remark(info: tarfile.TarInfo) -> str:
    if info.issym() or info.islnk():
        return f"a link to {info.linkname}"
    return "" if info.isreg() and not info.issparse() else "a special file"
