"""The ordinary page: one guarded request, then the format that its content turns out to have."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import unescape

from forage.core import Context, ForageError, NotModified, Reading, Reply, Target, Validators
from forage.core.errors import NeedsLogin
from forage.extraction import html
from forage.extraction.body import MARKDOWN_TYPES
from forage.extraction.formats.page import bot_wall
from forage.readers._binary import read_content, size_limit
from forage.system.statuses import status_error
from forage.system.urls import Url, parse_url

_MARKDOWN_FIRST = "text/markdown, text/html;q=0.9, */*;q=0.7"
# Some sites answer a request for Markdown with a few lines that only point at the page.
_STUB_BYTES = 500
_FORWARDING_PAGE_BYTES = 4096
_FORWARDS = 3
_REFRESH = r"""\s*[0-5]\s*(?:[;,]\s*url\s*=\s*'?([^"'>]+)|;?\s*(?:["']|$))"""
_META_REFRESH = re.compile(r"""<meta(?=[^>]*http-equiv=["']?refresh)[^>]*content=["']""" + _REFRESH, re.I)
_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z])(?:log[-_]?[io]n|sign[-_]?in|sso|authorize|sessions?/new)(?![a-z])", re.I
)
_WAY_BACK = re.compile(r"(?:^|&)\w*(?:next|redirect|return|continue|destination|back_url)\w*=", re.I)
_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]*\btype=["']?password""", re.I)


async def read_page(target: Target, ctx: Context) -> Reading:
    cookies: list[bytes] = []
    final, reply = await _follow_forwards(target, ctx, cookies)
    if was_sent_to_log_in(target.url, reply):
        raise NeedsLogin("blocked", f"{reply.service} sent its login page instead.", "Use a public source.")
    reading = await _convert(reply, final, ctx)
    negotiated = reply.media_type in MARKDOWN_TYPES and not re.search(r"\.mdx?(\?|$)", reply.url)
    if negotiated and target.mode == "main" and len(reply.body) < _STUB_BYTES:
        with suppress(ForageError):
            as_html = await _get(replace(final, known=None), ctx, cookies, markdown=False)
            page = await _convert(as_html, final, ctx)
            reading = max(reading, replace(page, validators=None), key=lambda r: len(r.document.markdown))
    if final.url != target.url:
        # They would be sent to the forwarding page, whose "not modified" says nothing about this one.
        reading = replace(reading, validators=None)
    if fragment := reply.fragment or (final.fragment if final.url != target.url else ""):
        # The store does not keep it, so a reuse would open at the top.
        reading = replace(reading, fragment=fragment, reusable=False)
    if not reading.document.markdown.strip() and not reading.images:
        raise ForageError(
            "bad_reply", f"{reply.service} sent a page with no text.", "Check the URL, or try `mode: raw`."
        )
    return reading


async def _follow_forwards(target: Target, ctx: Context, cookies: list[bytes]) -> tuple[Target, Reply]:
    may_reload = True
    for _ in range(_FORWARDS + 1):
        # A site's Markdown is its main content, so the other modes ask for the page itself.
        reply = await _get(target, ctx, cookies, markdown=target.mode == "main")
        if target.mode == "raw" or not (address := forwards_to(reply)):
            return target, reply
        if address.href == reply.url:
            # A check that cookies work reloads once; a status page would reload for ever.
            if not (may_reload and "set-cookie" in reply.headers):
                return target, reply
            may_reload = False
        target = replace(target, url=address.href, fragment=address.fragment, known=None)
    raise ForageError(
        "bad_reply",
        f"{reply.service} forwarded more than {_FORWARDS} times.",
        "Try another source, or `mode: raw` for the first page's source.",
    )


async def _get(target: Target, ctx: Context, cookies: list[bytes], *, markdown: bool) -> Reply:
    headers = {"Accept": _MARKDOWN_FIRST} if markdown else {}
    headers |= await ctx.credentials(target.url)
    if known := target.known:
        conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        headers |= {name: value for name, value in conditions.items() if value and value.isprintable()}
    reply = await ctx.http.get(
        target.url,
        headers=headers,
        cookies=cookies,
        browser=True,
        max_bytes=partial(size_limit, target.url),
        any_status=True,
    )
    if reply.status == 406 and markdown:
        return await _get(target, ctx, cookies, markdown=False)
    if reply.status == 304 and target.known:
        raise NotModified
    challenged = "cf-mitigated" in reply.headers or "x-amzn-waf-action" in reply.headers
    if challenged or (reply.status >= 400 and await ctx.offload(html.is_bot_wall, reply.body)):
        raise bot_wall(reply.service)
    if reply.status == 401:
        raise NeedsLogin("blocked", f"{reply.service} wants a login (HTTP 401).", "Use a public source.")
    if not 200 <= reply.status < 300 or reply.status == 206:
        raise status_error(reply, credential="", is_api=False)
    return reply


def forwards_to(reply: Reply) -> Url | None:
    """Static hosts cannot redirect, so moved docs leave a small page that refreshes to another address."""
    if len(reply.body) > _FORWARDING_PAGE_BYTES:
        return None
    match = re.match(_REFRESH, reply.headers.get("refresh", ""), re.I)
    if not match and reply.media_type == "text/html":
        # Inside <noscript> it is a JavaScript wall's way out, not the page's new address.
        source = re.sub(rb"(?is)<noscript.*?</noscript|<!--.*?-->", b"", reply.body)
        if b"refresh" in source.lower():
            match = _META_REFRESH.search(html.decode_text(source, reply.headers["content-type"], html=True))
    try:
        return parse_url(unescape(match[1] or ""), reply.url) if match else None
    except ForageError:
        return None  # Such as a link that opens an app: the page itself is all there is to read.


def was_sent_to_log_in(asked: str, reply: Reply) -> bool:
    """A page about logging in has such an address too, but no password field and no way back in its query."""
    place, _, query = reply.url.partition("?")
    if _LOGIN_ADDRESS.search(asked.partition("?")[0]) or not _LOGIN_ADDRESS.search(place):
        return False
    return bool(_WAY_BACK.search(query) or _PASSWORD_FIELD.search(reply.body))


async def _convert(reply: Reply, target: Target, ctx: Context) -> Reading:
    content_type = reply.headers.get("content-type", "")
    reading = await read_content(reply.body, content_type, replace(target, url=reply.url), ctx)
    validators = Validators(reply.headers.get("etag", ""), reply.headers.get("last-modified", ""))
    return replace(reading, url=reply.url, validators=validators if validators != Validators() else None)
