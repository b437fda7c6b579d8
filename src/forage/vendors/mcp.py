"""JSON-RPC over HTTP, as MCP servers speak it: one POST, answered in JSON or in server-sent events."""

import json
from collections.abc import Mapping
from typing import Any

from forage.core import Context, ForageError, Kind, Reply, one_line
from forage.core.http import wait_hint
from forage.vendors.api import Classify

ACCEPT = "application/json, text/event-stream"
_INVALID_PARAMS = -32602


async def call_tool(
    ctx: Context, url: str, name: str, arguments: Mapping[str, Any], *, classify: Classify
) -> Reply:
    """For a server that needs no handshake. Read the reply with `tool_result`, inside `reply.parse`."""
    params = {"name": name, "arguments": arguments}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return await ctx.http.post(url, json=body, headers={"Accept": ACCEPT}, classify=classify)


def message(reply: Reply) -> dict[str, Any] | None:
    """The JSON-RPC response in `reply`, past any notifications. None when there is none."""
    for data in (reply.text, *reply.events()):
        try:
            found = json.loads(data)
        except (ValueError, RecursionError):
            continue
        if isinstance(found, dict) and ("result" in found or "error" in found):
            return found
    return None


def result(reply: Reply) -> Any:
    """The response's `result`. For use inside `reply.parse`, which reports a missing one."""
    found = message(reply)
    if found is None:
        raise ValueError("no JSON-RPC response")
    if error := found.get("error"):
        raise _failure(reply, str(error["message"]), invalid=error.get("code") == _INVALID_PARAMS)
    return found["result"]


def tool_result(reply: Reply) -> Any:
    """As `result`, and a tool's own failure (`isError`) is raised too."""
    found = result(reply)
    if found.get("isError"):
        raise _failure(reply, text(found))
    return found


def text(tool_result: Any) -> str:
    return "\n\n".join(part["text"] for part in tool_result["content"] if part["type"] == "text")


def _failure(reply: Reply, said: str, *, invalid: bool = False) -> ForageError:
    """MCP has no codes for a tool's failures, so the wording is all there is to go by."""
    words = said.lower()
    kind: Kind = "transient"
    if any(sign in words for sign in ("rate limit", "too many requests", "quota", "(429)", "(402)")):
        kind = "quota"
    elif "(401)" in words or "(403)" in words:
        kind = "blocked"
    elif invalid or any(sign in words for sign in ("-32602", "argument", "(400)", "(404)", "(422)")):
        kind = "bad_request"
    return ForageError(
        kind,
        f"{reply.service} reported an error: {one_line(said, 200)}",
        hint="Change the request."
        if kind == "bad_request"
        else wait_hint(reply.retry_after, "Try again later."),
        retry_after=reply.retry_after,
    )
