"""Releases and tags."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from forage.core import Document, ForageError, Reading, Target
from forage.core.text import counted
from forage.markdown.posts import nested
from forage.markdown.spans import code_line, facts
from forage.markdown.writer import Writer
from forage.readers.github.address import Address
from forage.readers.github.api import PAGE_SIZE, Api
from forage.readers.github.changes import read_commit
from forage.readers.github.posts import day, login

# As on the site, so that `?page=` means the same.
_RELEASES_PER_PAGE = 10


async def read_release(address: Address, target: Target, api: Api) -> Reading:
    tag = address.rest.removeprefix("tag/")
    route = address.route("releases", "latest" if address.rest == "latest" else f"tags/{tag}")
    try:
        release = await api.record(route)
    except ForageError as error:
        if error.kind != "not_found" or address.rest == "latest":
            raise
        # The site shows a tag without a release at the same address.
        api.note("This tag has no release notes, so this is its commit.")
        return await read_commit(Address("commit", address.owner, address.repository, tag), target, api)

    def build() -> Document:
        title = f"{address.name} {release.get('name') or release['tag_name']}"
        page = Writer()
        page.heading(1, title)
        page.add(_summary(release))
        page.add(nested(release.get("body") or "", 1))
        if assets := release.get("assets"):
            page.heading(2, "Assets")
            page.add("\n".join(f"- {facts(row['browser_download_url'], _size(row))}" for row in assets))
        return page.document(
            title, author=login(release.get("author")), date=day(release.get("published_at"))
        )

    return await api.reading(build)


async def read_releases(address: Address, target: Target, api: Api) -> Reading:
    releases = await _page_of("releases", _RELEASES_PER_PAGE, address, target, api)

    def build() -> Document:
        title = f"Releases of {address.name}"
        page = Writer()
        page.heading(1, title)
        for release in releases:
            page.heading(2, release.get("name") or release["tag_name"])
            page.add(_summary(release))
            page.add(nested(release.get("body") or "", 2))
        if not releases:
            api.note(f"There are no releases here. Tags are at https://github.com/{address.name}/tags.")
        return page.document(title)

    return await api.reading(build)


async def read_tags(address: Address, target: Target, api: Api) -> Reading:
    tags = await _page_of("tags", PAGE_SIZE, address, target, api)

    def build() -> Document:
        title = f"Tags of {address.name}"
        page = Writer()
        page.heading(1, title)
        page.add("\n".join(f"- {facts(code_line(tag['name']), tag['commit']['sha'][:12])}" for tag in tags))
        return page.document(title, notes=() if tags else ("There are no tags here.",))

    return await api.reading(build)


async def _page_of(what: str, size: int, address: Address, target: Target, api: Api) -> list[Any]:
    asked = target.pages.strip() or parse_qs(urlsplit(target.url).query).get("page", ["1"])[0]
    if not re.fullmatch("[1-9][0-9]{0,5}", asked):
        raise ForageError("bad_request", f"GitHub's {what} are read one page at a time.", "Give one number.")
    rows, more = await api.page(address.route(what), per_page=size, page=asked)
    if more:
        api.note(f"More {what}: https://github.com/{address.name}/{what}?page={int(asked) + 1}")
    return rows


def _summary(release: Any) -> str:
    return facts(
        f"Tag {code_line(release['tag_name'])}",
        day(release.get("published_at")),
        release.get("prerelease") and "pre-release",
        release.get("draft") and "draft",
        release.get("assets") and counted(len(release["assets"]), "asset"),
    )


def _size(asset: Any) -> str:
    size = asset.get("size")
    return "" if size is None else f"{size / 1e6:,.1f} MB" if size >= 1e5 else counted(size, "byte")
