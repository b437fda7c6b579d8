"""Domain matching, shared by the domain policy and search filters."""

from collections.abc import Iterable


def within(host: str, domains: Iterable[str]) -> bool:
    """Whether `host` is one of `domains` or a subdomain of one."""
    host = host.rstrip(".")
    return any(host == domain or host.endswith("." + domain) for domain in domains)
