"""Reading a site's pages into its index, and noting the pages that they lead to."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from forage.config import sections
from forage.core import ForageError, Reply
from forage.core.http import TEXT_LIMIT
from forage.core.urls import page_key
from forage.extraction.formats.page import bot_wall
from forage.extraction.html import is_bot_wall
from forage.readers.page import forwards_to, was_sent_to_log_in
from forage.runtime.call import Call
from forage.sitesearch import origins, repositories
from forage.sitesearch.digesting import Digest, Job
from forage.sitesearch.guest import IN_FLIGHT, Elsewhere
from forage.sitesearch.mirrors import Mirrors
from forage.sitesearch.scope import Scope
from forage.sitesearch.traps import Traps
from forage.sitesearch.visiting import Visitor
from forage.store.site_index import Changes, Page
from forage.store.sites import Site
from forage.system.statuses import status_error

# These say nothing about the page itself, which stays unread for the next run.
PASSING = ("network", "timeout", "transient", "quota", "auth", "config")
_FAILURES_IN_A_ROW = 8
_BATCH_PAGES = 200
_BATCH_BYTES = 4 << 20
BATCH_SECONDS = 0.5
_KNOWN_PER_PAGE = 10


def size_limit(headers: Mapping[str, str], head: bytes) -> int:
    kind = headers.get("content-type", "")
    if (
        b"\0\0\0" in head[:1024]
        or head.startswith(b"%PDF")
        or kind.startswith(("image/", "video/", "audio/"))
    ):
        raise ForageError("unsupported", "It is not a page.", "Fetch it by itself.")
    return TEXT_LIMIT


class Walled(ForageError):
    """A bot wall says nothing about the page behind it, and the next page will meet it too."""


def _is_passing(error: ForageError) -> bool:
    return error.kind in PASSING or isinstance(error, Walled)


async def check_not_walled(call: Call, reply: Reply, digest: Digest | None = None) -> None:
    """A reply is parsed for this only once its status or its `digest` shows that something is wrong."""
    is_suspect = digest.failure if digest else reply.status not in (200, 404)
    if is_suspect and await call.offload(is_bot_wall, reply.body):
        raise Walled(*bot_wall(reply.service).args)


def check_status(asked: str, reply: Reply) -> None:
    if reply.status == 401 or was_sent_to_log_in(asked, reply):
        hint = "The user can give its cookie or headers under `hosts` in their own config."
        raise ForageError("blocked", f"{reply.service} wants a login.", hint)
    if reply.status != 200:
        raise status_error(reply, credential="", is_api=False)


class Crawl:
    """One run over one site. What it reads is saved in batches, and by `save`.

    With `labelled` it also keeps what links say, by which a question chooses among the unread pages.
    """

    def __init__(self, call: Call, site: Site, visitor: Visitor, *, labelled: bool) -> None:
        self.call = call
        self.site = site
        self.visitor = visitor
        self.guest = visitor.guest
        self.labelled = labelled
        self.kind: origins.Kind = site.record.get("kind", "web")
        self.scope = Scope(site.address, tuple(site.record.get("own", ())), site.record.get("queries", True))
        self.changes = Changes()
        self.fresh: deque[Page] = deque()
        """The pages found in this run, for whoever means to read them all."""
        self.changed = self.unchanged = self.gained = 0
        self.failures: list[tuple[str, ForageError]] = []
        self.stopped: ForageError | None = None
        self.uses_validators = True
        self._traps = Traps(site.address)
        self._files: dict[str, bytes] = {}
        self._visited: set[str] = set()
        self._copies: dict[str, Page] = {}
        self._linked: set[str] = set()
        self.streak = 0
        """Pages parsed since the last wall or other passing failure."""
        self._failing = 0
        self._saved = time.monotonic()
        self._saving = asyncio.Lock()
        self._slots = asyncio.Semaphore(IN_FLIGHT)
        self._most_known = _KNOWN_PER_PAGE * call.config.get("sites", sections.SITE_MAX_PAGES)

    @cached_property
    def _known(self) -> dict[str, str]:
        return {page.key: page.url for page in self.site.index.pages()}

    @cached_property
    def _contents(self) -> dict[str, str]:
        return self.site.index.contents()

    @cached_property
    def _mirrors(self) -> Mirrors:
        index = self.site.index
        mirrors = Mirrors(self.scope.root, self.site.record.get("first", ""), index.fact("mirrors", ()))
        pages = index.pages()
        # What an index listed was judged then.
        mirrors.notice((page.key for page in pages if not page.parent), one_version=True)
        mirrors.notice(page.key for page in pages)
        return mirrors

    def add_all(
        self, urls: Iterable[str], source: Page | None = None, *, one_version: bool = False
    ) -> set[str]:
        """Returns the keys of those in scope. Together, pages show which are other editions."""
        keyed = ((page_key(url), url) for url in urls)
        inside = [(key, url) for key, url in keyed if key in self._known or self.scope.holds(url)]
        if self._mirrors.notice((key for key, _ in inside), one_version=one_version):
            self.changes.facts["mirrors"] = sorted(self._mirrors.marks)
            read = set(self._contents.values())
            for key in filter(self._mirrors.holds, self._known):
                self._visited.add(key)
                self._skip(Page(key, self._known[key], state="read" if key in read else "unread"), "")
        return {key for key, url in inside if not self._is_mirrored(key) and self.add(url, source)}

    def _is_mirrored(self, key: str) -> bool:
        return self.kind == "web" and self._mirrors.holds(key)

    def add(self, url: str, source: Page | None = None) -> bool:
        """Note a page that `source` links to or, without one, that an index lists. True if in scope."""
        key = page_key(url)
        if key in self._known:
            return True
        if not self.scope.holds(url, linked=source is not None) or len(self._known) >= self._most_known:
            return False
        if self._known.get(key.removesuffix("/"), "").endswith(".md"):
            return False  # The same page, which llms.txt offered as Markdown.
        page = Page(key, url, 1)
        if source:
            if (run := self._traps.run(source, url)) is None:
                return False
            page = Page(key, url, source.depth + 1, run, source.key)
        self._known[key] = url
        self.changes.found.append(page)
        self.fresh.append(page)
        return True

    def has_visited(self, page: Page) -> bool:
        return page.key in self._visited

    async def visit_all(self, pages: Iterable[Page]) -> None:
        async with asyncio.TaskGroup() as group:
            for page in pages:
                group.create_task(self._attempt(page))
        await self.save()

    async def visit(self, page: Page) -> None:
        await self._attempt(page)
        await self.save_if_due()

    async def save_if_due(self) -> None:
        full = len(self.changes.visits) >= _BATCH_PAGES or sum(map(len, self._files.values())) >= _BATCH_BYTES
        if full or time.monotonic() - self._saved > BATCH_SECONDS:
            await self.save()

    async def save(self) -> None:
        changes, files = self.changes, self._files
        self.changes, self._files, self._saved = Changes(), {}, time.monotonic()

        async def in_turn() -> None:
            async with self._saving:
                if changes != Changes():
                    await self.call.offload(self.site.save, changes, files)

        # A batch that has been taken is written even if the call is cancelled.
        await asyncio.shield(in_turn())

    async def digest(self, reply: Reply) -> Digest:
        return await self.visitor.digest(Job(reply.url, self.scope.root, self.labelled), reply)

    def record(self, page: Page, digest: Digest, headers: Mapping[str, str]) -> None:
        self._visited.add(page.key)
        self._known[page.key] = page.url
        if digest.failure and (page.state == "read" or digest.failure.kind == "quota"):
            self._failed(page, digest.failure)
            return
        self._failing, self.streak = 0, self.streak + 1
        words = digest.words
        if page.state == "read" and page.snapshot != digest.snapshot:
            self._release(page)
        copy = bool(words and self._contents.setdefault(words.content, page.key) != page.key)
        if words and copy:
            self._copies[self._contents[words.content]] = page
        self._traps.saw(page, digest.gist, copy=copy)
        # An index, a frame set or a script's shell has no text, and still leads on.
        if self.kind == "web":
            links = [url for url in digest.links if url not in self._linked]
            self._linked.update(links)
            self.add_all([page.url, *links], page)
            known = self._known
            self.changes.clues += (
                clue for clue in digest.clues if clue.key in known and clue.key != page.key
            )
        if digest.failure:
            self.failures.append((page.url, digest.failure))
        if page.key not in self._visited:
            return  # It copied a page of a mirror that its links have just shown up, and is read again.
        if words is None or copy or self._is_mirrored(page.key):
            self._skip(page, str(digest.failure.message) if digest.failure else "")
            return
        # That a script's shell is unchanged says nothing about what it shows.
        headers = {} if digest.was_drawn else headers
        same = page.state == "read" and page.snapshot == digest.snapshot and self.uses_validators
        self.gained += page.state != "read"
        page = page._replace(
            state="read",
            note="",
            title=digest.title,
            snapshot=digest.snapshot,
            etag=headers.get("etag", ""),
            modified=headers.get("last-modified", ""),
            checked=time.time(),
        )
        self.changes.visits.append((page, None if same else words))
        self._files[digest.snapshot] = digest.file
        self.changed, self.unchanged = self.changed + (not same), self.unchanged + same

    async def _attempt(self, page: Page) -> None:
        if self.stopped or page.key in self._visited:
            return
        self._visited.add(page.key)
        try:
            if self._is_mirrored(page.key) or (page.state == "unread" and self._traps.is_exhausted(page)):
                self._skip(page, "")
            else:
                with self.call.reporting():  # Even a bug on one page leaves the others to be read.
                    try:
                        await self._read(page)
                    except Walled as wall:
                        self._failed(page, wall)
        except ForageError as error:
            self._failed(page, error)

    async def _read(self, page: Page) -> None:
        if self.visitor.docsify:
            self.record(page, await self.visitor.route(Job(page.url, self.scope.root, self.labelled)), {})
            return
        try:
            await self._read_any_form(page)
        except Elsewhere as moved:
            self._forward(page, moved.url)

    async def _read_any_form(self, page: Page) -> None:
        """The first address's error is the page's."""
        errors: list[ForageError] = []
        for url in self._forms(page):
            try:
                await self._read_at(page._replace(etag="", modified="") if errors else page, url)
                return
            except ForageError as error:
                if _is_passing(error):
                    raise
                errors.append(error)
        raise errors[0]

    def _forms(self, page: Page) -> Iterator[str]:
        """A page's Markdown stands in for its HTML, which is then read only if the Markdown is dead."""
        yield page.url
        if self._is_stand_in(page) and f"{page.key}/" not in self._known:
            ends = ("", "index.html") if page.key.endswith("/") else ("", ".html", "/")
            forms = [page.key + end for end in ends]
            yield from [url for url in forms if url in self._linked] or forms

    def _is_stand_in(self, page: Page) -> bool:
        return self.kind == "web" and page.url.endswith(".md") and page.url != page.key

    async def _read_at(self, page: Page, url: str) -> None:
        reply = await self._fetch(page._replace(url=url))
        if reply.status == 304 and page.state == "read":
            self.unchanged, self._failing = self.unchanged + 1, 0
            if not self._is_mirrored(page.key):
                self.changes.visits.append((page._replace(checked=time.time()), None))
            return
        await check_not_walled(self.call, reply)
        check_status(url, reply)
        if self.kind == "web" and (target := forwards_to(reply)) and target.href != reply.url:
            self._forward(page, target.href)
            return
        self._visited.add(key := page_key(reply.url))
        digest = await self.digest(reply)
        if self.kind == "web":
            await check_not_walled(self.call, reply, digest)
        if self._is_stand_in(page):
            self._check_is_there(page, reply, digest)
        if key != page.key:
            self._skip(page, "")
            page = Page(key, reply.url, page.depth, page.run, page.parent)
        self.record(page._replace(url=reply.url), digest, reply.headers)

    def _check_is_there(self, page: Page, reply: Reply, digest: Digest) -> None:
        """Some hosts answer a dead address with an apology, and some with their home page."""
        if digest.failure and digest.failure.kind == "not_found":
            raise digest.failure
        holder = self._contents.get(digest.words.content) if digest.words else None
        if reply.media_type == "text/html" and holder not in (None, page.key, page_key(reply.url)):
            raise ForageError("not_found", "The site answers it with another page.", "Check the address.")

    async def _fetch(self, page: Page) -> Reply:
        has_copy = page.state == "read" and self.uses_validators
        if self.kind == "folder":
            return await self.call.offload(origins.read_local, page.url, page.etag if has_copy else "")
        known = {"If-None-Match": page.etag, "If-Modified-Since": page.modified} if has_copy else {}
        conditions = {name: value for name, value in known.items() if value and value.isprintable()}
        if self.kind == "repository":
            async with self._slots:
                return await repositories.read(self.call.context(repositories.SECTION), page.url, conditions)

        def follows(url: str) -> bool:
            key = page_key(url)
            return self.scope.holds(url) and (key == page.key or key not in self._known)

        reply = await self.guest.get(page.url, headers=conditions, follows=follows, max_bytes=size_limit)
        return replace(reply, url=page.url) if "#" in page.url else reply

    def _forward(self, page: Page, url: str) -> None:
        self._skip(page, "")
        self.add_all([url], page)

    def _skip(self, page: Page, note: str) -> None:
        self.changes.visits.append((page._replace(state="skipped", note=note, checked=time.time()), None))
        if page.state == "read":
            self.changed += 1
            self._release(page)

    def _release(self, page: Page) -> None:
        """Its old text may have moved to another address, which is then no copy any more."""
        for content in [content for content, key in self._contents.items() if key == page.key]:
            del self._contents[content]
        if copy := self._copies.pop(page.key, None):
            self._visited.discard(copy.key)
            self.fresh.append(copy := copy._replace(state="unread"))
            self.changes.visits.append((copy, None))

    def _failed(self, page: Page, error: ForageError) -> None:
        self.failures.append((page.url, error))
        # A login that has run out, or a wall, is no reason to lose the copy that we have.
        if _is_passing(error) or (page.state == "read" and error.kind != "not_found"):
            self._failing, self.streak = self._failing + 1, 0
            if error.kind == "quota" or self._failing >= _FAILURES_IN_A_ROW:
                self.stopped = error
        else:
            self._skip(page, error.message)
