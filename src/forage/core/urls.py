"""Domain matching, shared by the domain policy and search filters."""

from collections.abc import Iterable


def within(host: str, domains: Iterable[str]) -> bool:
    """Whether `host` is one of `domains` or a subdomain of one."""
    host = host.rstrip(".")
    return any(host == domain or host.endswith("." + domain) for domain in domains)


def page_key(url: str) -> str:
    """The same for the addresses of one page: `a/`, `a/index.html`; and `b`, `b.html`, `b.md`."""
    if "?" in url or url.startswith("file:"):
        return url
    stem = url.removesuffix(".md").removesuffix(".html")
    return url if stem.count("/") < 3 else stem.removesuffix("index") if stem.endswith("/index") else stem
