"""Z.AI's search, which its Coding Plans include, over MCP. A key works on its own site only."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from forage.core import (
    Availability,
    Backend,
    Context,
    Endpoint,
    Findings,
    ForageError,
    Kind,
    Query,
    Reply,
    Secret,
    Setting,
)
from forage.core.version import VERSION
from forage.vendors import api, mcp
from forage.vendors.connection import Connection, Vendor
from forage.vendors.faults import Faults
from forage.vendors.queries import unapplied

_PATH = "/api/mcp/web_search_prime/mcp"
_TOOL_NAMES = ("web_search_prime", "webSearchPrime")
_RECENCY = {"day": "oneDay", "week": "oneWeek", "month": "oneMonth", "year": "oneYear"}
_CODES: dict[Kind, tuple[int, ...]] = {
    "auth": (-401, 401, *range(1000, 1005), 1110, 1111, 1112, 1121, 1220),
    "quota": (-429, 429, 1113, *range(1302, 1306), *range(1308, 1312), 1313),
    "bad_request": (-32602, -400, 1210, 1213, 1214, 1215, 1261),
    "blocked": (1300, 1301),
    "transient": (500, 1234, 1312),
}
FAULTS = Faults(codes={str(code): kind for kind, codes in _CODES.items() for code in codes})

KEY = Secret("api_key", env="ZAI_API_KEY", help="A key for api.z.ai.")
CN_KEY = Secret("cn_api_key", env="ZAI_CODING_CN_API_KEY", help="A key for open.bigmodel.cn.")
LOCATION = Setting(
    "location",
    "auto",
    choices=("auto", "cn", "us"),
    help="The region that results are ranked for. `auto` follows the key's site.",
    project=True,
)
ENDPOINT = Endpoint("https://api.z.ai", "https://open.bigmodel.cn")
GLOBAL = Vendor("Z.AI", "zai", "zai", "https://api.z.ai", ENDPOINT, KEY)
CHINA = Vendor("Z.AI", "zai", "zai-coding-cn", "https://open.bigmodel.cn", ENDPOINT, CN_KEY)


def _site(ctx: Context) -> Vendor:
    usable = [site for site in (GLOBAL, CHINA) if site.availability(ctx)]
    return max(usable, key=lambda site: site.is_active(ctx), default=GLOBAL)


def availability(ctx: Context) -> Availability | None:
    return _site(ctx).availability(ctx)


async def search(query: Query, ctx: Context) -> Findings:
    site = _site(ctx)
    session = _Session(await site.connect(ctx, vendor_key=query.vendor_key))
    try:
        await session.open()
        name, accepted = (await session.send("tools/list")).parse(_tool)
        arguments = {"search_query": query.text}
        if query.recency:
            arguments["search_recency_filter"] = _RECENCY[query.recency]
        if len(query.include) == 1:
            arguments["search_domain_filter"] = query.include[0]
        if "location" in accepted:
            chosen = ctx.setting(LOCATION)
            arguments["location"] = chosen if chosen != "auto" else "cn" if site is CHINA else "us"
        reply = await session.send("tools/call", {"name": name, "arguments": arguments})
    except ForageError:
        await session.close(ctx)
        raise
    await session.close(ctx)
    # The engine is reported to ignore both filters.
    return replace(reply.parse(parse), unapplied=unapplied(query))


def parse(reply: Reply) -> Findings:
    rows = json.loads(mcp.text(mcp.result(reply)))
    if isinstance(rows, str):
        rows = json.loads(rows)
    return Findings(
        tuple(
            api.hit(row.get("link"), row.get("title"), row.get("content"), row.get("publish_date"))
            for row in api.rows(rows)
        )
    )


def _tool(reply: Reply) -> tuple[str, frozenset[str]]:
    """The search tool's name and arguments."""
    tool, *_ = (tool for tool in mcp.result(reply)["tools"] if tool["name"] in _TOOL_NAMES)
    return tool["name"], frozenset((tool.get("inputSchema") or {}).get("properties") or ())


class _Session:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        root = urlsplit(connection.root)
        # The host's base URL is the chat API's, under /api/ on the same site.
        self._url = root._replace(path=root.path.partition("/api/")[0] + _PATH).geturl()
        self._headers = connection.headers({"accept": mcp.ACCEPT})
        self._sent = 0

    async def open(self) -> None:
        """Without this handshake a valid key is reported as unknown."""
        client = {"name": "forage", "version": VERSION}
        reply = await self.send(
            "initialize", {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": client}
        )
        if session := reply.headers.get("mcp-session-id"):
            self._headers["mcp-session-id"] = session
        await self._connection.http.post(
            self._url,
            json={"jsonrpc": "2.0", "method": "notifications/initialized"},
            headers=self._headers,
            redirects=False,
            any_status=True,
        )

    async def send(self, method: str, params: dict[str, Any] | None = None) -> Reply:
        self._sent += 1
        return await self._connection.http.post(
            self._url,
            json={"jsonrpc": "2.0", "id": self._sent, "method": method, "params": params or {}},
            headers=self._headers,
            redirects=False,
            classify=self._classify,
        )

    async def close(self, ctx: Context) -> None:
        if "mcp-session-id" in self._headers:
            with suppress(ForageError):
                await self._connection.http.request(
                    "DELETE",
                    self._url,
                    headers=self._headers,
                    redirects=False,
                    timeout=min(1.0, ctx.remaining() / 2),
                )

    def _classify(self, reply: Reply) -> ForageError | None:
        if error := FAULTS.classifier(self._connection)(reply):
            return error
        match mcp.message(reply) or reply.json_or_none():
            case {"error": {"code": code, "message": str(said)}}:
                return FAULTS.error(self._connection, _nested_error(said, code))
            case {"result": {"isError": True, "content": [{"text": str(said)}, *_]}}:
                return FAULTS.error(self._connection, _nested_error(said, ""))
            case ({"success": False} | {"error": dict()}) as body:
                return FAULTS.error(self._connection, body)
        return None


def _nested_error(said: str, code: object) -> dict[str, Any]:
    """Reads `MCP error -429: {"error": {"code": "1310", "message": "..."}}`; the inner code wins."""
    outer = re.match(r"MCP error (-?[0-9]+): *", said)
    fields = {"status": outer[1] if outer else code, "message": said[outer.end() :] if outer else said}
    with suppress(ValueError, TypeError, KeyError):
        fields |= json.loads(str(fields["message"]))["error"]
    return fields


BACKEND = Backend(
    label=GLOBAL.label,
    access="vendor",
    endpoint=ENDPOINT,
    search=search,
    settings=(KEY, CN_KEY, LOCATION),
    availability=availability,
    setup="Set ZAI_API_KEY, or ZAI_CODING_CN_API_KEY for the mainland site.",
    providers=(GLOBAL.provider, CHINA.provider),
)
