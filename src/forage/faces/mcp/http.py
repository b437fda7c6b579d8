"""MCP over stateless streamable HTTP."""

import asyncio
import hmac
import json
import logging
import secrets
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from ipaddress import ip_address

import uvicorn
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forage.config import sections
from forage.core import ForageError, one_line
from forage.faces.mcp.clients import TEXT_MARK, is_model_host
from forage.faces.mcp.server import ToolServer
from forage.runtime import Runtime
from forage.runtime.call import Call, Caller

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_SHORTEST_SHARED_TOKEN = 16


async def serve_http(caller: Caller, host: str, port: int, announce: Callable[[str, bool], None]) -> None:
    """`announce` gets the URL, and whether a token is demanded, once connections are accepted."""
    call = Runtime().call(caller)
    token = await token_for(call, host)
    # Whoever calls is not the person whose files these are.
    tools = ToolServer(replace(caller, local_files=False))
    name = f"[{host}]" if ":" in host else host
    security = _security(name, token, call.config.get("mcp", sections.MCP_ORIGINS))
    app = _Labelling(tools.server.streamable_http_app(stateless_http=True, transport_security=security))
    config = uvicorn.Config(
        _Bearer(app, token) if token else app,
        log_level=logging.WARNING,
        ws="none",
        timeout_graceful_shutdown=0,
    )
    with _listening(host, port) as listener:
        announce(f"http://{name}:{listener.getsockname()[1]}/mcp", bool(token))
        server = _Server(config)
        serving = asyncio.ensure_future(server.serve([listener]))
        try:
            await asyncio.shield(serving)
        finally:
            logging.disable()  # Requests that are cut short would each log a traceback.
            server.should_exit = True
            await tools.aclose()
            await serving


async def token_for(call: Call, host: str) -> str:
    """The bearer token to demand, or "" where none is needed and none is set."""
    hint = (
        "Set FORAGE_MCP_TOKEN, or run `forage config set mcp.token`; `openssl rand -hex 32` makes a good one."
    )
    # A token that names an unset variable is an error, never an open server.
    is_set = call.config.get("mcp", sections.MCP_TOKEN)
    token = await call.context("mcp").secret(sections.MCP_TOKEN) if is_set else ""
    if not _is_loopback(host) and len(token) < _SHORTEST_SHARED_TOKEN:
        raise ForageError(
            "config",
            f"Other machines can reach {one_line(host, 80) or 'every address'}, so serving there needs "
            f"a bearer token of at least {_SHORTEST_SHARED_TOKEN} characters.",
            hint,
        )
    return token


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _security(name: str, token: str, origins: Sequence[str]) -> TransportSecuritySettings:
    hosts = [f"{host}{port}" for host in (*_LOOPBACK_NAMES, name) for port in ("", ":*")]
    local = [f"http://{host}{port}" for host in _LOOPBACK_NAMES for port in ("", ":*")]
    return TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[*local, *(origin.rstrip("/") for origin in origins)],
        # The Host check stops DNS rebinding. A token stops it too, and lets the server go by any name.
        validate_host=not token,
    )


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise ForageError(
            "config",
            f"forage cannot listen on port {port}: {one_line(str(error))}.",
            "Choose another --port or --host.",
        ) from None


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals cancel `serve_http`, which ends the running calls first."""
        yield


class _Labelling:
    """Answers a handshake with a random session id, for which nothing is kept and which is never demanded.

    Clients that shake hands cancel a call by its number, and they all count from the same start. The id that
    they echo tells whose call is meant, and whether a model's host is calling.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or MCP_SESSION_ID_HEADER in Headers(scope=scope):
            return await self._app(scope, receive, send)
        body = bytearray()

        async def overheard() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def labelled(message: Message) -> None:
            is_accepted = message["type"] == "http.response.start" and message["status"] == 200
            if is_accepted and (label := _label_for(body)):
                MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = label
            await send(message)

        return await self._app(scope, overheard, labelled)


def _label_for(body: bytearray) -> str | None:
    """`body` is a message that the SDK has accepted, and so JSON."""
    match json.loads(body):
        case {"method": "initialize", "params": {"clientInfo": {"name": name}}}:
            return (TEXT_MARK if is_model_host(name) else "") + secrets.token_hex(16)
    return None


class _Bearer:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.strip().encode("latin-1"), self._token
            ):
                app = PlainTextResponse(
                    "Send the server's token as `Authorization: Bearer <token>`.",
                    401,
                    {"WWW-Authenticate": "Bearer"},
                )
        await app(scope, receive, send)
