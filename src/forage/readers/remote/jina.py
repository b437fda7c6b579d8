"""Jina Reader."""

import re
import time
from typing import Any

from forage.core import Context, Document, ForageError, Reading, RemoteReader, Reply, Target, remedies
from forage.core.patterns import regex
from forage.readers.remote._checks import field, site_error
from forage.vendors.jina import KEY

_KEY_HINT = f"A key lifts this: {remedies.command('set', 'backends.jina.api_key')}."
_WINDOW = 60.0
_REQUESTS_WITHOUT_KEY = 20
_REQUESTS_WITH_KEY = 500
_ASKS_FOR_PROOF = regex(
    r"captcha|\b(?:ro)?bots?\b|robô|roboter|\bhuma(?:n|in|no)\b|\bmensch\b|\bv[eé]rifi|security check"
    r"|unusual (?:traffic|activity)|press (?:and|&) hold|验证|驗證|ロボット|認証|로봇|보안 ?문자|робот|капч",
    re.I,
)


async def read(target: Target, ctx: Context) -> Reading:
    keyed = ctx.origin(KEY) is not None
    headers = {"Accept": "application/json", "X-Retain-Images": "alt"}
    if keyed:
        headers["Authorization"] = f"Bearer {await ctx.secret(KEY)}"
    if target.mode == "full":
        headers["X-Respond-With"] = "markdown"
    if target.refresh:
        headers["X-No-Cache"] = "true"

    def classify(reply: Reply) -> ForageError | None:
        if reply.status == 429:
            wait = reply.retry_after or _WINDOW
            ctx.memory[f"reader_rests_until_{keyed}"] = time.monotonic() + wait
        return _refusal(reply, keyed)

    _take_turn(ctx, keyed)
    # Jina decodes an address in the path, so that `%2F`, `%23` or `%26` there would name another page.
    form = {"url": f"{target.url}#{target.fragment}" if target.fragment else target.url}
    reply = await ctx.http.post("https://r.jina.ai/", form=form, headers=headers, classify=classify)
    return await ctx.offload(reply.parse, _parse)


def _take_turn(ctx: Context, keyed: bool) -> None:
    now = time.monotonic()
    sent = [when for when in ctx.memory.get("reader_requests", ()) if when > now - _WINDOW]
    wait = ctx.memory.get(f"reader_rests_until_{keyed}", now) - now
    if len(sent) >= (_REQUESTS_WITH_KEY if keyed else _REQUESTS_WITHOUT_KEY):
        wait = max(wait, sent[0] + _WINDOW - now)
    if wait > 0:
        raise _rate_limited(wait, keyed)
    ctx.memory["reader_requests"] = [*sent, now]


def _rate_limited(wait: float, keyed: bool) -> ForageError:
    message = f"Jina Reader's rate limit is used up for {max(wait, 1):.0f} s."
    return ForageError("quota", message, hint="" if keyed else _KEY_HINT, retry_after=wait)


def _refusal(reply: Reply, keyed: bool) -> ForageError | None:
    if reply.status == 429:
        return _rate_limited(reply.retry_after or _WINDOW, keyed)
    if reply.status == 401 and not keyed:
        return ForageError("blocked", "Jina Reader refuses this network without a key.", hint=_KEY_HINT)
    if reply.status == 451:
        hint = "" if keyed else _KEY_HINT
        return ForageError("blocked", "Jina Reader refuses to read this domain for now.", hint=hint)
    return None


def _parse(reply: Reply) -> Reading:
    body = reply.json_or_none()
    if body is None:
        return _reading(_text_fields(reply.text))
    if not body.get("data") and body.get("code", 200) != 200:
        raise _refusal(Reply(body["code"], reply.headers, b"", reply.url), keyed=False) or ForageError(
            "bad_reply", f"Jina Reader reported an error: {field(body.get('message'))}"
        )
    return _reading(body["data"])


def _text_fields(text: str) -> dict[str, str]:
    """The plain form, which self-hosted copies and caches send whatever was asked for."""
    head, content = text.split("Markdown Content:", 1)

    def lines(name: str) -> str:
        return "\n".join(re.findall(rf"^{name}: (.*)", head, re.M))

    return {
        "title": lines("Title"),
        "url": lines("URL Source"),
        "publishedTime": lines("Published Time"),
        "warning": lines("Warning"),
        "content": content,
    }


def _reading(data: Any) -> Reading:
    warning = data.get("warning") or ""
    if status := re.search(r"Target URL returned error (\d{3})", warning):
        raise site_error(int(status[1]))
    title, content = field(data.get("title")), data["content"].strip("\r\n")
    notes = []
    # Jina says this of any short page with "captcha" in its source, such as one with a contact form.
    if "requiring CAPTCHA" in warning:
        if not content.strip() or _ASKS_FOR_PROOF.search(f"{title} {content}"):
            raise ForageError("blocked", "It met a CAPTCHA.")
        notes.append("The page is short and carries a CAPTCHA, which may hide more of it.")
    if "not yet fully loaded" in warning:
        notes.append("The page had not finished loading, so its text may be partial.")
    document = Document(content, title=title, date=field(data.get("publishedTime")), notes=tuple(notes))
    return Reading(document, url=data.get("url") or "", reusable=not notes)


READER = RemoteReader(label="Jina Reader", section="backends.jina", read=read)
