"""Choosing the proxy for an address."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_network
from urllib.parse import unquote, urlsplit

from forage.core import ForageError
from forage.core.urls import within
from forage.system.addresses import literal
from forage.system.urls import Url

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


@dataclass(frozen=True)
class Proxy:
    """`shown` has no credentials; `source` names the setting or variable."""

    url: str = field(repr=False)
    shown: str
    source: str
    resolves_names: bool
    secrets: tuple[str, ...] = field(repr=False)


def parse_proxy(text: str, source: str) -> Proxy:
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        default_port = _DEFAULT_PORTS[parts.scheme]
        port = parts.port or default_port
        has_more = parts.path.strip("/") or parts.query or parts.fragment
        if not parts.hostname or has_more or " " in text or not text.isprintable():
            raise ValueError
    except (ValueError, KeyError):
        raise ForageError(
            "config",
            f"The proxy in {source} is not a valid http, https, socks5 or socks5h address.",
            "Write it like socks5h://user:password@127.0.0.1:1080, with special characters percent-encoded.",
        ) from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    login = parts.netloc.rpartition("@")[0]
    secret = parts.password or parts.username or ""
    basic = base64.b64encode(unquote(login).encode()).decode()
    return Proxy(
        url=f"{parts.scheme}://{login.replace('@', '%40') + '@' if login else ''}{host}:{port}",
        shown=f"{parts.scheme}://{host}:{port}",
        source=source,
        resolves_names=parts.scheme != "socks5",
        secrets=(secret, unquote(secret), basic) if secret else (),
    )


def choose_proxy(url: Url, chosen: tuple[str, str] | None, env: Mapping[str, str]) -> Proxy | None:
    """`chosen` is our own setting and its source; an empty one means direct."""
    if chosen is None:
        names = (f"{url.scheme}_proxy", f"{url.scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY")
        chosen = next(((env[name], name) for name in names if env.get(name, "").strip()), ("", ""))
    if not chosen[0].strip():
        return None
    proxy = parse_proxy(*chosen)
    return None if bypassed(url, env.get("no_proxy") or env.get("NO_PROXY", "")) else proxy


def bypassed(url: Url, no_proxy: str) -> bool:
    """Entries are `*`, a domain with its subdomains, an address or a range; a port is optional."""
    address = literal(url.host)
    for entry in re.split(r"[,\s]+", no_proxy.lower()):
        if entry == "*":
            return True
        if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]+)", entry):
            if int(with_port[2]) != url.port:
                continue
            entry = with_port[1]
        entry = entry.strip("[]").lstrip("*").strip(".")
        if address is None:
            if entry and within(url.host, [entry]):
                return True
        elif literal(entry.partition("/")[0]):
            try:
                if address in ip_network(entry, strict=False):
                    return True
            except ValueError:
                continue
    return False


def child_environment(proxy_url: str) -> dict[str, str | None]:
    """Changes that send a program by the route we chose, whatever it would have inherited."""
    changes: dict[str, str | None] = dict.fromkeys(PROXY_VARIABLES, proxy_url or None)
    return changes | dict.fromkeys(("no_proxy", "NO_PROXY"), None if proxy_url else "*")
