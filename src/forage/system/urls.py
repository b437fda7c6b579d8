"""One parse of each address, by the rules that browsers use."""

from dataclasses import dataclass

from upa_url import URL  # type: ignore[import-untyped]

from forage.core import ForageError, one_line

LONGEST_URL = 8192
# The parser's word for a bad URL, and for text with a lone surrogate.
_INVALID = (RuntimeError, TypeError)


@dataclass(frozen=True)
class Url:
    """`href` has no fragment, and is what we send: parsers disagree about the text as it was typed."""

    href: str
    scheme: str
    host: str
    port: int
    origin: str
    fragment: str


def parse_url(text: str, base: str | None = None) -> Url:
    """An http(s) URL without credentials. `host` has no brackets and no final dot."""
    if len(text) > LONGEST_URL:
        raise ForageError("bad_request", f"The URL is over {LONGEST_URL:,} characters.", "Use a shorter one.")
    try:
        url = URL(text, base)
    except _INVALID:
        # Whatever precedes an @ may be a password.
        shown = one_line(text.rpartition("@")[2], 120)
        raise ForageError(
            "bad_request",
            f"{shown!r} is not a valid URL.",
            "Give a whole address, such as https://example.com/.",
        ) from None
    scheme = url.protocol.removesuffix(":")
    if scheme not in ("http", "https"):
        raise ForageError(
            "refused", f"{scheme[:30]}: addresses are refused.", "Only http and https can be read."
        )
    if url.username or url.password:
        raise ForageError(
            "refused",
            f"The URL for {url.hostname} holds a user name or password.",
            "Remove the part before the @; pages behind a login cannot be read.",
        )
    return Url(
        href=url.href.partition("#")[0],
        scheme=scheme,
        host=url.hostname.strip("[]").rstrip("."),
        port=int(url.port or (443 if scheme == "https" else 80)),
        origin=url.origin,
        fragment=url.hash.removeprefix("#"),
    )


def join_url(base: str, target: str) -> str | None:
    """Where a link to `target` leads from `base`, with any scheme and its fragment. None if nowhere."""
    try:
        return str(URL(target, base).href)
    except _INVALID:
        return None


def rebase(url: str, origin: str, base: str) -> str:
    """`url` moved from `origin` to `base`. Where both name the same path (`/v1`), it is not doubled."""
    rest = url.removeprefix(origin)
    base = base.rstrip("/")
    base_path = "/" + base.partition("://")[2].partition("/")[2]
    for cut, character in enumerate(base_path):
        shared = base_path[cut:]
        if character == "/" and len(shared) > 1 and (rest + "/").replace("?", "/").startswith(shared + "/"):
            return base + rest.removeprefix(shared)
    return base + rest
