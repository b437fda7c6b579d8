"""Zip files, and so the packages of Office, OpenDocument and EPUB."""

import io
import lzma
import stat
import zipfile
import zlib
from contextlib import suppress

from forage.core import ForageError, one_line
from forage.extraction.archives import MAX_MEMBERS, MAX_UNPACKED, Member, damaged, locked, over_limit
from forage.extraction.body import FILE_LIMIT

_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, OverflowError)


class Zip:
    def __init__(self, data: bytes) -> None:
        # Counted before the directory is parsed, which for a million names would take long.
        if data.count(b"PK\x01\x02") > MAX_MEMBERS:
            raise over_limit(f"The archive has more than {MAX_MEMBERS:,} members")
        try:
            self._file = zipfile.ZipFile(io.BytesIO(data))
        except (*_FAULTS, NotImplementedError):
            is_cut = b"PK\x05\x06" not in data[-66_000:-17]
            fault = f"cut off: it stops after {len(data):,} bytes, before its directory"
            raise damaged("The file (a zip container)", fault if is_cut else "damaged") from None
        self._infos = {
            _path(info): info
            for info in self._file.infolist()
            # macOS adds a folder of its files' attributes.
            if not info.filename.endswith(("/", "\\")) and not info.filename.startswith("__MACOSX/")
        }
        self._unpacked = 0

    def __contains__(self, path: str) -> bool:
        return path in self._infos

    def members(self) -> list[Member]:
        return [Member(path, info.file_size, self._remark(path)) for path, info in self._infos.items()]

    def _remark(self, path: str) -> str:
        info = self._infos[path]
        if info.flag_bits & 1:
            return "encrypted"
        is_link = stat.S_ISLNK(info.external_attr >> 16) and info.file_size < 4096
        return f"a link to {self.read(path).decode(errors='replace')}" if is_link else ""

    def read(self, path: str, limit: int = FILE_LIMIT) -> bytes:
        name = f"The member {one_line(path, 100)}"
        if not (info := self._infos.get(path)):
            raise damaged("The file", f"damaged: it lacks {one_line(path, 100)}")
        if info.flag_bits & 1:
            raise locked(name)
        if info.file_size > limit:
            raise over_limit(f"{name} unpacks to more than {limit >> 20} MiB")
        self._unpacked += info.file_size
        if self._unpacked > MAX_UNPACKED:
            raise over_limit(f"The file unpacks to more than {MAX_UNPACKED >> 20} MiB")
        # Only for these does zipfile stop at the declared size; bzip2 could fill the memory first.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = f"{name} is packed by a method other than deflate."
            raise ForageError("unsupported", message, "Download it and unpack it with another tool.")
        try:
            with self._file.open(info) as stream:
                return stream.read(info.file_size + 1)
        except (*_FAULTS, NotImplementedError):
            raise damaged(name) from None


def _path(info: zipfile.ZipInfo) -> str:
    name = info.filename
    # The zip programs of Linux and macOS write UTF-8 without the flag that says so.
    if not info.flag_bits & 0x800:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./").lstrip("/")
