"""The guarded HTTP client: every hop is checked, pinned and capped."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Unpack
from urllib.parse import urlencode

from forage.core import ForageError, Kind, Reply
from forage.core.http import TEXT_LIMIT, RequestOptions
from forage.core.patterns import regex
from forage.core.redaction import SHORTEST_IN_CONTENT, Redactor
from forage.core.version import USER_AGENT
from forage.system.exchange import Incoming, Outgoing
from forage.system.guard import Guard, Route
from forage.system.recording import Exchange, record
from forage.system.statuses import status_error
from forage.system.transport import Transport
from forage.system.urls import Url, parse_url, rebase

MAX_REDIRECTS = 10
# Any other header may be a credential under a name that we don't know.
_MAY_CROSS_ORIGINS = regex(r"accept.*|user-agent|range|if-none-match|if-modified-since|sec-.*", re.I)
_CREDENTIAL = regex(r"authorization|.*(key|token)", re.I)


@dataclass(frozen=True)
class GuardedHttp:
    """HTTP for one config section.

    `endpoints` maps each origin of its service to the user's replacement, or to "". `exempt` origins may
    be private. `credential_hint` says how to replace a rejected key.
    """

    transport: Transport
    guard: Guard
    redactor: Redactor
    label: str = ""
    is_api: bool = False
    endpoints: Mapping[str, str] = field(default_factory=dict)
    exempt: frozenset[str] = frozenset()
    credential_hint: Callable[[], str] = lambda: "Check the credential."

    async def get(self, url: str, **options: Unpack[RequestOptions]) -> Reply:
        return await self.request("GET", url, **options)

    async def post(self, url: str, **options: Unpack[RequestOptions]) -> Reply:
        return await self.request("POST", url, **options)

    def trusting(self, base_url: str) -> "GuardedHttp":
        return replace(self, exempt=self.exempt | {parse_url(base_url).origin})

    def endpoint(self, url: str) -> str:
        parsed = parse_url(url)
        base = self.endpoints.get(parsed.origin)
        return rebase(parsed.href, parsed.origin, base) if base else url

    async def route(self, url: Url, *, pin: bool = True) -> Route:
        """Without `pin`, a service's own origin is not looked up: a program will do that for itself."""
        exempt = url.origin in self.exempt or any(
            base and parse_url(base).origin == url.origin for base in self.endpoints.values()
        )
        service = url.origin in self.endpoints
        if pin or not (service or exempt):
            route = await self.guard.route(url, service=service, exempt=exempt)
        else:
            self.guard.check_domain(url.host, service=True)
            route = Route(self.guard.proxy_for(url), ())
        for secret in route.proxy.secrets if route.proxy else ():
            self.redactor.conceal(secret)
        return route

    async def request(self, method: str, url: str, **options: Unpack[RequestOptions]) -> Reply:
        if params := options.get("params"):
            url += ("&" if "?" in url else "?") + urlencode(params, errors="replace")
        request = _outgoing(method.upper(), parse_url(self.endpoint(url)), options)
        has_credential = any(map(_CREDENTIAL.fullmatch, request.headers))
        try:
            async with asyncio.timeout(options.get("timeout")):
                incoming = await self._follow(request, url, options.get("redirects", True))
        except TimeoutError:
            raise ForageError(
                "timeout", f"{self.label or request.url.host} did not answer in time.", "Try again."
            ) from None

        body = bytes(incoming.body)
        # Services echo keys in errors. Masking here comes before anything can shorten the text.
        if incoming.status >= 400:
            body = self.redactor.body(body)
        elif self.is_api and has_credential:
            body = self.redactor.body(body, SHORTEST_IN_CONTENT)
        reply = Reply(
            incoming.status,
            incoming.headers,
            body,
            request.url.href,
            self.label or request.url.host,
            request.url.fragment,
            incoming.is_private,
        )
        if "classify" in options and (error := reply.parse(options["classify"])):
            raise error
        if not 200 <= reply.status < 300 and not options.get("any_status"):
            credential = self.credential_hint() if has_credential else ""
            raise status_error(reply, credential=credential, is_api=self.is_api)
        return reply

    async def _follow(self, request: Outgoing, asked: str, follow: bool) -> Incoming:
        """`asked` is the request's address before any endpoint override."""
        first_host = request.url.host
        for hop in range(MAX_REDIRECTS + 1):
            sent = request.body if isinstance(request.body, bytes) else b""
            exchange = record(
                Exchange(request.method, request.url.href if hop else asked, request.headers, sent)
            )
            try:
                incoming = await self._hop(request)
                exchange.status, exchange.headers, exchange.body = (
                    incoming.status,
                    incoming.headers,
                    incoming.body,
                )
                if not (follow and incoming.is_redirect):
                    return incoming
                _redirect(request, incoming)
            except ForageError as error:
                exchange.error = error
                if hop and error.kind == "refused":
                    raise ForageError(
                        "refused", f"{first_host} redirected, and {error.message}", error.hint
                    ) from None
                raise
        raise ForageError(
            "bad_reply",
            f"{first_host} redirected more than {MAX_REDIRECTS} times.",
            "The page is in a redirect loop, or needs a login. Try another source.",
        )

    async def _hop(self, request: Outgoing) -> Incoming:
        activity = self.transport.activity
        with activity.track(self.label or "Page", request.method, request.url.href) as entry:
            route = await self.route(request.url)
            incoming = await self.transport.send(request, route, self.guard.policy.ca_file)
            incoming.is_private = self.guard.leads_inside(request.url, route)
            entry.outcome = str(incoming.status)
            if self.label:
                activity.note_limits(self.label, incoming.headers)
        return incoming


