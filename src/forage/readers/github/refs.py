"""Finding where the ref ends and the path begins in `tree/feat/x/src`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from forage.core import ForageError, one_line
from forage.core.patterns import regex
from forage.readers.github.address import Address
from forage.readers.github.api import Api
from forage.readers.github.git import Git

_COMMIT = regex(r"[0-9a-fA-F]{4,40}")
_FULL_COMMIT = regex(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Place:
    """`path` at `ref`. `spelled` is how the address named the ref: empty for the default branch."""

    ref: str
    commit: str
    path: str
    spelled: str


def path_under(ref: str, rest: str) -> str | None:
    """What follows `ref` in `rest`, if `rest` begins with it in whole segments."""
    return rest[len(ref) + 1 :] if f"{rest}/".startswith(f"{ref}/") else None


async def resolve_with_git(git: Git, api: Api) -> Place:
    address = git.address
    first = _first_segment(address.rest)
    if first in ("", "HEAD"):
        listing = await git.remote(["ls-remote", "--symref", "--", git.url, "HEAD"])
    else:
        # The two flags spare the download of a ref for every pull request.
        patterns = [f"refs/{kind}/{first}{tail}" for kind in ("heads", "tags") for tail in ("", "^{}", "/*")]
        listing = await git.remote(["ls-remote", "--heads", "--tags", "--", git.url, *patterns])
    commits: dict[str, str] = {}
    default = "HEAD"
    for line in listing.decode(errors="replace").split("\n"):
        value, _, name = line.partition("\t")
        if name == "HEAD" and value.startswith("ref: refs/heads/"):
            default = value.removeprefix("ref: refs/heads/")
        elif _FULL_COMMIT.fullmatch(value):
            # An annotated tag comes twice, the second time with its commit.
            commits[name.removesuffix("^{}")] = value
    if first in ("", "HEAD"):
        if "HEAD" not in commits:
            raise ForageError("not_found", f"{address.name} is empty.", "There is nothing to read yet.")
        return Place(default, commits["HEAD"], address.rest.partition("/")[2], spelled="")
    return _longest(commits, address.rest) or await _commit(api, git.address)


async def resolve_with_api(api: Api, address: Address) -> Place:
    """As `resolve_with_git`, except that a branch's or tag's commit stays unknown."""
    first = _first_segment(address.rest)
    if first in ("", "HEAD"):
        return Place("HEAD", "", address.rest.partition("/")[2], spelled="")
    if not _FULL_COMMIT.fullmatch(first):
        if "/" not in address.rest:
            return Place(first, "", "", spelled=first)
        for kind in ("heads", "tags"):
            refs, _ = await api.page(address.route("git/matching-refs", kind, first))
            if place := _longest({str(ref.get("ref")): "" for ref in refs}, address.rest):
                return place
    return await _commit(api, address)


def _first_segment(rest: str) -> str:
    return re.sub("^refs/(heads|tags)/", "", rest).partition("/")[0]


def _longest(commits: Mapping[str, str], rest: str) -> Place | None:
    places = []
    for name, commit in commits.items():
        if name.startswith(("refs/heads/", "refs/tags/")):
            short = name.split("/", 2)[2]
            for spelled in (name, short):
                if (path := path_under(spelled, rest)) is not None:
                    places.append(Place(short, commit, path, spelled))
    return max(places, key=lambda place: len(place.spelled), default=None)


async def _commit(api: Api, address: Address) -> Place:
    first, _, path = address.rest.partition("/")
    missing = ForageError(
        "not_found",
        f"{address.name} has no branch, tag or commit that fits {one_line(address.rest, 100)!r}.",
        hint=f"Start from https://github.com/{address.name}.",
    )
    if not _COMMIT.fullmatch(first):
        raise missing
    commit = first.lower()
    if not _FULL_COMMIT.fullmatch(commit):
        # A remote serves a commit only by its full name.
        try:
            reply = await api.get(address.route("commits", commit), accept="application/vnd.github.sha")
        except ForageError as error:
            raise missing if error.kind == "not_found" else error from None
        commit = reply.text.strip()
        if not _FULL_COMMIT.fullmatch(commit):
            raise missing
    return Place(commit, commit, path, spelled=first)
