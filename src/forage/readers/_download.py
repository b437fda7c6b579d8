"""Asking for a page as a browser would, and telling an answer from a refusal."""

import re
from dataclasses import replace
from functools import partial
from html import unescape

from forage.core import Context, ForageError, NotModified, Reading, Reply, Target, Validators
from forage.core.errors import NeedsLogin
from forage.core.patterns import regex
from forage.extraction import html
from forage.extraction.formats.page import bot_wall
from forage.readers._content import read_content, size_limit
from forage.system.statuses import status_error
from forage.system.urls import Url, parse_url

_MARKDOWN_FIRST = "text/markdown, text/html;q=0.9, */*;q=0.7"
_FORWARDING_PAGE_BYTES = 4096
_FORWARDS = 3
_REFRESH = r"""\s*[0-5]\s*(?:[;,]\s*url\s*=\s*'?([^"'>]+)|;?\s*(?:["']|$))"""
_META_REFRESH = regex(r"""<meta(?=[^>]*http-equiv=["']?refresh)[^>]*content=["']""" + _REFRESH, re.I)
_LOGIN_ADDRESS = regex(r"(?<![a-z])(?:log[-_]?[io]n|sign[-_]?in|sso|authorize|sessions?/new)(?![a-z])", re.I)
_WAY_BACK = regex(r"(?:^|&)\w*(?:next|redirect|return|continue|destination|back_url)\w*=", re.I)
_PASSWORD_FIELD = regex(rb"""<input\b[^<>]*\btype=["']?password""", re.I)


async def download(target: Target, ctx: Context, cookies: list[bytes]) -> tuple[Target, Reply]:
    """The page at the end of any refreshes, and the target that led to it."""
    final, reply = await _follow_forwards(target, ctx, cookies)
    check_not_a_login(target.url, reply)
    return final, reply


async def _follow_forwards(target: Target, ctx: Context, cookies: list[bytes]) -> tuple[Target, Reply]:
    may_reload = True
    for _ in range(_FORWARDS + 1):
        # A site's Markdown is its main content, so the other modes ask for the page itself.
        reply = await get(target, ctx, cookies, markdown=target.mode == "main")
        if target.mode == "raw" or not (address := forwards_to(reply)):
            return target, reply
        if address.href == reply.url:
            # A check that cookies work reloads once; a status page would reload for ever.
            if not (may_reload and "set-cookie" in reply.headers):
                return target, reply
            may_reload = False
        target = replace(target, url=address.href, fragment=address.fragment, known=None)
        ctx = ctx.on_behalf_of(reply)
    raise ForageError(
        "bad_reply",
        f"{reply.service} forwarded more than {_FORWARDS} times.",
        "Try another source, or `mode: raw` for the first page's source.",
    )


async def get(target: Target, ctx: Context, cookies: list[bytes], *, markdown: bool) -> Reply:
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
        return await get(target, ctx, cookies, markdown=False)
    if reply.status == 304 and target.known:
        raise NotModified
    await check_status(reply, ctx)
    return reply


async def check_status(reply: Reply, ctx: Context) -> None:
    challenged = "cf-mitigated" in reply.headers or "x-amzn-waf-action" in reply.headers
    if challenged or (reply.status >= 400 and await ctx.offload(html.is_bot_wall, reply.body)):
        raise bot_wall(reply.service)
    if reply.status == 401:
        raise NeedsLogin("blocked", f"{reply.service} wants a login (HTTP 401).", "Use a public source.")
    if not 200 <= reply.status < 300 or reply.status == 206:
        raise status_error(reply, credential="", is_api=False)


def check_not_a_login(asked: str, reply: Reply) -> None:
    if was_sent_to_log_in(asked, reply):
        raise NeedsLogin("blocked", f"{reply.service} sent its login page instead.", "Use a public source.")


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


async def read_as_sent(reply: Reply, target: Target, ctx: Context) -> Reading:
    content_type = reply.headers.get("content-type", "")
    reading = await read_content(reply.body, content_type, replace(target, url=reply.url), ctx)
    validators = Validators(reply.headers.get("etag", ""), reply.headers.get("last-modified", ""))
    return replace(reading, url=reply.url, validators=validators if validators != Validators() else None)
