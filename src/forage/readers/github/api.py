"""GitHub's REST API: the token, the rate limit and paging."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from forage.core import Context, Document, ForageError, Reading, Reply, one_line
from forage.core.programs import GH
from forage.readers._replies import compose
from forage.readers.github.address import Address
from forage.readers.github.settings import API, TOKEN, USE_GH

PAGE_SIZE = 100
MAX_PAGES = 10
TOKEN_HINT = "set GITHUB_TOKEN or run `gh auth login`"

_JSON = "application/vnd.github+json"
_GH_SECONDS = 5.0
_GH_LOGIN_SECONDS = 300
_MAX_REPLY = 50 << 20


class Api:
    """The API for one reading. It gathers the notes about whatever could not be read."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.notes: list[str] = []
        self._whole = True
        self._token: str | None = None
        self._repository: dict[str, Any] | None = None

    async def token(self) -> str:
        if self._token is None:
            try:
                token = await self.ctx.secret(TOKEN) if self.ctx.origin(TOKEN) else await self._gh_login()
            except ForageError as error:
                token = ""
                self.note(f"GitHub was read without a token. {error}")
            self._token = token
        return self._token

    async def _gh_login(self) -> str:
        ctx = self.ctx
        if not ctx.setting(USE_GH) or not ctx.which(GH):
            return ""
        token, expires = ctx.memory.get("gh_login", ("", 0.0))
        if time.monotonic() >= expires:
            # It can wait for ever on a locked keyring, and most pages need no login.
            patience = round(min(_GH_SECONDS, ctx.remaining() / 4), 1)
            done = await ctx.run(GH, ["auth", "token", "--hostname", "github.com"], timeout=patience)
            token = done.stdout.decode(errors="replace").strip()
            if done.code or not re.fullmatch(r"[!-~]+", token):
                return ""
            ctx.memory["gh_login"] = (token, time.monotonic() + _GH_LOGIN_SECONDS)
        ctx.conceal(token)
        return str(token)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def missed(self, what: str, error: ForageError, verb: str = "could not be read") -> None:
        """Part of the reading failed. The rest is still worth having, but not worth serving again."""
        self._whole = False
        self.note(f"{what} {verb}. {error}")

    async def get(
        self, route: str, params: Mapping[str, str | int] | None = None, accept: str = _JSON
    ) -> Reply:
        token = await self.token()
        headers = {"Accept": accept, **({"Authorization": f"Bearer {token}"} if token else {})}
        try:
            return await self.ctx.http.get(
                API + route,
                params=params or {},
                headers=headers,
                max_bytes=_MAX_REPLY,
                classify=lambda reply: _refusal(reply, bool(token)),
            )
        except ForageError as rejection:
            if rejection.kind != "auth" or not token:
                raise
            # An expired token must not close what is open to everyone.
            self._token = ""
            try:
                reply = await self.get(route, params, accept)
            except ForageError as error:
                self._token = token
                raise rejection if error.kind in ("not_found", "quota") else error from None
            self.note(f"{rejection.message} This was read without it.")
            return reply

    async def record(self, route: str, **params: str | int) -> dict[str, Any]:
        reply = await self.get(route, params)
        return await self.ctx.offload(reply.parse_json, lambda body: {**body})

    async def repository(self, address: Address) -> dict[str, Any]:
        if self._repository is None:
            self._repository = await self.record(address.route())
        return self._repository

    async def page(
        self, route: str, rows: Callable[[Any], Any] = lambda body: body, **params: str | int
    ) -> tuple[list[Any], bool]:
        """One page of a list, and whether another follows."""
        reply = await self.get(route, params)
        found = await self.ctx.offload(reply.parse_json, lambda body: [{**row} for row in rows(body)])
        return found, 'rel="next"' in reply.headers.get("link", "")

    async def listing(
        self, route: str, what: str, pages: range, rows: Callable[[Any], Any] = lambda body: body
    ) -> list[Any]:
        """As much of a list as can be had. The `Link` address is never followed: it would get the token."""
        found: list[Any] = []
        for number in pages:
            try:
                more_rows, more = await self.page(route, rows, per_page=PAGE_SIZE, page=number)
            except ForageError as error:
                self.missed(f"The {what} after the first {len(found):,}" if found else f"The {what}", error)
                return found
            found += more_rows
            if not more:
                break
        else:
            following = f"{pages.stop}-{pages.stop + MAX_PAGES - 1}"
            self.note(f'There are more {what}, {PAGE_SIZE} to a page: fetch again with pages "{following}".')
        if pages.start > 1:
            self.note(f"The first {(pages.start - 1) * PAGE_SIZE:,} {what} are left out, as `pages` asked.")
        return found

    async def reading(self, build: Callable[[], Document], via: str = "GitHub API") -> Reading:
        document = await compose(self.ctx, "GitHub", build)
        document = replace(document, notes=(*self.notes, *document.notes))
        return Reading(document, via=via, reusable=self._whole)


def page_range(pages: str) -> range:
    """The pages of a long list that the `pages` argument asks for."""
    if not pages:
        return range(1, MAX_PAGES + 1)
    found = re.fullmatch(r"\s*([1-9][0-9]{0,5})\s*(?:([-–])\s*([1-9][0-9]{0,5})?\s*)?", pages)
    if not found or (found[3] and int(found[3]) < int(found[1])):
        message = f"pages {one_line(pages, 40)!r} is not one range of a GitHub list."
        raise ForageError("bad_request", message, hint='Give one like "11-20".')
    first = int(found[1])
    last = int(found[3]) if found[3] else first + MAX_PAGES if found[2] else first
    return range(first, min(last + 1, first + MAX_PAGES))


def not_found(what: str, has_token: bool | None = None) -> ForageError:
    """Without `has_token`, the repository is known to be open to us."""
    hint = "Check the address."
    if has_token is not None:
        hint += f" If it is private, {'the token needs access to it' if has_token else TOKEN_HINT}."
    return ForageError("not_found", f"GitHub has no {what}.", hint)


def _refusal(reply: Reply, has_token: bool) -> ForageError | None:
    if reply.status < 400:
        return None
    body = reply.json_or_none()
    said = one_line(str(body.get("message", "")), 200) if isinstance(body, dict) else ""
    used_up = reply.headers.get("x-ratelimit-remaining") == "0"
    limited = used_up or reply.retry_after is not None or "rate limit" in said.lower()
    if reply.status == 429 or (reply.status == 403 and limited):
        reset = reply.headers.get("x-ratelimit-reset", "")
        wait = reply.retry_after
        if wait is None:
            known = used_up and re.fullmatch("[0-9]{1,12}", reset)
            wait = max(1.0, int(reset) - time.time()) if known else 60.0
        return ForageError(
            "quota",
            f"GitHub's API rate limit is used up for {-(-wait // 60):.0f} min.",
            hint="Try again then."
            if has_token
            else f"For 5,000 requests an hour instead of 60, {TOKEN_HINT}.",
            retry_after=wait,
        )
    if reply.status in (404, 410, 422):
        return not_found("such page", has_token)
    if reply.status in (401, 403) and has_token:
        message = f"GitHub rejected the token (HTTP {reply.status}{': ' if said else ''}{said})."
        return ForageError("auth", message, hint=f"Renew it: {TOKEN_HINT}.")
    return None
