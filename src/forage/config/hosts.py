"""The `hosts` table: a private site's cookie and headers, whose keys the user names."""

import re

from forage.core import ForageError, Secret
from forage.core.patterns import regex

_KEY = regex(r"hosts\.(.+?)\.(?:(cookie)|headers\.([A-Za-z0-9_-]+))", re.I)
_HOST = regex(r"(?:https?://)?[^/?#*\s]+")
EXAMPLE = 'Write `[hosts."docs.example.com"]`, and under it `cookie` or `headers.NAME`.'


def path_of(key: str) -> list[str] | None:
    """The tables and the name in such a key. A host's name has dots of its own, so it cannot be split."""
    if not (found := _KEY.fullmatch(key)):
        return None
    host = found[1].strip("\"'").rstrip("/").lower()
    if not (_HOST.fullmatch(host) and origins(host)):
        return None
    return ["hosts", host, "cookie"] if found[2] else ["hosts", host, "headers", found[3].lower()]


def declaration(path: list[str]) -> tuple[str, Secret]:
    """Its section and setting. A secret's name is that of its header."""
    return ".".join(path[:-1]), Secret(path[-1], help=f"It is sent to {path[1]} alone.")


def origins(host: str) -> tuple[str, ...]:
    """A public name gets its credentials over https only, unless it is written with `http://`."""
    from forage.system.addresses import is_local_name, literal
    from forage.system.urls import parse_url

    try:
        url = parse_url(host if "://" in host else f"https://{host}")
    except ForageError:
        return ()
    if "://" not in host and (literal(url.host) or is_local_name(url.host)):
        return url.origin, parse_url(f"http://{host}").origin
    return (url.origin,)