def _outgoing(method: str, url: Url, options: RequestOptions) -> Outgoing:
    browser = options.get("browser", False)
    request = Outgoing(
        method,
        url,
        headers={} if browser else {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip, deflate"},
        body=options.get("upload") or options.get("body"),
        browser=browser,
        max_bytes=options.get("max_bytes", TEXT_LIMIT),
        on_chunk=options.get("on_chunk"),
        unlabelled_gzip=options.get("unlabelled_gzip", False),
        cookies=options.get("cookies", []),
    )
    if "json" in options:
        request.body = json.dumps(options["json"], ensure_ascii=False).encode(errors="replace")
        request.headers["Content-Type"] = "application/json"
    elif "form" in options:
        request.body = urlencode(options["form"], errors="replace").encode()
        request.headers["Content-Type"] = "application/x-www-form-urlencoded"
    for name, value in options.get("headers", {}).items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not value.replace("\t", " ").isprintable():
            raise ForageError(
                "bad_request",
                f"The value for the {name[:40]!r} header holds a line break or control character.",
                "Check the key or setting that it comes from.",
            )
        request.headers = {old: text for old, text in request.headers.items() if old.lower() != name.lower()}
        request.headers[name] = value
    return request


def _redirect(request: Outgoing, incoming: Incoming) -> None:
    """Point `request` at the next hop."""
    try:
        target = parse_url(incoming.headers["location"], request.url.href)
    except ForageError as error:
        kind: Kind = "refused" if error.kind == "refused" else "bad_reply"
        raise ForageError(kind, f"{request.url.host} redirected. {error.message}", error.hint) from None
    if incoming.status < 307 and request.method != "HEAD":
        request.method, request.body = "GET", None
        request.headers = {k: v for k, v in request.headers.items() if not k.lower().startswith("content-")}
    if target.origin != request.url.origin:
        if request.body is not None:
            raise ForageError(
                "bad_reply",
                f"{request.url.host} asked for the request to be sent on to {target.origin}.",
                "If that is the service's real address, set it as `base_url`.",
            )
        request.headers = {k: v for k, v in request.headers.items() if _MAY_CROSS_ORIGINS.fullmatch(k)}
    request.url = replace(target, fragment=target.fragment or request.url.fragment)
