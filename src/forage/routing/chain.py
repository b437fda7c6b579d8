"""Choosing backends. Nothing here touches the network or resolves a secret."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from forage.config import sections
from forage.config.layers import Config
from forage.config.schema import spelled, suggestion
from forage.config.secrets import variable_in
from forage.config.values import shown
from forage.core import Availability, Backend, Context, Endpoint, ForageError, Secret, one_line, remedies
from forage.core.search import Access, Failure

AUTO = "auto"
_ACCESS_ORDER: tuple[Access, ...] = get_args(Access)
_REASONS: dict[Access, str] = {
    "subscription": "your subscription",
    "self-hosted": "your own instance",
    "key": "your API key",
    "free": "needs no key",
    "scraped": "a public results page",
    "vendor": "your API key",
}


@dataclass(frozen=True)
class Candidate:
    """A usable backend. `account` stands for it with its address, credential and proxy, which share limits.

    `unasked` marks the active model's own search when only that put it in the chain.
    """

    id: str
    backend: Backend
    availability: Availability
    account: str
    reason: str = ""
    unasked: bool = False
    vendor_key: bool = True

    @property
    def free(self) -> bool:
        return self.availability.access in ("free", "scraped")

    @property
    def slow(self) -> bool:
        return self.backend.slow or self.availability.slow


class Chooser:
    def __init__(
        self, catalog: Mapping[str, Backend], config: Config, context: Callable[[str], Context]
    ) -> None:
        self._catalog = catalog
        self._config = config
        self._context = context

    def names(self, typed: str) -> tuple[str, ...]:
        """The backends that `typed` or else the config names; none means `auto`."""
        words = [word.strip() for word in typed.split(",") if word.strip()]
        words = words or self._config.get("search", sections.SEARCH_BACKEND).split(",")
        names = tuple(dict.fromkeys(self._name(word) for word in words))
        if AUTO in names and len(names) > 1:
            raise ForageError(
                "bad_request", "`auto` cannot be listed with other backends.", "Use it alone, or name each."
            )
        return () if names == (AUTO,) else names

    def auto(self) -> list[Candidate]:
        if order := self._config.get("search", sections.SEARCH_ORDER):
            listed = (self.candidate(id, reason="listed in search.order") for id in dict.fromkeys(order))
            return [candidate for candidate in listed if candidate]
        chain = []
        for id, backend in self._catalog.items():
            ctx = self._context(f"backends.{id}")
            if ctx.host.model and ctx.host.model.provider in _providers(backend, ctx):
                found = self.candidate(id, reason="the active model's own search", unasked=True)
            else:
                found = self.candidate(id, vendor_key=False)
            if found and not backend.named_only and (found.unasked or found.availability.access != "vendor"):
                chain.append(found)
        return sorted(
            chain,
            key=lambda c: (not c.unasked, _ACCESS_ORDER.index(c.availability.access), c.backend.rank, c.id),
        )

    def candidate(
        self, id: str, *, reason: str = "", unasked: bool = False, vendor_key: bool = True
    ) -> Candidate | None:
        backend, ctx = self._catalog[id], self._context(f"backends.{id}")
        found = availability(backend, ctx)
        if found is None:
            return None
        account = self._account(id, found, ctx)
        return Candidate(id, backend, found, account, reason or _REASONS[found.access], unasked, vendor_key)

    def lacking_variables(self) -> Iterator[Failure]:
        """The backends that `auto` leaves out because their key names a variable that is not set."""
        for id in self._config.get("search", sections.SEARCH_ORDER) or self._catalog:
            secret = _secret(self._catalog[id])
            variable = secret and variable_in(self._config.get(f"backends.{id}", secret))
            if variable and not self.candidate(id):
                message = f"Its key is ${variable}, which is not set."
                yield Failure(id, "auth", message, "Set that variable.")

    def usable(self) -> list[str]:
        return [id for id in self._catalog if self.candidate(id)]

    def unusable(self, id: str) -> ForageError:
        """Why `candidate` gave None, and the remedy."""
        backend = self._catalog[id]
        needed = backend.endpoint if backend.access == "self-hosted" else _secret(backend)
        remedy = backend.setup
        if needed and remedies.in_pi() and backend.access != "subscription":
            # A variable would reach forage only after a restart of pi.
            command = remedies.command("set", f"backends.{id}.{needed.name}")
            remedy = f"Set it with {command}. " + (
                f"Or: {remedy}" if remedy else f"{needed.help.rstrip('.')}."
            )
        elif needed and not remedy:
            variable = f"{needed.env[0]} or " if needed.env else ""
            remedy = f"Set {variable}`backends.{id}.{needed.name}`. {needed.help.rstrip('.')}."
        if isinstance(needed, Secret):
            return ForageError("auth", f"{backend.label} has no key or login.", remedy)
        missing = backend.access != "self-hosted" and backend.programs
        return ForageError("missing_tool" if missing else "config", f"{backend.label} is not set up.", remedy)

    def _name(self, word: str) -> str:
        choices = (AUTO, *self._catalog)
        if name := spelled(word, choices):
            return name
        raise ForageError(
            "bad_request", f"There is no backend called {one_line(word, 40)!r}.", suggestion(word, choices)
        )

    def _account(self, id: str, found: Availability, ctx: Context) -> str:
        backend = self._catalog[id]
        own = (s for s in (backend.endpoint, *backend.settings) if isinstance(s, Endpoint | Secret))
        proxy = shown(sections.PROXY, self._config.get("network", sections.PROXY))
        facts = [found.access, found.source, proxy, *(shown(s, ctx.setting(s)) for s in own)]
        return f"{id}:{hashlib.sha256(repr(facts).encode(errors='replace')).hexdigest()[:12]}"


def availability(backend: Backend, ctx: Context) -> Availability | None:
    """How `backend` would run now, or None when it is not set up."""
    if backend.availability:
        return backend.availability(ctx)
    needed = backend.endpoint if backend.access == "self-hosted" else _secret(backend)
    if needed and (source := ctx.origin(needed)):
        return Availability("key" if backend.access == "free" else backend.access, source)
    return Availability(backend.access) if backend.access in ("free", "scraped") else None


def _secret(backend: Backend) -> Secret | None:
    return next((setting for setting in backend.settings if isinstance(setting, Secret)), None)


def _providers(backend: Backend, ctx: Context) -> tuple[str, ...]:
    """A backend whose provider can be renamed in the host declares a setting called `provider`."""
    renamed = tuple(str(ctx.setting(setting)) for setting in backend.settings if setting.name == "provider")
    return renamed or backend.providers
