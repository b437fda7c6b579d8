"""What all requests in a process share: connections, the per-host limit and the activity log."""

import asyncio
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from forage.system.activity import Activity
from forage.system.exchange import Incoming, Outgoing
from forage.system.guard import Route

if TYPE_CHECKING:
    from forage.system.wire import Wire

REQUESTS_PER_HOST = 10


class Transport:
    def __init__(self) -> None:
        self.activity = Activity()
        self._wire: Wire | None = None
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def send(self, request: Outgoing, route: Route, ca_file: str) -> Incoming:
        if self._wire is None:
            from forage.system.wire import Wire

            self._wire = Wire()
        wire = self._wire
        async with self._slots.setdefault(request.url.origin, asyncio.Semaphore(REQUESTS_PER_HOST)):
            return await wire.send(request, route, ca_file)

    async def close(self) -> None:
        wire, self._wire = self._wire, None
        if wire is not None:
            await wire.close()
