"""The tools as an MCP server, whatever the transport."""

import asyncio
import base64
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER, REQUEST_CANCELLED

from forage import tools
from forage.config import sections
from forage.core import ForageError, one_line
from forage.core.version import VERSION
from forage.faces.mcp.clients import TEXT_MARK, is_model_host
from forage.runtime import Runtime
from forage.runtime.call import Caller
from forage.tools.schemas import definitions

Request = ServerRequestContext[Any]
_CLEAN_UP_SECONDS = 5
_HEARTBEAT_SECONDS = 15


class ToolServer:
    """The config is read afresh for each request, so a change needs no restart."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._runtime = Runtime()
        self._running: dict[asyncio.Task[tools.Outcome], tuple[str | None, object]] = {}
        """With the HTTP client's label, if it has one, and the request's id."""
        guidelines = (line for tool in definitions().values() for line in tool.get("promptGuidelines", ()))
        self.server: Server[Any] = Server(
            "forage",
            version=VERSION,
            instructions="\n".join(
                ["Search the web and read pages as Markdown.", *dict.fromkeys(guidelines)]
            ),
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        self.server.add_notification_handler(
            "notifications/cancelled", types.CancelledNotificationParams, self._cancelled
        )

    async def aclose(self) -> None:
        """Ends the calls still running, and waits for their child processes and files to go."""
        for task in self._running:
            _cancel_once(task)
        if self._running:
            await asyncio.wait(self._running, timeout=_CLEAN_UP_SECONDS)
        await self._runtime.aclose()

    async def _list(
        self, request: Request, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        try:
            names = tools.offered(self._runtime.call(self._caller))
        except ForageError:
            # With no tools listed, nobody would ever see the config error that calling one gives.
            names = {name: name for name in definitions() if name != "x_search"}
        structured = self._gets_structure(request)
        return types.ListToolsResult(tools=[_described(*named, structured) for named in names.items()])

    async def _call(self, request: Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        structured = self._gets_structure(request)
        try:
            async with _progress(request) as report:
                call = self._runtime.call(replace(self._caller, progress=report))
                tool = _canonical(params.name, call.calls.names)
                outcome = await self._apart(request, tools.run(call, tool, params.arguments or {}))
        except ForageError as error:
            return types.CallToolResult(
                content=[
                    types.TextContent(text=f"Error ({error.kind}): {error}" if structured else str(error))
                ],
                is_error=True,
                _meta={"forage/error": error.as_dict()},
            )
        images = [
            types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.mime_type)
            for image in outcome.images
        ]
        return types.CallToolResult(
            content=[types.TextContent(text=outcome.text), *images],
            structured_content=outcome.structured if structured else None,
        )

    def _gets_structure(self, request: Request) -> bool:
        with suppress(ForageError):
            chosen = self._runtime.call(self._caller).config.get("mcp", sections.MCP_RESULTS)
            if chosen != "auto":
                return chosen == "structured"
        if client := request.session.client_params:
            return not is_model_host(client.client_info.name)
        return not (_label(request) or "").startswith(TEXT_MARK)

    async def _apart(self, request: Request, work: Awaitable[tools.Outcome]) -> tools.Outcome:
        """In a task of its own, because the SDK cancels at every await, which would cut clean-up short."""
        task = asyncio.ensure_future(work)
        self._running[task] = (_label(request), request.request_id)
        task.add_done_callback(self._running.pop)
        try:
            await asyncio.wait([task])
        finally:
            _cancel_once(task)
        if task.cancelled():
            raise MCPError(REQUEST_CANCELLED, "Request cancelled")
        return task.result()

    async def _cancelled(self, request: Request, params: types.CancelledNotificationParams) -> None:
        """Over stateless HTTP the notice comes in a request of its own, which the SDK cannot match up."""
        if label := _label(request):
            for task, asker in self._running.items():
                if asker == (label, params.request_id):
                    _cancel_once(task)


def _label(request: Request) -> str | None:
    return request.request and request.request.headers.get(MCP_SESSION_ID_HEADER)


def _cancel_once(task: asyncio.Task[tools.Outcome]) -> None:
    if not task.cancelling():
        task.cancel()


def _described(tool: str, name: str, structured: bool) -> types.Tool:
    definition = definitions()[tool]
    return types.Tool(
        name=name,
        title=definition["label"],
        description=definition["description"],
        input_schema=definition["parameters"],
        # A client refuses a result without structure from a tool that declares one.
        output_schema=definition["outputSchema"] if structured else None,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=tool != "web_read"),
    )


def _canonical(name: str, names: Mapping[str, str]) -> str:
    for tool, configured in names.items():
        if configured == name:
            return tool
    known = ", ".join(names.values())
    raise MCPError(
        types.INVALID_PARAMS, f"There is no tool called {one_line(name, 80)!r}. The tools are {known}."
    )


@asynccontextmanager
async def _progress(request: Request) -> AsyncIterator[Callable[[str], None]]:
    """A callback, safe in any thread, whose texts reach the client in order."""
    loop = asyncio.get_running_loop()
    texts: asyncio.Queue[str] = asyncio.Queue()

    async def forward() -> None:
        text = "Working"
        for step in count(1):
            # Clients give up on a call that is silent for a minute, as a clone or a written answer can be.
            with suppress(TimeoutError):
                async with asyncio.timeout(_HEARTBEAT_SECONDS):
                    text = await texts.get()
            await request.session.report_progress(step, message=text)

    def report(text: str) -> None:
        loop.call_soon_threadsafe(texts.put_nowait, text)

    forwarding = asyncio.ensure_future(forward())
    try:
        yield report
    finally:
        # A client that has gone away makes it fail, which is no fault of the call's.
        if not forwarding.cancel():
            forwarding.exception()
