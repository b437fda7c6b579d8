"""What a GitHub URL names. Anything doubtful is left to the ordinary page, which carries no token."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

from forage.core.patterns import regex

Kind = Literal[
    "tree", "file", "issue", "pull", "diff", "commit", "compare", "releases", "release", "tags", "gist"
]

_OWNER = regex(r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}")
_REPOSITORY = regex(r"(?!\.+$)[A-Za-z0-9_.][A-Za-z0-9_.-]{0,99}")
_NOT_OWNERS = frozenset(
    {
        "about", "account", "advisories", "apps", "codespaces", "collections", "contact", "copilot",
        "customer-stories", "dashboard", "education", "enterprise", "enterprises", "events", "explore",
        "features", "git-guides", "issues", "login", "marketplace", "mcp", "models", "new", "newsroom",
        "notifications", "open-source", "organizations", "orgs", "pricing", "pulls", "readme", "resources",
        "search", "security", "sessions", "settings", "site", "solutions", "sponsors", "stars", "team",
        "topics", "trending", "user-attachments", "users",
    }
)  # fmt: skip
_NUMBER = "([0-9]{1,10})"
_SHA = "([0-9a-fA-F]{4,64})"
_ROUTES: tuple[tuple[Kind, str], ...] = (
    ("tree", "()"),
    ("tree", "tree/(.+)"),
    ("file", "(?:blob|blame|raw)/(.+)"),
    ("issue", f"issues/{_NUMBER}"),
    ("pull", f"pull/{_NUMBER}"),
    ("diff", f"pull/{_NUMBER}/(?:files|changes)"),
    ("commit", f"(?:commit|pull/[0-9]+/(?:commits|changes))/{_SHA}"),
    ("compare", r"compare/(?!.*\.(?:diff|patch)$)(.+\.\.\..+)"),
    ("releases", "releases()"),
    ("release", "releases/(latest|tag/.+)"),
    ("tags", "tags()"),
)
_GIST = regex(r"(?:[A-Za-z0-9_-]+/)?((?:[0-9a-f]{20,32}|[0-9]{1,10})(?:/[0-9a-f]{40})?)")
_LINES = regex(r"L([0-9]{1,9})(?:C[0-9]+)?(?:-L?([0-9]{1,9})(?:C[0-9]+)?)?")


@dataclass(frozen=True)
class Address:
    """`rest` is decoded: a number, a commit, or a ref and a path whose border the URL does not show."""

    kind: Kind
    owner: str = ""
    repository: str = ""
    rest: str = ""

    @property
    def name(self) -> str:
        return f"{self.owner}/{self.repository}"

    def route(self, *parts: str) -> str:
        """A path under this repository in the API."""
        return quote("/".join(["/repos", self.name, *filter(None, parts)]))


class OtherKind(Exception):
    """A `/tree/` address names a file, or a `/blob/` one a folder. GitHub accepts both."""


def parse(url: str) -> Address | None:
    parts = urlsplit(url)
    if parts.netloc not in ("github.com", "www.github.com", "gist.github.com"):
        return None
    path = unquote(parts.path)
    segments = [segment for segment in path.split("/") if segment]
    # Decoded, `%2F..` would walk up an API route under the user's token.
    if {".", ".."}.intersection(segments) or re.search(r"[\x00-\x1f\x7f\\]", path):
        return None
    if parts.netloc == "gist.github.com":
        gist = _GIST.fullmatch("/".join(segments))
        return Address("gist", rest=gist[1]) if gist else None
    if len(segments) < 2:
        return None
    owner, repository = segments[0], segments[1].removesuffix(".git")
    if not is_repository(owner, repository) or owner.lower() in _NOT_OWNERS:
        return None
    for kind, pattern in _ROUTES:
        if found := re.fullmatch(pattern, "/".join(segments[2:])):
            return None if found[1].startswith("-") else Address(kind, owner, repository, found[1])
    return None


def is_repository(owner: str, repository: str) -> bool:
    return bool(_OWNER.fullmatch(owner) and _REPOSITORY.fullmatch(repository))


def line_range(fragment: str) -> tuple[int, int] | None:
    found = _LINES.fullmatch(fragment)
    if not found:
        return None
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    return max(first, 1), max(last, 1)
