"""The `Context` that a backend or reader gets."""

import asyncio
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, AsyncExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, TypeVarTuple, Unpack

from forage import backends, readers
from forage.config import secrets, sections
from forage.config.files import expanded
from forage.core import (
    Auth,
    Completed,
    Endpoint,
    ForageError,
    Host,
    Model,
    Program,
    Reply,
    Secret,
    Setting,
    remedies,
)
from forage.core.context import RunOptions
from forage.core.host import Login
from forage.core.programs import CHROMIUM
from forage.core.redaction import Redactor
from forage.core.rendering import Rendered
from forage.core.settings import Value
from forage.runtime.call import Call
from forage.system import processes
from forage.system.http import GuardedHttp
from forage.system.proxies import child_environment
from forage.system.urls import parse_url

A = TypeVarTuple("A")
P = ParamSpec("P")
R = TypeVar("R")
V = TypeVar("V", bound=Value)
# Kept from the deadline, to convert what the browser drew or to say why it failed.
_SECONDS_AFTER_RENDERING = 1.0
_CA_VARIABLES = (
    "SSL_CERT_FILE",
    "GIT_SSL_CAINFO",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
)


class SectionContext:
    def __init__(self, call: Call, name: str) -> None:
        self._call = call
        self._name = name
        self._rejected_key_hint = "Log in again, or check the key."

    @cached_property
    def http(self) -> GuardedHttp:
        call = self._call
        group, _, id = self._name.partition(".")
        label = backends.load(id).label if group == "backends" else readers.load(id).label if id else ""
        endpoints: dict[str, str] = {}
        for setting in call.config.schema.settings(self._name):
            if isinstance(setting, Endpoint):
                # A service with no origin of its own is still exempt at the one that the user gave.
                for origin in setting.origins or (setting.name,):
                    endpoints[origin] = self.setting(setting) or endpoints.get(origin, "")
        return GuardedHttp(
            call.shared.transport,
            call.guard,
            call.redactor,
            label=label,
            is_api=group == "backends",
            endpoints=endpoints,
            credential_hint=lambda: self._rejected_key_hint,
        )

    @property
    def host(self) -> Host:
        return _ConcealingHost(self._call.caller.host, self._call.redactor)

    @property
    def memory(self) -> dict[str, Any]:
        return self._call.shared.memory[self._name]

    @property
    def clones(self) -> Path:
        return self._call.store.clones

    @property
    def ca_file(self) -> str:
        return self._call.guard.policy.ca_file

    def section(self, name: str) -> "SectionContext":
        return SectionContext(self._call, name)

    def on_behalf_of(self, page: Reply) -> "SectionContext":
        call = self._call.on_behalf_of(parse_url(page.url).origin, is_private=page.is_private)
        return SectionContext(call, self._name)

    def setting(self, setting: Setting[V]) -> V:
        return self._call.config.get(self._name, setting)

    def origin(self, setting: Setting[Value]) -> str | None:
        value = self.setting(setting)
        if isinstance(setting, Secret | Endpoint) and not value:
            return None
        if isinstance(setting, Secret) and (variable := secrets.variable_in(str(value))):
            return variable if self._call.config.env.get(variable, "").strip() else None
        return self._call.config.origin(self._name, setting)

    async def secret(self, secret: Secret) -> str:
        key, origin, written = f"{self._name}.{secret.name}", self.origin(secret), self.setting(secret)
        remedy = remedies.command("set", key) + (f" or the variable {secret.env[0]}" if secret.env else "")
        if origin is None:
            unset = f": {written} is empty" if written else ""
            raise ForageError("auth", f"`{key}` is not set{unset}.", f"Set it with {remedy}. {secret.help}")
        self._rejected_key_hint = f"The key came from {origin}. Replace it with {remedy}."
        if origin not in secret.env:
            written = await self._resolved(key, written)
        self.conceal(written)
        return written

    async def _resolved(self, key: str, written: str) -> str:
        known = self._call.secrets
        while key in known and not known[key].done():
            await asyncio.wait([known[key]])
        if key not in known or known[key].cancelled():
            known[key] = asyncio.ensure_future(secrets.resolve(written, key, self._call.config.env))
        return await known[key]

    async def credentials(self, url: str) -> dict[str, str]:
        headers: dict[str, str] = {}
        origin = parse_url(url).origin
        if self._call.askers - {origin}:
            return headers
        for section, secret in self._call.config.credentials(origin):
            value = headers[secret.name] = await self.section(section).secret(secret)
            # A page may repeat a token without its scheme, or one cookie of several.
            for part in value.split(";"):
                token = part.split("=", 1)[-1].strip().rpartition(" ")[2]
                # A cookie such as `theme=high-contrast` is a word, and masking that would damage pages.
                if len(token) >= 12 and any(map(str.isdigit, token)):
                    self.conceal(token)
        return headers

    def conceal(self, value: str) -> None:
        self._call.redactor.conceal(value)

    def endpoint(self, url: str) -> str:
        return self.http.endpoint(url)

    async def route(self, url: str) -> str:
        proxy = (await self.http.route(parse_url(url), pin=False)).proxy
        return proxy.url if proxy else ""

    async def is_public(self, url: str) -> bool:
        parsed = parse_url(url)
        if any(self._call.config.credentials(o) for o in (parsed.origin, f"https://{parsed.host}")):
            return False
        return await self._call.guard.is_public(parsed)

    def which(self, program: Program) -> str | None:
        named = self._call.config.get("programs", sections.PROGRAM_PATHS[program.name])
        if named:
            found = shutil.which(str(expanded(named)))
        else:
            commands = (os.path.expandvars(expanded(name)) for name in program.commands or (program.name,))
            on_path = filter(None, map(shutil.which, commands))
            # Windows looks in the working folder first, where a cloned project may have put a git.exe.
            found = next((path for path in on_path if Path(path).parent != Path()), None)
        return None if found is None else os.fspath(Path(found).absolute())

    async def run(self, program: Program, args: Sequence[str], **options: Unpack[RunOptions]) -> Completed:
        path = self.which(program)
        if path is None:
            raise program.missing()
        env: dict[str, str | None] = {}
        faults: list[ForageError] = []
        async with AsyncExitStack() as stack:
            if "reaches" in options:
                proxy = await self.route(options["reaches"])
                if options.get("guarded"):
                    from forage.system.gate import Gate

                    gate = Gate(self.http)
                    await stack.enter_async_context(gate.open())
                    proxy, faults = gate.url, gate.faults
                env |= child_environment(proxy)
                if self._call.config.get("network", sections.CA_FILE):
                    env |= dict.fromkeys(_CA_VARIABLES, self.ca_file)
            activity = self._call.shared.transport.activity
            entry = stack.enter_context(activity.track(program.name, "run", options.get("reaches", "")))
            done = await processes.run(
                program.name,
                [path, *args],
                stdin=options.get("stdin"),
                env={**env, **options.get("env", {})},
                cwd=options.get("cwd"),
                timeout=options.get("timeout"),
                max_bytes=options.get("max_bytes", processes.OUTPUT_LIMIT),
            )
            entry.outcome = f"exit {done.code}"
        return Completed(done.code, done.stdout, self._call.redact(done.stderr), tuple(faults))

    async def render(self, page: Reply | str, *, seconds: float | None = None) -> Rendered:
        from forage.system.browser import Access

        program = self.which(CHROMIUM)
        if program is None:
            raise CHROMIUM.missing()
        first = page if isinstance(page, Reply) else None
        url = parse_url(self.endpoint(page) if isinstance(page, str) else f"{page.url}#{page.fragment}")
        public = replace(self.http, guard=self._call.guard.for_public_pages())
        access = Access(self.http, public, first, await self.credentials(url.href))
        left = min(self.remaining(), self._call.config.get("fetch", sections.FETCH_TIMEOUT))
        seconds = seconds or left - min(_SECONDS_AFTER_RENDERING, left / 10)
        with self._call.shared.transport.activity.track("Browser", "render", url.href) as entry:
            rendered = await self._call.shared.browser.render(program, url, access, seconds)
            entry.outcome = str(rendered.page.status)
        return rendered

    def scratch(self) -> AbstractContextManager[Path]:
        return processes.scratch()

    async def offload(self, work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._call.offload(work, *args, **kwargs)

    async def compute(
        self, work: Callable[[*A], R], *args: *A, light: bool = False, large: bool = False
    ) -> R:
        return await self._call.compute(work, *args, light=light, large=large)

    def remaining(self) -> float:
        return self._call.remaining()

    def progress(self, text: str) -> None:
        self._call.progress(text)


class _ConcealingHost(Host):
    def __init__(self, host: Host, redactor: Redactor) -> None:
        self._host = host
        self._redactor = redactor

    @property
    def model(self) -> Model | None:
        return self._host.model

    @property
    def logins(self) -> Mapping[str, Login]:
        return self._host.logins

    async def auth(self, provider: str) -> Auth | None:
        auth = await self._host.auth(provider)
        if auth:
            self._redactor.conceal(auth.api_key)
            for name, value in auth.headers.items():
                if any(word in name.lower() for word in ("auth", "key", "token", "secret", "cookie")):
                    self._redactor.conceal(value.rpartition(" ")[2])
        return auth

    async def models(self, provider: str) -> tuple[Model, ...]:
        return await self._host.models(provider)

    async def install(self, extra: str) -> None:
        await self._host.install(extra)
