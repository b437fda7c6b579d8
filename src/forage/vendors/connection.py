"""Which credential a model vendor is called with, and the one address that it may go to."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from forage.core import Availability, Context, Endpoint, ForageError, Http, Model, Secret, remedies


@dataclass(frozen=True)
class Connection:
    """A credential with its own API root. `active` is the host's active model, if this root serves it."""

    label: str
    http: Http
    root: str
    source: str
    remedy: str
    key: str = field(repr=False)
    extra_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    active: str = ""

    def headers(self, ours: Mapping[str, str] | None = None, *, key_header: str = "") -> dict[str, str]:
        """`ours`, the key (a bearer token unless `key_header` names its place) and the host's own headers."""
        credential = {key_header: self.key} if key_header else {"authorization": f"Bearer {self.key}"}
        merged = {**(ours or {}), **(credential if self.key else {}), **self.extra_headers}
        return {name.lower(): value for name, value in merged.items()}


@dataclass(frozen=True)
class Vendor:
    """A vendor's API at `root`, reached with our own `key` or the host's login for `provider`."""

    label: str
    backend: str
    provider: str
    root: str
    endpoint: Endpoint
    key: Secret | None = None
    # False where the vendor does not let other programs use its subscription token.
    takes_oauth: bool = True
    # The variable by which the vendor's SDK sends the environment's key to a gateway.
    gateway_variable: str = ""

    def is_active(self, ctx: Context) -> bool:
        return ctx.host.model is not None and ctx.host.model.provider == self.provider

    def subscribed(self, ctx: Context) -> bool:
        return self.takes_oauth and ctx.host.logins.get(self.provider) == "oauth"

    def availability(self, ctx: Context) -> Availability | None:
        if self._uses_host(ctx):
            return Availability("subscription" if self.subscribed(ctx) else "vendor", self._login)
        origin = self.key and ctx.origin(self.key)
        return Availability("vendor", origin) if origin else None

    async def connect(self, ctx: Context, *, vendor_key: bool = True) -> Connection:
        if not vendor_key and not self.subscribed(ctx):
            raise ForageError(
                "config",
                f"{self.label}'s API key is spent only when its model is active or it is asked for.",
                hint=f"Name the backend `{self.backend}`, or list it in `search.order`.",
            )
        if self._uses_host(ctx):
            return await self._connect_as_host(ctx)
        return await self.connect_with_key(ctx)

    async def connect_with_key(self, ctx: Context) -> Connection:
        if self.key is None:
            raise self._signed_out()
        key = await ctx.secret(self.key)
        origin = ctx.origin(self.key) or "the configuration"
        command = remedies.command("set", f"backends.{self.backend}.{self.key.name}")
        remedy = f"Replace {origin}." if origin in self.key.env else f"Replace it: {command}."
        http, root = ctx.http, self.root
        gateway = (
            os.environ.get(self.gateway_variable, "").strip().rstrip("/") if self.gateway_variable else ""
        )
        if gateway and origin in self.key.env and not ctx.setting(self.endpoint):
            if not gateway.startswith(("http://", "https://")):
                raise ForageError(
                    "config", f"{self.gateway_variable} is not a URL.", "Begin it with http:// or https://."
                )
            http, root = http.trusting(gateway), gateway
        model = ctx.host.model if self.is_active(ctx) else None
        # A gateway's model names mean nothing to the vendor.
        active = model.id if model and model.base_url.rstrip("/") in ("", self.root) else ""
        return Connection(self.label, http, root, origin, remedy, key, active=active)

    @property
    def _login(self) -> str:
        return f"pi's {self.provider} login"

    @property
    def _sign_in(self) -> str:
        return f"In pi, run `/login {self.provider}`."

    def _signed_out(self) -> ForageError:
        return ForageError("auth", f"There is no login for {self.label}.", hint=self._sign_in)

    def _uses_host(self, ctx: Context) -> bool:
        if self.subscribed(ctx):
            return True
        if ctx.host.logins.get(self.provider) != "key":
            return False
        # The host reads the same variables, and only it knows whether that key belongs to a gateway.
        return self.key is None or ctx.origin(self.key) in (None, *self.key.env)

    async def _connect_as_host(self, ctx: Context) -> Connection:
        auth = await ctx.host.auth(self.provider)
        if auth is None or not (auth.api_key or auth.headers):
            raise self._signed_out()
        active = ctx.host.model if self.is_active(ctx) else None
        http, root = ctx.http, self.root
        if not ctx.setting(self.endpoint):
            theirs = (auth.base_url or await self._host_root(ctx, active)).rstrip("/")
            if theirs and theirs != self.root:
                http, root = http.trusting(theirs), theirs
        model = active.id if active else ""
        return Connection(
            self.label, http, root, self._login, self._sign_in, auth.api_key, auth.headers, model
        )

    async def _host_root(self, ctx: Context, active: Model | None) -> str:
        if active and active.base_url:
            return active.base_url
        roots = [model.base_url for model in await ctx.host.models(self.provider) if model.base_url]
        # A gateway's models are listed beside the built-in ones, and the provider's key is then its key.
        return next((root for root in roots if root.rstrip("/") != self.root), "")
