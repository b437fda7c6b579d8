"""JavaScript packages."""

import io
import re
import tarfile
import zlib
from contextlib import suppress
from typing import Any

from forage.config.sections import NPM_URL
from forage.core import ForageError, Reply
from forage.core.http import TEXT_LIMIT
from forage.runtime.call import Call
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place, text_reply
from forage.sitesearch.packages._clients import how_to_set, npm_registry
from forage.sitesearch.packages._releases import (
    METADATA_BYTES,
    SECTION,
    Release,
    choose,
    documentation,
    metadata,
)

_UNPACKED_BYTES = 300 << 20
_DAMAGE = (tarfile.TarError, OSError, EOFError, zlib.error)


async def find(call: Call, guest: Guest, name: str, version: str) -> Place:
    label = f"npm:{name}"

    def parse(body: Any) -> tuple[str, bool, str, list[str], str, str]:
        tags = body["dist-tags"]
        chosen = str(tags.get(version or "latest") or choose(label, version, body["versions"]))
        manifest, is_newest = body["versions"][chosen], chosen == tags["latest"]
        home = str(manifest.get("homepage") or body.get("homepage") or "")
        source = manifest.get("repository") or body.get("repository") or ""
        source = str(source.get("url", "") if isinstance(source, dict) else source)
        links = [f"github:{source}" if re.fullmatch(r"[\w.-]+/[\w.-]+", source) else source, home]
        # The package's own `readme` is that of its newest version.
        text = str(manifest.get("readme") or (is_newest and body.get("readme")) or "")
        return chosen, is_newest, home, links, text, str(manifest.get("dist", {}).get("tarball", ""))

    address = f"{await npm_registry(call)}/{name.replace('/', '%2F')}"
    chosen, is_newest, home, links, text, tarball = await metadata(
        call, address, label, parse, how_to_set(NPM_URL)
    )

    async def readme() -> Reply | None:
        data = b"" if text.startswith("ERROR: No README") else text.encode(errors="replace")
        if not data and tarball:
            with suppress(ForageError):
                archive = await call.context(SECTION).http.get(tarball, max_bytes=METADATA_BYTES)
                data = await call.compute(_readme_in, archive.body, light=len(archive.body) < 1 << 20)
        return text_reply(f"{address}/{chosen}", data, "text/markdown") if data else None

    return await documentation(call, guest, Release(label, chosen, is_newest, [home], links, readme))


def _readme_in(archive: bytes) -> bytes:
    with suppress(*_DAMAGE), tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            if member.isfile() and re.fullmatch(r"(?i)[^/]+/readme(?:\.md|\.markdown)?", member.name):
                file = tar.extractfile(member)
                return file.read(TEXT_LIMIT) if file else b""
            if member.offset_data + member.size > _UNPACKED_BYTES:
                break
    return b""
