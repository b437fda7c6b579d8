"""libcurl: the connection pool, and the options that keep a request on the route that was checked."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import cast

# Not from the package itself, whose import forage's own processes put off.
from curl_cffi._wrapper import ffi, lib  # type: ignore[import-not-found]
from curl_cffi.aio import AsyncCurl
from curl_cffi.const import CurlECode as Code
from curl_cffi.const import CurlHttpVersion, CurlInfo, CurlMOpt, CurlOpt
from curl_cffi.curl import CURL_WRITEFUNC_ERROR, Curl, CurlError
from curl_cffi.requests.impersonate import DEFAULT_CHROME
from curl_cffi.utils import config_warnings

from forage.core import ForageError
from forage.system.addresses import Address
from forage.system.exchange import Incoming, Outgoing
from forage.system.guard import Route
from forage.system.proxies import Proxy
from forage.system.trust import set_trust

config_warnings(on=False)

_POOL_SIZE = 32
_ADDRESSES_TRIED = 3
_SECONDS_BEFORE_NEXT_ADDRESS = 5


class Wire:
    def __init__(self) -> None:
        with warnings.catch_warnings():
            # On Windows it warns that it starts a helper thread, which is what we want.
            warnings.simplefilter("ignore")
            self._pool = AsyncCurl()
        self._pool.setopt(CurlMOpt.MAXCONNECTS, _POOL_SIZE)
        self._closed = False

    async def close(self) -> None:
        self._closed = True
        await self._pool.close()

    async def send(self, request: Outgoing, route: Route, ca_file: str) -> Incoming:
        *others, last = route.addresses[:_ADDRESSES_TRIED] or (None,)
        try:
            for address in others:
                try:
                    return await self._dial(
                        request, route.proxy, address, ca_file, _SECONDS_BEFORE_NEXT_ADDRESS
                    )
                except CurlError as error:
                    if error.code not in (Code.COULDNT_CONNECT, Code.OPERATION_TIMEDOUT, Code.PROXY):
                        raise
            return await self._dial(request, route.proxy, last, ca_file, 0)
        except CurlError as error:
            raise _explain(error, request.url.host, route.proxy) from None

    async def _dial(
        self, request: Outgoing, proxy: Proxy | None, address: Address | None, ca_file: str, patience: int
    ) -> Incoming:
        incoming = Incoming(request)
        faults: list[Exception] = []

        def callback(take: Callable[[bytes], None]) -> Callable[[bytes], int]:
            def receive(data: bytes) -> int:
                try:
                    take(data)
                except Exception as fault:
                    faults.append(fault)
                    return CURL_WRITEFUNC_ERROR
                return len(data)

            return receive

        with ExitStack() as cleanup:
            curl = Curl()
            cleanup.callback(curl.close)
            _set_request(curl, request, cleanup)
            _set_route(curl, proxy, address, ca_file, cleanup)
            curl.setopt(CurlOpt.CONNECTTIMEOUT, patience)
            curl.setopt(CurlOpt.HEADERFUNCTION, callback(incoming.take_header))
            curl.setopt(CurlOpt.WRITEFUNCTION, callback(incoming.take_body))
            try:
                await self._transfer(curl, request.url.host)
            except CurlError:
                if faults:
                    raise faults.pop() from None
                raise
            if "set-cookie" in incoming.headers:
                request.cookies[:] = cast("list[bytes]", curl.getinfo(CurlInfo.COOKIELIST))
        incoming.finish()
        return incoming

    async def _transfer(self, curl: Curl, host: str) -> None:
        try:
            if not self._closed:
                await self._pool.add_handle(curl)
        finally:
            if not self._closed:
                self._pool.remove_handle(curl)
        # Closing the pool reports every open transfer as a success, however little of it has arrived.
        if self._closed:
            raise ForageError(
                "transient",
                f"The client was closed before {host} had answered.",
                "Wait for every call before closing it.",
            )


def _set_request(curl: Curl, request: Outgoing, cleanup: ExitStack) -> None:
    if request.browser:
        curl.impersonate(DEFAULT_CHROME)
        # Real ECH would have libcurl ask DNS about the host by itself. The handshake looks the same.
        curl.setopt(CurlOpt.ECH, "grease")
    curl.setopt(CurlOpt.URL, request.url.href)
    curl.setopt(CurlOpt.PROTOCOLS_STR, "http,https")
    # Otherwise plain HTTP asks for an h2c upgrade, which some servers accept and then mishandle.
    curl.setopt(CurlOpt.HTTP_VERSION, CurlHttpVersion.V2TLS)
    # PIPEWAIT stays off: it can wait for ever on an idle connection that libcurl takes for half open.
    curl.setopt(CurlOpt.HTTP_CONTENT_DECODING, 0)
    curl.setopt(CurlOpt.COOKIEFILE, "")
    for cookie in request.cookies:
        curl.setopt(CurlOpt.COOKIELIST, cookie)
    lines = [f"{name}: {value}".encode() for name, value in request.headers.items()]
    curl.setopt(CurlOpt.HTTPHEADER, [*lines, b"Expect:"])
    if isinstance(request.body, Path):
        curl.setopt(CurlOpt.UPLOAD, 1)
        curl.setopt(CurlOpt.INFILESIZE_LARGE, request.body.stat().st_size)
        curl.setopt(CurlOpt.READDATA, cleanup.enter_context(request.body.open("rb")))
    elif request.body is not None or request.method == "POST":
        curl.setopt(CurlOpt.POSTFIELDSIZE, len(request.body or b""))
        curl.setopt(CurlOpt.POSTFIELDS, request.body or b"")
    if request.method == "HEAD":
        curl.setopt(CurlOpt.NOBODY, 1)
    elif request.method != "GET":
        curl.setopt(CurlOpt.CUSTOMREQUEST, request.method)


def _set_route(
    curl: Curl, proxy: Proxy | None, address: Address | None, ca_file: str, cleanup: ExitStack
) -> None:
    # Both are always set, or libcurl would read the proxy variables for itself.
    curl.setopt(CurlOpt.PROXY, proxy.url if proxy else "")
    curl.setopt(CurlOpt.NOPROXY, "")
    curl.setopt(CurlOpt.SUPPRESS_CONNECT_HEADERS, 1)
    set_trust(curl, ca_file)
    if address is not None:
        # Dial the address that was checked: a second look-up could return a private one. RESOLVE would
        # not do, as it lets a pooled connection to an earlier address be reused.
        host = f"[{address}]" if address.version == 6 else str(address)
        pin = lib.curl_slist_append(ffi.NULL, f"::{host}:".encode())
        cleanup.callback(lib.curl_slist_free_all, pin)
        curl.setopt(CurlOpt.CONNECT_TO, pin)


def _explain(error: CurlError, host: str, proxy: Proxy | None) -> ForageError:
    detail = str(error).partition(") ")[2].partition(". See https://curl.se")[0].rstrip(".")
    if error.code == Code.SSL_CACERT_BADFILE:
        return ForageError(
            "config",
            "The file of trusted certificates cannot be read.",
            "Check `network.ca_file` and SSL_CERT_FILE.",
        )
    if error.code == Code.PEER_FAILED_VERIFICATION:
        return ForageError(
            "network",
            f"The certificate of {host}{' or of the proxy' if proxy else ''} is not trusted: {detail}.",
            "If your network has its own certificate authority, set `network.ca_file`.",
        )
    if error.code in (Code.PARTIAL_FILE, Code.HTTP2_STREAM):
        return ForageError("transient", f"The reply from {host} was cut short.", "Try again.")
    if error.code in (
        Code.WEIRD_SERVER_REPLY,
        Code.UNSUPPORTED_PROTOCOL,
        Code.TOO_LARGE,
        Code.BAD_CONTENT_ENCODING,
    ):
        return ForageError(
            "bad_reply", f"{host} did not answer in valid HTTP: {detail}.", "Check the URL's port."
        )
    if proxy:
        return ForageError(
            "network",
            f"{host} could not be reached through the proxy {proxy.shown}: {detail}.",
            f"Check the proxy in {proxy.source}, or list the host in NO_PROXY. Nothing was sent directly.",
        )
    return ForageError(
        "network", f"{host} could not be reached: {detail}.", "Check the address and try again."
    )
