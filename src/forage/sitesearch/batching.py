"""Sending pages to the pool several at a time, since a round trip costs a tenth of what a small page does."""

import asyncio

from forage.runtime.call import Call
from forage.sitesearch.digesting import Digest, Job, digest_bodies, digest_body
from forage.system.pool import WORKERS

# About a fifth of a second of work.
_MOST_PAGES = 24
_MOST_BYTES = 384 << 10


class _Batch:
    def __init__(self) -> None:
        self.pages: list[tuple[Job, bytes, str | None]] = []
        self.size = 0
        self.is_sent = False


class Batches:
    """No page waits for company: a batch is what arrives while every core is busy.

    Cancelling one page cancels its whole batch.
    """

    def __init__(self, call: Call) -> None:
        self._call = call
        self._cores = asyncio.Semaphore(WORKERS)
        self._last: tuple[_Batch, asyncio.Task[list[Digest]]] | None = None
        self.pages = self.bytes = 0
        """Handed in, and not yet digested."""

    async def digest(self, job: Job, body: bytes, content_type: str | None) -> Digest:
        batch, digests = self._with_room_for(len(body))
        place = len(batch.pages)
        batch.pages.append((job, body, content_type))
        batch.size += len(body)
        self.pages, self.bytes = self.pages + 1, self.bytes + len(body)
        try:
            return (await digests)[place]
        except Exception:
            if len(batch.pages) == 1:
                raise
            # A page that stops the parser must not take the others with it.
            return await self._call.compute(digest_body, job, body, content_type)
        finally:
            self.pages, self.bytes = self.pages - 1, self.bytes - len(body)

    def _with_room_for(self, size: int) -> tuple[_Batch, asyncio.Task[list[Digest]]]:
        if self._last:
            batch, digests = self._last
            has_room = len(batch.pages) < _MOST_PAGES and batch.size + size <= _MOST_BYTES
            if has_room and not (batch.is_sent or digests.cancelling()):
                return self._last
        batch = _Batch()
        self._last = batch, asyncio.create_task(self._send(batch))
        return self._last

    async def _send(self, batch: _Batch) -> list[Digest]:
        async with self._cores:
            batch.is_sent = True
            return await self._call.compute(digest_bodies, batch.pages)
