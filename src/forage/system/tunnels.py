"""A plain connection by a checked route, for a program that speaks TLS itself."""

import asyncio
import base64
import ssl
from urllib.parse import unquote_to_bytes, urlsplit

from forage.core import ForageError
from forage.system.addresses import literal
from forage.system.guard import Route
from forage.system.proxies import Proxy
from forage.system.urls import Url

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_ADDRESSES_TRIED = 3
_SECONDS_FOR_EACH = 10


async def open_tunnel(url: Url, route: Route, ca_file: str) -> Streams:
    reason = ""
    for host in [str(address) for address in route.addresses[:_ADDRESSES_TRIED]] or [url.host]:
        try:
            async with asyncio.timeout(_SECONDS_FOR_EACH):
                if route.proxy is None:
                    return await asyncio.open_connection(host, url.port)
                return await _through(route.proxy, host, url.port, ca_file)
        except (OSError, EOFError, ValueError, asyncio.LimitOverrunError) as error:
            reason = str(error) or "it did not answer"
    if route.proxy:
        raise ForageError(
            "network",
            f"{url.host} could not be reached through the proxy {route.proxy.shown}: {reason}.",
            f"Check the proxy in {route.proxy.source}. Nothing was sent directly.",
        )
    raise ForageError("network", f"{url.host} could not be reached: {reason}.", "Check the network.")


async def _through(proxy: Proxy, host: str, port: int, ca_file: str) -> Streams:
    place = urlsplit(proxy.url)
    login = (
        [unquote_to_bytes(part or "") for part in (place.username, place.password)] if place.username else []
    )
    tls = ssl.create_default_context(cafile=ca_file or None) if place.scheme == "https" else None
    reader, writer = streams = await asyncio.open_connection(place.hostname, place.port, ssl=tls)
    try:
        await (_socks if place.scheme.startswith("socks") else _connect)(reader, writer, host, port, login)
    except BaseException:
        writer.close()
        raise
    return streams


async def _connect(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int, login: list[bytes]
) -> None:
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if login:
        lines.append(f"Proxy-Authorization: Basic {base64.b64encode(b':'.join(login)).decode()}")
    writer.write("\r\n".join([*lines, "", ""]).encode())
    status = int((await reader.readuntil(b"\r\n\r\n")).partition(b" ")[2][:3])
    if not 200 <= status < 300:
        raise ConnectionError(f"it answered HTTP {status}")


async def _socks(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int, login: list[bytes]
) -> None:
    """RFC 1928, with RFC 1929's password."""
    writer.write(b"\5\2\0\2" if login else b"\5\1\0")
    method = (await reader.readexactly(2))[1]
    if method == 2 and login:
        writer.write(b"\1" + b"".join(bytes([len(part)]) + part for part in login))
        method = (await reader.readexactly(2))[1]
    if method:
        raise ConnectionError("it wants a valid user name and password")
    if address := literal(host):
        target = (b"\1" if address.version == 4 else b"\4") + address.packed
    else:
        target = bytes([3, len(host)]) + host.encode()
    writer.write(b"\5\1\0" + target + port.to_bytes(2))
    _, fault, _, kind = await reader.readexactly(4)
    if fault:
        raise ConnectionError(f"it answered with SOCKS error {fault}")
    await reader.readexactly(({1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0]) + 2)
