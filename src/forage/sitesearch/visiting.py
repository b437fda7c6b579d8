"""From a reply to its digest, by way of its source or a browser when it is empty without its scripts."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from forage.core import ForageError, Reading, Reply, Target
from forage.core.errors import ScriptShell
from forage.core.redaction import SHORTEST_IN_CONTENT
from forage.extraction.html.shells import Framed, SearchForm
from forage.readers._shells.apologies import apology
from forage.runtime.call import Call
from forage.sitesearch.batching import Batches
from forage.sitesearch.digesting import Digest, Job, digest_body, digest_document
from forage.sitesearch.guest import Guest

if TYPE_CHECKING:
    from forage.readers._shells.docsify import Site

_LIGHT_BYTES = 2 << 20
_SHELL_SECONDS = 30.0


class Visitor:
    """For one run over one site. No remote reader is ever asked."""

    def __init__(self, call: Call, *, keeping: bool = False) -> None:
        self._call = call
        self._keeping = keeping
        self.guest = Guest(call.context("fetch"))
        self.batches = Batches(call)
        self.docsify: Site | None = None
        # A page's own requests are not counted against the host, so only one is drawn at a time.
        self._drawing = asyncio.Lock()

    async def digest(self, job: Job, reply: Reply) -> Digest:
        """A question's few pages are parsed here; a crawl's many go to both cores."""
        digest = await self._digest(job, reply, batched=self._keeping)
        shell = (
            ScriptShell("blocked", "Its main part is drawn by a script.")
            if digest.is_unfinished
            else digest.failure
        )
        if not isinstance(shell, ScriptShell) or job.url.startswith("file:"):
            return digest
        if isinstance(shell, Framed | SearchForm):
            return replace(digest, failure=None)  # Its frames are among its links.
        try:
            async with self._drawing, self._call.deadline(_SHELL_SECONDS, f"Reading {job.url}") as timed:
                return replace(await self._behind(timed, job, reply, shell), was_drawn=True)
        except ForageError as error:
            if digest.words:
                return digest
            return replace(
                digest, failure=ForageError(error.kind, f"{shell.message} {error.message}", error.hint)
            )

    async def route(self, job: Job) -> Digest:
        """A page of the Docsify site that was found."""
        assert self.docsify
        ctx = self._call.context("fetch")
        async with self.guest.turn(self.docsify.file_of(job.url)):
            reading = await self.docsify.read(job.url, ctx)
        # The home page ends with the menus. A folder may have a menu of its own.
        if job.url.endswith("/") and "#" in job.url:
            async with self.guest.turn(job.url):
                menu = await self.docsify.pages(ctx, job.url)
            digest = await self._of_reading(job, reading)
            return replace(digest, links=[*digest.links, *(url.removesuffix("#/") for url, _ in menu)])
        return await self._of_reading(job, reading)

    async def _behind(self, call: Call, job: Job, reply: Reply, shell: ScriptShell) -> Digest:
        from forage.readers._shells import docsify, read_reply, rendering, sources

        ctx = call.context("fetch")
        address, _, fragment = job.url.partition("#")
        reply = replace(reply, url=address, fragment=fragment)
        if site := await docsify.find(reply, ctx):
            self.docsify = site
            return await self.route(job)
        async with self.guest.turn(address):
            if reading := await sources.read(shell, reply, Target(address, fragment), ctx, 0, read_reply):
                return await self._of_reading(job, reading)
            rendered = await rendering.render(reply, ctx)
        return await self._digest(job, rendered.page, has_failed_requests=bool(rendered.failures))

    async def _digest(
        self, job: Job, reply: Reply, *, batched: bool = False, has_failed_requests: bool = False
    ) -> Digest:
        body = self._call.redactor.body(reply.body, SHORTEST_IN_CONTENT)
        kind = reply.headers.get("content-type")
        if batched:
            digest = await self.batches.digest(job, body, kind)
        else:
            light = job.labelled and len(body) < _LIGHT_BYTES
            digest = await self._call.compute(digest_body, job, body, kind, light=light)
        if job.url.startswith("http") and (
            error := apology(digest.opening, has_failed_requests=has_failed_requests)
        ):
            return replace(digest, words=None, failure=error)
        return digest

    async def _of_reading(self, job: Job, reading: Reading) -> Digest:
        return await self._call.compute(digest_document, job, reading.document, light=True)
