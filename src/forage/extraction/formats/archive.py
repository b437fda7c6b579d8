"""zip and tar files, and whatever is compressed with gzip, bzip2, xz or zstd."""

import re

from forage.core import Document
from forage.extraction.archives import VIA, ZIP_MAGIC, is_tar
from forage.extraction.body import FILE_LIMIT, Body, Format

_MAGIC = ZIP_MAGIC + rb"|PK\x05\x06|\x1f\x8b\x08|BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd"


def convert(body: Body) -> Document | Body:
    from forage.extraction.archives.contents import opened

    return opened(body)


FORMAT = Format(
    VIA,
    lambda body: bool(re.match(_MAGIC, body.binary)) or is_tar(body.binary),
    convert,
    15,
    binary=True,
    max_bytes=FILE_LIMIT,
)
