"""What pi may ask of the worker. Modules that a plain tool call does not need are imported on use."""

import asyncio
import inspect
import signal
from typing import IO

from forage import tools
from forage.faces.pi_worker import activity, profile
from forage.faces.pi_worker.host import caller_of
from forage.faces.pi_worker.protocol import Request, Server, malformed
from forage.faces.pi_worker.results import tool_result
from forage.runtime import Runtime
from forage.runtime.call import Call


class Methods:
    """Each coroutine is a JSON-RPC method of the same name."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def tool(self, request: Request) -> object:
        name, arguments = request.text("name"), request.params.get("arguments", {})
        if not isinstance(arguments, dict):
            raise malformed("`arguments` must be an object")
        call = self._call(request)
        return tool_result(call, name, await tools.run(call, name, arguments), arguments)

    async def profile(self, request: Request) -> object:
        return profile.profile(self._runtime, caller_of(request))

    async def badge(self, request: Request) -> object:
        call = self._call(request)
        return await call.offload(profile.live_badge, call)

    async def activity(self, request: Request) -> object:
        return activity.rows(self._runtime.activity)

    async def command(self, request: Request) -> object:
        from forage.faces.pi_worker.commands import answer

        call = self._call(request)
        with call.reporting():
            return await answer(self._runtime, call, request)

    async def settings(self, request: Request) -> object:
        from forage.faces.pi_worker.settings import rows

        return rows(self._call(request))

    async def set(self, request: Request) -> object:
        from forage.faces.pi_worker.settings import after_saving, save

        key = await save(self._call(request), request.text("key"), request.text("value"))
        return after_saving(self._call(request), key)

    async def sources(self, request: Request) -> object:
        from forage.faces.pi_worker.sources import listing

        call = self._call(request)
        return await call.offload(listing, call.store, call.caller.session)

    async def source(self, request: Request) -> object:
        from forage.faces.pi_worker.sources import view

        call = self._call(request)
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
