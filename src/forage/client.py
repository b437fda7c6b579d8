"""The Python API. Each method takes the arguments of the tool of the same name."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self, TypeVar

from forage import tools
from forage.config import pi
from forage.core import ForageError, Mode, Recency
from forage.runtime import Runtime
from forage.runtime.call import Call, Caller
from forage.service.fetching import Page
from forage.service.reading import Excerpt
from forage.service.search_results import SearchResult

R = TypeVar("R")


class Client:
    """Keeps connections between calls, which may run at once. Use it as `async with Client() as client`.

    `config` names a file to use in place of the user's. Every failure is a `ForageError`.
    """

    def __init__(self, config: str | os.PathLike[str] | None = None) -> None:
        self._config = Path(config) if config else None
        self._runtime = Runtime(self._config)
        self._loop: asyncio.AbstractEventLoop | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        used, self._runtime, self._loop = self._runtime, Runtime(self._config), None
        await used.aclose()

    async def search(
        self,
        query: str,
        *,
        backend: str | Sequence[str] | None = None,
        limit: int = 5,
        recency: Recency | None = None,
        domains: Sequence[str] = (),
        read: int = 0,
        site: str = "",
        max_chars: int | None = None,
    ) -> SearchResult:
        return await self._run(
            SearchResult,
            "web_search",
            query=query,
            backend=backend,
            limit=limit,
            recency=recency,
            domains=domains,
            read=read,
            site=site,
            max_chars=max_chars,
        )

    async def fetch(
        self,
        url: str | os.PathLike[str],
        *,
        focus: str = "",
        mode: Mode = "main",
        max_chars: int | None = None,
        refresh: bool = False,
        pages: str = "",
        timestamp: str = "",
        frames: int | None = None,
        question: str = "",
    ) -> Page:
        return await self._run(
            Page,
            "web_fetch",
            url=os.fspath(url) if isinstance(url, os.PathLike) else url,
            focus=focus,
            mode=mode,
            max_chars=max_chars,
            refresh=refresh,
            pages=pages,
            timestamp=timestamp,
            frames=frames,
            question=question,
        )

    async def read(
        self,
        id: str = "",
        *,
        focus: str = "",
        find: str = "",
        section: str = "",
        line: int | None = None,
        column: int | None = None,
        max_chars: int | None = None,
    ) -> Excerpt:
        return await self._run(
            Excerpt,
            "web_read",
            id=id,
            focus=focus,
            find=find,
            section=section,
            line=line,
            column=column,
            max_chars=max_chars,
        )

    async def x_search(
        self, query: str, *, from_date: str = "", to_date: str = "", handles: Sequence[str] = ()
    ) -> SearchResult:
        return await self._run(
            SearchResult,
            "x_search",
            query=query,
            from_date=str(from_date or ""),
            to_date=str(to_date or ""),
            handles=handles if isinstance(handles, str) else list(handles),
        )

    async def _run(self, kind: type[R], tool: str, /, **arguments: object) -> R:
        for name in ("query", "url"):
            if isinstance(arguments.get(name), list | tuple):
                raise ForageError("bad_request", f"`{name}` must be text.", "Make one call for each.")
        result = (await tools.run(self._call(), tool, arguments)).result
        assert isinstance(result, kind)
        return result

    def _call(self) -> Call:
        self._loop = self._loop or asyncio.get_running_loop()
        if self._loop is not asyncio.get_running_loop():
            raise ForageError(
                "bad_request",
                "This client's connections belong to another event loop.",
                "Use `async with Client()` inside each `asyncio.run`, or the blocking `forage.fetch`.",
            )
        cwd = Path.cwd()
        return self._runtime.call(Caller(cwd, trusted=pi.trusts(cwd, os.environ), style="python"))
