"""Deciding whether, and by which route, an address may be contacted."""

import socket
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from ipaddress import IPv4Address, ip_address

from forage.core import ForageError, remedies
from forage.core.urls import within
from forage.system.addresses import FAKE_IP_RANGE, Address, Network, is_local_name, is_public, literal, unwrap
from forage.system.proxies import Proxy, choose_proxy
from forage.system.threads import in_thread
from forage.system.urls import Url

Resolver = Callable[[str], Awaitable[Sequence[str]]]
_LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))


@dataclass(frozen=True)
class Policy:
    """A host must be within every one of `allow_lists`, so a later config layer can only narrow them."""

    allow_private: tuple[Network, ...] = ()
    allow_lists: tuple[tuple[str, ...], ...] = ()
    deny_domains: tuple[str, ...] = ()
    proxy: tuple[str, str] | None = field(default=None, repr=False)
    ca_file: str = ""
    for_public_page: bool = False
    env: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Route:
    """`addresses` were checked and must be the ones dialled; there are none when the proxy resolves names."""

    proxy: Proxy | None
    addresses: tuple[Address, ...]


async def system_resolver(host: str) -> list[str]:
    found = await in_thread(socket.getaddrinfo, host.encode(), None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


class Guard:
    def __init__(self, policy: Policy, resolver: Resolver) -> None:
        self.policy = policy
        self._resolver = resolver

    def check_domain(self, host: str, *, service: bool = False) -> None:
        """The allow list is about pages: the origin of a `service` that we use need not be on it."""
        if within(host, self.policy.deny_domains):
            raise ForageError(
                "refused",
                f"{host} is on the deny list.",
                "The user can remove it from `network.deny_domains`.",
            )
        if not service and not all(within(host, allowed) for allowed in self.policy.allow_lists):
            raise ForageError(
                "refused",
                f"{host} is not on the allow list.",
                "The user can add it to `network.allow_domains`.",
            )

    def check_offline(self, url: Url) -> None:
        """The checks that need no look-up."""
        self.check_domain(url.host)
        if written := self._written(url.host):
            self._permitted(url.host, written)

    def proxy_for(self, url: Url) -> Proxy | None:
        return choose_proxy(url, self.policy.proxy, self.policy.env)

    async def route(self, url: Url, *, service: bool = False, exempt: bool = False) -> Route:
        """`exempt` is for an origin that the user configured, which may be private."""
        self.check_domain(url.host, service=service or exempt)
        proxy = self.proxy_for(url)
        written = self._written(url.host)
        if proxy and proxy.resolves_names:
            if written and not exempt:
                self._permitted(url.host, written)
            elif not exempt and is_local_name(url.host):
                raise ForageError(
                    "refused",
                    f"{url.host} is a local name, and its address cannot be checked behind a proxy.",
                    "The user can list it in NO_PROXY, and its range in `network.allow_private`.",
                )
            return Route(proxy, ())
        addresses = written or await self._resolve(url.host)
        return Route(proxy, addresses if exempt else self._permitted(url.host, addresses))

    async def is_public(self, url: Url) -> bool:
        if written := self._written(url.host):
            return all(map(is_public, written))
        if is_local_name(url.host):
            return False
        proxy = self.proxy_for(url)
        if proxy and proxy.resolves_names:
            # A look-up here would tell the local network what the proxy is meant to hide.
            return True
        try:
            return all(map(is_public, await self._resolve(url.host)))
        except ForageError:
            return False

    def leads_inside(self, url: Url, route: Route) -> bool:
        """Judged by the addresses that were dialled, since a second look-up could give others."""
        addresses = route.addresses or self._written(url.host)
        return bool(addresses) and not any(is_public(a) or a in FAKE_IP_RANGE for a in addresses)

    def for_public_pages(self) -> "Guard":
        """Without the user's exemptions, except that behind a fake-IP VPN the whole web is in its range."""
        kept = (n for n in self.policy.allow_private if n[0] in FAKE_IP_RANGE and n[-1] in FAKE_IP_RANGE)
        return Guard(replace(self.policy, allow_private=tuple(kept), for_public_page=True), self._resolver)

    @staticmethod
    def _written(host: str) -> tuple[Address, ...]:
        """The addresses that `host` stands for without a look-up."""
        address = literal(host)
        return (address,) if address else _LOOPBACK if within(host, ["localhost"]) else ()

    async def _resolve(self, host: str) -> tuple[Address, ...]:
        try:
            found = {ip_address(text): None for text in await self._resolver(host)}
        except (OSError, ValueError):
            found = {}
        if not found:
            raise ForageError(
                "network", f"The name {host} could not be resolved.", "Check the spelling and the connection."
            )
        # IPv4 first: a network with a broken IPv6 route is far more common than the reverse.
        return tuple(sorted(found, key=lambda address: address.version))

    def _permitted(self, host: str, addresses: Sequence[Address]) -> tuple[Address, ...]:
        private = [address for address in addresses if not is_public(address)]
        opted_in = [a for a in private if any(unwrap(a) in network for network in self.policy.allow_private)]
        if private and not opted_in and self.policy.for_public_page:
            raise ForageError(
                "refused",
                f"{host} is not a public address, and a public page may not lead to it.",
                "If it is what you want to read, fetch its address directly.",
            )
        if private and not opted_in:
            raise _private_error(host, unwrap(private[0]))
        return tuple(address for address in addresses if address in opted_in or address not in private)


def _private_error(host: str, address: Address) -> ForageError:
    what = host if host == str(address) else f"{host} ({address})"
    if isinstance(address, IPv4Address) and address in FAKE_IP_RANGE:
        remedy = f'Fake-IP VPNs use this range. If you run one, add "{FAKE_IP_RANGE}"'
    else:
        remedy = f'To read it, the user can add "{address}/{address.max_prefixlen}"'
    where = "to `network.allow_private` in forage's config"
    if remedies.in_pi():
        where = f"with {remedies.command('set', 'network.allow_private')}"
    return ForageError(
        "refused",
        f"{what} is not a public address.",
        f"{remedy} {where}.",
    )
