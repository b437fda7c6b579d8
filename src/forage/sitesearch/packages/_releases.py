"""What the registries share: choosing a version, and the order in which its docs are looked for."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

from forage.core import ForageError, Reply
from forage.core.patterns import regex
from forage.runtime.call import Call
from forage.sitesearch import repositories
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place

T = TypeVar("T")
SECTION = "registries"
METADATA_BYTES = 50 << 20
_MOVING = regex(r"(?<!/)/(?:latest|stable|main|master|current|dev)(?:/.*)?$")
_NUMBERED = regex(r"(?<!/)/v?\d+(?:\.(?:\d+|x))+(?:/.*)?$")
_FORGE = regex(r"https?://(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/", re.I)
# A shorter README only points elsewhere.
_USEFUL_README = 400


@dataclass(frozen=True)
class Release:
    """`sites` may hold its docs, the likeliest first. `readme` is asked for only when none does."""

    label: str
    version: str
    is_newest: bool
    sites: Sequence[str]
    links: Sequence[str]
    readme: Callable[[], Awaitable[Reply | None]]

    @property
    def repository(self) -> str:
        return next((found[0] for found in map(repositories.repository_in, self.links) if found), "")


async def metadata(call: Call, url: str, label: str, parse: Callable[[Any], T], remedy: str) -> T:
    """`remedy` says how to ask another registry: a mirror may want a login, or serve only files."""
    try:
        reply = await call.context(SECTION).http.get(url, max_bytes=METADATA_BYTES)
    except ForageError as error:
        if error.kind in ("auth", "blocked"):
            raise ForageError(error.kind, error.message, f"Give the docs' address, or {remedy}.") from None
        if error.kind != "not_found":
            raise
        message = f"{urlsplit(url).hostname} has no {label}."
        raise ForageError("not_found", message, f"Check the name, or {remedy}.") from None
    return await call.offload(reply.parse_json, parse)


def bare_version(asked: str) -> str:
    """`v5.2.x` as `5.2`."""
    return re.sub(r"^v|(?:\.[x*])+$", "", asked)


def choose(label: str, asked: str, versions: Iterable[str]) -> str:
    """The version itself, or the newest release that begins with it: 5.2 means 5.2.7."""
    wanted = bare_version(asked)
    ordered = sorted(versions, key=lambda v: (bool(re.fullmatch(r"[\d.]+", v)), _numbers(v)), reverse=True)
    if wanted in ordered and wanted.count(".") > 1:
        return wanted
    if chosen := next((version for version in ordered if f"{version}.".startswith(f"{wanted}.")), ""):
        return chosen
    raise ForageError(
        "not_found", f"{label} has no version {asked}.", f"Its newest are: {', '.join(ordered[:5])}."
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]


async def documentation(call: Call, guest: Guest, release: Release) -> Place:
    label = f"{release.label} {release.version}"
    sites = [url for url in release.sites if re.match("https?://", url) and not _FORGE.match(url)]
    notes: list[str] = []
    for site in list(dict.fromkeys(sites))[:2]:
        try:
            reached = await _reached(guest, site)
            if address := reached and await _of_version(guest, site, reached, release):
                return Place(address, notes=(f"The docs of {label}.",))
        except ForageError as error:
            notes.append(f"Its docs at {site} could not be read: {error}")
            continue
        if reached:
            notes.append(f"No docs of that version were found; those at {reached} may be of another.")
            break
    readme = await release.readme()
    if release.repository and (readme is None or len(readme.body) < _USEFUL_README):
        with suppress(*([ForageError] if readme else [])):
            if folder := await _in_repository(call, release):
                return replace(folder, notes=(*folder.notes, *notes))
    if readme is None:
        raise ForageError(
            "not_found", " ".join([f"No docs of {label} were found.", *notes]), "Search the web for them."
        )
    notes = [f"The README of {label}.", *notes]
    if release.repository:
        notes.append(f"Its repository can be asked too: https://github.com/{release.repository}")
    return Place(readme.url.removesuffix("/") + "/", "texts", texts={readme.url: readme}, notes=tuple(notes))


async def _reached(guest: Guest, url: str) -> str:
    reply = await guest.get(url)
    return reply.url if reply.status == 200 else ""


async def _of_version(guest: Guest, site: str, reached: str, release: Release) -> str:
    """Docs that follow the newest release usually have the older ones beside them."""
    edition = _MOVING.search(reached) or _NUMBERED.search(reached)
    if edition is None:
        return site if release.is_newest else ""
    base, name = reached[: edition.start()], edition[0].split("/")[1]
    short = ".".join(release.version.split(".")[:2])
    spellings = [f"v{release.version}", release.version, short, f"{short}.x", f"v{short}"]
    if name in spellings or (release.is_newest and name not in ("latest", "main", "master", "dev")):
        return f"{base}/{name}/"
    # Where there is a `stable`, `latest` is the branch under development.
    for spelling in ["stable"] if release.is_newest else dict.fromkeys(spellings):
        with suppress(ForageError):
            if f"/{spelling}/" in await _reached(guest, f"{base}/{spelling}/"):
                return f"{base}/{spelling}/"
    return f"{base}/{name}/" if release.is_newest else ""


async def _in_repository(call: Call, release: Release) -> Place | None:
    refs = [f"v{release.version}", release.version, "HEAD"]
    place = await repositories.docs_folder(call.context(repositories.SECTION), release.repository, refs)
    edition = "its default branch" if place and "/blob/HEAD/" in place.address else release.version
    return place and replace(place, notes=(f"The repository of {release.label}, at {edition}.",))
