"""What pi may ask of the worker. Modules that a plain tool call does not need are imported on use."""

import asyncio
import inspect
import signal
from dataclasses import asdict
from typing import IO, TYPE_CHECKING

from forage import tools
from forage.config.salvage import Salvaged
from forage.core import ForageError
from forage.faces.pi_worker import activity
from forage.faces.pi_worker.host import caller_of
from forage.faces.pi_worker.protocol import Request, Server, malformed
from forage.faces.pi_worker.results import tool_result
from forage.runtime import Runtime
from forage.runtime.call import Call

if TYPE_CHECKING:
    from forage.faces.pi_worker.badge import LastSearch

_CHOOSING = ("backend", "provider", "engine", "site")


class Methods:
    """Each coroutine is a JSON-RPC method of the same name."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._last_search: LastSearch | None = None

    async def tool(self, request: Request) -> object:
        name, arguments = request.text("name"), request.params.get("arguments", {})
        if not isinstance(arguments, dict):
            raise malformed("`arguments` must be an object")
        call = self._call(request)
        # A backend or site that the model names for one call is not the one in use.
        named = any(arguments.get(word) not in (None, "", "auto") for word in _CHOOSING)
        usual = name == "web_search" and not named
        try:
            outcome = await tools.run(call, name, arguments)
        except ForageError as error:
            if usual and error.kind != "bad_request":
                self._note_search(call, kind=error.kind)
            raise
        if usual:
            answers = outcome.structured.get("results", [outcome.structured])
            self._note_search(call, next(part["backend"] for part in answers if "backend" in part))
        return tool_result(outcome, arguments)

    async def profile(self, request: Request) -> object:
        from forage.faces.pi_worker.profile import profile

        return profile(self._runtime, caller_of(request))

    async def badge(self, request: Request) -> object:
        from forage.faces.pi_worker.badge import badge

        call = self._salvaged(request)
        return await call.offload(badge, call, self._last_search)

    async def activity(self, request: Request) -> object:
        return activity.rows(self._runtime.activity)

    async def command(self, request: Request) -> object:
        from forage.faces.pi_worker.commands import answer
        from forage.faces.pi_worker.settings import Dialogue

        call = self._salvaged(request)
        with call.reporting():
            return await answer(Dialogue(self._runtime, call, request))

    async def settings(self, request: Request) -> object:
        from forage.faces.pi_worker.rows import rows

        return [asdict(row) for row in rows(self._salvaged(request))]

    async def set(self, request: Request) -> object:
        from forage.faces.pi_worker.settings import Dialogue, save

        dialogue = Dialogue(self._runtime, self._salvaged(request), request)
        notice = await save(dialogue, request.text("key"), request.text("value"))
        return {"rows": await self.settings(request), "notice": notice}

    async def complete(self, request: Request) -> object:
        from forage.faces.pi_worker.rows import completions

        return completions(request.text("prefix")) or None

    async def sources(self, request: Request) -> object:
        from forage.faces.pi_worker.sources import listing

        call = self._salvaged(request)
        return await call.offload(listing, call.store, call.caller.session)

    async def source(self, request: Request) -> object:
        from forage.faces.pi_worker.sources import view

        call = self._salvaged(request)
        return await call.offload(view, call.store, request.text("id"))

    async def remove(self, request: Request) -> object:
        call = self._call(request)
        await call.offload(call.store.remove, request.text("id"))
        return await self.sources(request)

    async def login(self, request: Request) -> object:
        from forage.faces.pi_worker.login import Provider, log_in

        provider, call = Provider.named(request.text("provider")), self._call(request)
        with call.reporting():
            return await log_in(provider, call.context(provider.section), request)

    async def refresh(self, request: Request) -> object:
        from forage.faces.pi_worker.login import Provider, refresh

        provider, call = Provider.named(request.text("provider")), self._call(request)
        with call.reporting():
            return await refresh(provider, call.context(provider.section), request.text("token"))

    def _call(self, request: Request) -> Call:
        return self._runtime.call(caller_of(request))

    def _salvaged(self, request: Request) -> Call:
        """For the screens, which send nothing and must work while the config has a mistake."""
        return self._runtime.call(caller_of(request), Salvaged)

    def _note_search(self, call: Call, backend: str = "", kind: str = "") -> None:
        from forage.faces.pi_worker.badge import LastSearch, setup

        self._last_search = LastSearch(setup(call), backend, kind)


METHODS = tuple(name for name, value in vars(Methods).items() if inspect.iscoroutinefunction(value))


def serve(incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    asyncio.run(_serve(incoming, outgoing))


async def _serve(incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    runtime = Runtime()
    methods = Methods(runtime)
    server = Server({name: getattr(methods, name) for name in METHODS}, outgoing)
    loop = asyncio.get_running_loop()
    # Stopping in order lets open calls end their child processes and remove their scratch folders.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(server.stop))
    try:
        await server.run(incoming)
    finally:
        await runtime.aclose()
