"""A proxy on loopback for one run of a program, which puts each of its connections through the guard."""

import asyncio
import base64
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from forage.core import ForageError
from forage.system.http import GuardedHttp
from forage.system.tunnels import open_tunnel
from forage.system.urls import parse_url

_MOST_BYTES = 64 << 20
# These describe one connection, or a body as it was before we decoded it.
_NOT_PASSED_ON = frozenset(
    {
        *("host", "connection", "keep-alive", "proxy-authorization", "proxy-connection", "upgrade"),
        *("accept-encoding", "content-encoding", "content-length", "transfer-encoding"),
    }
)


class Gate:
    """`url` holds a password, since other users of the machine can reach the port too."""

    def __init__(self, http: GuardedHttp) -> None:
        self.url = ""
        self.faults: list[ForageError] = []
        """Why each request that was not passed on was not. The program sees only a status."""
        self._http = http
        self._password = secrets.token_hex(16)
        self._serving: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        self._http.redactor.conceal(self._password)
        with closing(await asyncio.start_server(self._accept, "127.0.0.1", 0)) as server:
            self.url = f"http://forage:{self._password}@127.0.0.1:{server.sockets[0].getsockname()[1]}"
            try:
                yield
            finally:
                for task in self._serving:
                    task.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.ensure_future(self._serve(reader, writer))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
            method, target, _ = first.split(" ")
            headers = {
                name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)
            }
            expected = b"Basic " + base64.b64encode(f"forage:{self._password}".encode())
            if not secrets.compare_digest(headers.get("proxy-authorization", "").encode(), expected):
                writer.write(_head(407, {"proxy-authenticate": "Basic", "content-length": "0"}))
                return
            try:
                if method == "CONNECT":
                    await self._tunnel(target, reader, writer)
                else:
                    body = await reader.readexactly(min(int(headers.get("content-length", 0)), _MOST_BYTES))
                    writer.write(await self._relay(method, target, headers, body))
            except ForageError as error:
                self.faults.append(error)
                writer.write(_head(502, {"content-length": "0"}))
            await writer.drain()

    async def _tunnel(self, target: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        url = parse_url(f"https://{target}/")
        route = await self._http.route(url)
        from_server, to_server = await open_tunnel(url, route, self._http.guard.policy.ca_file)
        with closing(to_server):
            writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            await asyncio.gather(_pump(reader, to_server), _pump(from_server, writer))

    async def _relay(self, method: str, url: str, headers: dict[str, str], body: bytes) -> bytes:
        reply = await self._http.request(
            method,
            url,
            headers={name: value for name, value in headers.items() if name not in _NOT_PASSED_ON},
            body=body or None,
            redirects=False,
            any_status=True,
            max_bytes=_MOST_BYTES,
        )
        passed = {name: value for name, value in reply.headers.items() if name not in _NOT_PASSED_ON}
        return _head(reply.status, passed | {"content-length": str(len(reply.body))}) + reply.body


def _head(status: int, headers: dict[str, str]) -> bytes:
    lines = [f"{name}: {value}" for name, values in headers.items() for value in values.splitlines()]
    return "\r\n".join([f"HTTP/1.1 {status} Status", *lines, "connection: close", "", ""]).encode()


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
