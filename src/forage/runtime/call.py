"""One call from a face: who is asking, under which config, and until when."""

import asyncio
import copy
import math
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, TypeVarTuple

from forage.config import sections
from forage.config.files import expanded
from forage.config.layers import Config
from forage.config.schema import dotted
from forage.core import Context, ForageError, Host, Setting, one_line
from forage.core.errors import Conclusive
from forage.core.redaction import Redactor
from forage.replies.calls import Calls, Style
from forage.store import Store
from forage.system.guard import Guard, Policy, Resolver
from forage.system.pool import Pool
from forage.system.threads import in_thread
from forage.system.transport import Transport

if TYPE_CHECKING:
    from forage.system.browser import Browser

A = TypeVarTuple("A")
P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Caller:
    """`names` holds tools that the host registered under another name than the config's."""

    cwd: Path = field(default_factory=Path.cwd)
    trusted: bool = False
    session: str = ""
    host: Host = field(default_factory=Host)
    style: Style = "tool"
    local_files: bool = True
    progress: Callable[[str], None] = lambda text: None
    names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Shared:
    transport: Transport
    resolver: Resolver
    threads: asyncio.Semaphore
    memory: Mapping[str, dict[str, Any]]
    context: Callable[["Call", str], Context]
    pool: Pool = field(default_factory=Pool)

    @cached_property
    def browser(self) -> "Browser":
        from forage.system.browser import Browser

        return Browser()

    async def close(self) -> None:
        if "browser" in vars(self):
            self.browser.close()
        self.pool.close()
        await self.transport.close()


class Call:
    def __init__(self, shared: Shared, caller: Caller, config: Config) -> None:
        self.shared = shared
        self.caller = caller
        self.config = config
        self.redactor = Redactor()
        self.secrets: dict[str, asyncio.Future[str]] = {}
        """By key, so that a batch runs a secret's command once."""
        self.askers: frozenset[str] = frozenset()
        """The origins of the pages on whose word this call now fetches."""
        self._ends = math.inf

    @cached_property
    def store(self) -> Store:
        if folder := self.config.get("store", sections.STORE_DIR):
            return Store(self.caller.cwd / expanded(folder))
        from platformdirs import user_data_path

        return Store(user_data_path("forage", appauthor=False))

    @cached_property
    def calls(self) -> Calls:
        names = {tool: self.config.get("tools.names", name) for tool, name in sections.TOOL_NAMES.items()}
        return Calls(self.caller.style, {**names, **self.caller.names})

    @cached_property
    def guard(self) -> Guard:
        config = self.config
        ca_file = config.get("network", sections.CA_FILE) or config.env.get("SSL_CERT_FILE", "")
        policy = Policy(
            allow_private=tuple(map(ip_network, config.get("network", sections.ALLOW_PRIVATE))),
            allow_lists=tuple(
                names for names, _ in config.layers("network", sections.ALLOW_DOMAINS) if names
            ),
            deny_domains=config.get("network", sections.DENY_DOMAINS),
            proxy=next(config.layers("network", sections.PROXY), None),
            ca_file=ca_file and str(expanded(ca_file)),
            env=config.env,
        )
        return Guard(policy, self.shared.resolver)

    def context(self, section: str) -> Context:
        return self.shared.context(self, section)

    def on_behalf_of(self, origin: str, *, is_private: bool) -> "Call":
        limited = copy.copy(self)
        limited.askers |= {origin}
        if not is_private:
            limited.guard = self.guard.for_public_pages()
        return limited

    def is_on(self, section: str) -> bool:
        """Whether "search" or "fetch" is switched on."""
        return self.config.get("", sections.MASTER_SWITCH) and self.config.get(section, sections.ENABLED)

    def require(self, section: str) -> None:
        for where, switch in (("", sections.MASTER_SWITCH), (section, sections.ENABLED)):
            if not self.config.get(where, switch):
                raise ForageError(
                    "config",
                    f"Web {section or 'access'} is switched off by {self.config.origin(where, switch)}.",
                    f"The user can set `{dotted(where, switch.name)}` to true there.",
                )

    def time_limit(self, section: str, *, slow: bool) -> Setting[float]:
        """What bounds a "search" or "fetch". Somebody who sets only `timeout` expects none to take longer."""
        usual, longer = sections.TIME_LIMITS[section]
        only_usual_set = self.config.origin(section, usual) and not self.config.origin(section, longer)
        return longer if slow and not only_usual_set else usual

    def remaining(self) -> float:
        return max(0.0, self._ends - time.monotonic())

    @asynccontextmanager
    async def deadline(self, seconds: float, what: str, hint: str = "") -> AsyncIterator["Call"]:
        """The same call, whose contexts know that it ends in `seconds`. `what` opens the error's sentence."""
        timed = copy.copy(self)
        timed._ends = min(self._ends, time.monotonic() + seconds)
        try:
            async with asyncio.timeout(seconds):
                yield timed
        except TimeoutError:
            raise ForageError(
                "timeout",
                f"{what} did not finish in {seconds:.3g} s.",
                hint or "Try again, or use another source.",
            ) from None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Whatever goes wrong inside leaves as a ForageError that holds no secret."""
        try:
            yield
        except ForageError as error:
            masked = self.redactor.error(error)
            raise (Conclusive(*masked.args) if isinstance(error, Conclusive) else masked) from None
        except Exception as error:
            if self.config.env.get("FORAGE_DEBUG"):
                raise
            raise ForageError(
                "unsupported",
                f"forage failed on this input: {one_line(self.redact(repr(error)), 160)}",
                "This is a bug in forage; FORAGE_DEBUG=1 shows where. Try another source or `mode`.",
            ) from None

    async def offload(self, work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        async with self.shared.threads:
            return await in_thread(work, *args, **kwargs)

    async def compute(
        self, work: Callable[[*A], R], *args: *A, light: bool = False, large: bool = False
    ) -> R:
        return await self.shared.pool.run(work, *args, light=light, large=large)

    def redact(self, text: str) -> str:
        return self.redactor.text(text)

    def progress(self, text: str) -> None:
        self.caller.progress(one_line(self.redact(text), 200))
