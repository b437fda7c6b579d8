"""A Docsify site, read from its Markdown files by the rules of its router."""

import asyncio
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from forage.core import Context, ForageError, Reading, Reply, Target
from forage.core.patterns import regex
from forage.extraction.html import decode_text
from forage.extraction.plain import plain_document
from forage.readers._download import get, read_as_sent
from forage.readers._shells import docsify_text
from forage.readers._shells.docsify_text import Link
from forage.readers._shells.literals import is_known
from forage.readers._shells.markup import Markup, is_whole_page

_SETTINGS = r"\$docsify\s*=(?!=)"
_LIBRARY = r"(?:^|/)docsify(?:@[\w.^~-]+)?(?:\.min)?(?:\.js)?/?(?:$|\?)"
_DEFAULTS: dict[str, Any] = {
    "basePath": "",
    "homepage": "README.md",
    "ext": ".md",
    "routerMode": "hash",
    "relativePath": False,
    "alias": {},
    "loadSidebar": False,
    "loadNavbar": False,
    "coverpage": False,
    "fallbackLanguages": [],
}
_ABSOLUTE = regex(r":|//")
_MOST_ALIASES, _MOST_INCLUDES, _LONGEST_ROUTE = 200, 50, 300


async def find(reply: Reply, ctx: Context) -> "Site | None":
    """The site whose shell `reply` is, if its settings can be read without running them."""
    return await site_of(await ctx.offload(Markup, reply), ctx.on_behalf_of(reply))


async def site_of(page: Markup, ctx: Context) -> "Site | None":
    library = page.loads(_LIBRARY)
    if library is None and not re.search(_SETTINGS, page.inline_text):
        return None
    script = await page.set_up(r"\$docsify", ctx)
    written = await ctx.offload(list, script.after(_SETTINGS)) if script else [{}]
    given = next((value for value in written if isinstance(value, dict)), None)
    if given is None or "routes" in given:
        return None
    settings = {name: given.get(name) or default for name, default in _DEFAULTS.items()}
    for name in _DEFAULTS:
        attribute = "data-" + re.sub("[A-Z]", r"-\g<0>", name).lower()
        if library is not None and (value := library.attr(attribute)) is not None:
            settings[name] = value or True
        if script and (later := list(script.after(rf"\$docsify\.{name}\s*=(?!=)"))):
            settings[name] = later[-1]
    texts = [settings[name] for name in ("basePath", "homepage", "ext", "routerMode")]
    if not (is_known(settings) and all(isinstance(text, str) for text in texts)):
        return None
    aliases = _aliases(settings["alias"])
    return None if aliases is None else Site(page.reply, settings, aliases, page.title)


def _aliases(written: Any) -> list[tuple[re.Pattern[str], str]] | None:
    """None if one is more than a simple pattern, since matching a stranger's could take for ever."""
    if not isinstance(written, dict) or len(written) > _MOST_ALIASES:
        return None
    aliases = []
    for pattern, replacement in written.items():
        repeats = len(re.findall(r"[*+{]", pattern))
        if repeats > 2 or len(re.findall(r"[?|]", pattern)) > 4 or re.search(r"\)[*+{]", pattern):
            return None
        try:
            aliases.append((re.compile(pattern), str(replacement)))
        except re.error:
            return None
    return aliases


@dataclass(frozen=True)
class Site:
    """A route is a page's path inside the site, such as `/guide` or `/zh/`."""

    shell: Reply
    settings: dict[str, Any]
    aliases: list[tuple[re.Pattern[str], str]]
    title: str

    async def pages(self, ctx: Context, url: str = "") -> list[tuple[str, str]]:
        """The address and title of each page in the menus at `url`, by default the home page."""
        route = self._route(url) if url else "/"
        menus = await self._menus(route, ctx.on_behalf_of(self.shell))
        found = {self._address("/"): self.title}
        for link in (link for menu in menus for link in docsify_text.links(menu)):
            if not link.is_image and not _ABSOLUTE.search(link.target) and "ignore" not in link.options:
                found.setdefault(self._leads_to(link, route).partition("?id=")[0], link.text)
        return list(found.items())

    async def read(self, url: str, ctx: Context, *, with_menu: bool = False) -> Reading:
        """The page at `url`. The home page ends with the site's menus, as any page does `with_menu`."""
        ctx = ctx.on_behalf_of(self.shell)
        route = self._route(url)
        cover = self._cover(route)
        is_home = route == "/"
        outcome, covers, menus = await asyncio.gather(
            self._page(route, ctx),
            self._optional([cover] if cover else [], ctx),
            self._menus(route, ctx) if is_home or with_menu else asyncio.sleep(0, []),
        )
        if isinstance(outcome, ForageError) and not (covers and outcome.kind == "not_found"):
            raise outcome
        address = self._address(route)
        if isinstance(outcome, Reply) and urlsplit(outcome.url).path.endswith(".html"):
            return replace(await read_as_sent(outcome, Target(address), ctx), url=address, validators=None)
        texts = [covers, await self._text(outcome, ctx) if isinstance(outcome, Reply) else ""]
        texts += ["## Pages of this site", *menus] if menus else []
        text, notes = await self._included("\n\n".join(t.strip("\n") for t in texts if t) + "\n", route, ctx)
        text, anchors = await ctx.offload(
            docsify_text.resolved, text, lambda link: self._leads_to(link, route)
        )
        document = plain_document(text, "main")
        source = outcome.url if isinstance(outcome, Reply) else self._file(cover)
        document = replace(
            document, title=document.title or self.title, notes=(*notes, *document.notes), anchors=anchors
        )
        return Reading(document, address, via=f"its Markdown source, {source}")

    def file_of(self, url: str) -> str:
        """The address of the Markdown behind a page."""
        return self._file(self._route(url))

    @property
    def _uses_hash(self) -> bool:
        return bool(self.settings["routerMode"] != "history")

    @property
    def _base(self) -> str:
        """The folder of the Markdown files."""
        shell = urlsplit(self.shell.url)
        folder = posixpath.dirname(shell.path) if shell.path.endswith(".html") else shell.path
        here = f"{shell.scheme}://{shell.netloc}{folder.rstrip('/') if self._uses_hash else ''}/"
        return urljoin(here, str(self.settings["basePath"])).rstrip("/") + "/"

    @property
    def _prefix(self) -> str:
        """What stands before a route in an address, without the hash."""
        shell, base = urlsplit(self.shell.url), str(self.settings["basePath"]).rstrip("/")
        return f"{shell.scheme}://{shell.netloc}{base if base and shell.path.startswith(base) else ''}"

    def _route(self, url: str) -> str:
        written = url.partition("#")[2] if self._uses_hash else url.removeprefix(self._prefix)
        route = "/" + re.split("[?#]", written)[0].lstrip("/")
        if len(route) > _LONGEST_ROUTE or _ABSOLUTE.search(route):
            raise ForageError("not_found", "The site has no page at this route.", "Fetch its home page.")
        return route

    def _address(self, route: str) -> str:
        route = re.sub(r"(?<=/)README(?=$|\?)", "", re.sub(r"\.md(?=$|\?)", "", route))
        if not self._uses_hash:
            return self._prefix + route
        return f"{self.shell.url}#{route}"

    def _file(self, route: str) -> str:
        for _ in range(10):
            matches = ((pattern.fullmatch(route[:_LONGEST_ROUTE]), to) for pattern, to in self.aliases)
            moved = next((_filled(to, match) for match, to in matches if match), route)
            if moved == route:
                break
            route = moved
        ending = self.settings["ext"]
        if not route.endswith((ending, ".html")):
            route += f"README{ending}" if route.endswith("/") else ending
        if route == f"/README{ending}":
            route = self.settings["homepage"]
        return urljoin(self._base, route if _ABSOLUTE.search(route) else "./" + route.lstrip("/"))

    def _leads_to(self, link: Link, route: str) -> str:
        target = link.target
        if _ABSOLUTE.search(target.partition("#")[0]):
            return target
        if link.is_image or "include" in link.options:
            return urljoin(self._base, f".{posixpath.dirname(route).rstrip('/')}/{target.lstrip('/')}")
        if "ignore" in link.options:
            return urljoin(self.shell.url, target)
        if target.startswith("#/"):
            target = target[1:]
        path, _, anchor = target.replace("?id=", "#", 1).partition("#")
        if path == self.settings["homepage"]:
            path = "/"
        folder = route if self.settings["relativePath"] else "/"
        path = urlsplit(urljoin(f"http://site{folder}", path)).path if path else route
        return self._address(f"{path}?id={anchor}" if anchor else path)

    def _cover(self, route: str) -> str:
        cover = self.settings["coverpage"]
        if isinstance(cover, list):
            cover = route in cover
        elif isinstance(cover, dict):
            cover = cover.get(route)
        elif route != "/":
            cover = False
        name = "_coverpage" if cover is True else cover
        return posixpath.join(posixpath.dirname(route), name) if name and isinstance(name, str) else ""

    async def _page(self, route: str, ctx: Context) -> Reply | ForageError:
        language, _, untranslated = route[1:].partition("/")
        try:
            return await _fetch(self._file(route), ctx)
        except ForageError as error:
            fallbacks = self.settings["fallbackLanguages"]
            if error.kind == "not_found" and isinstance(fallbacks, list) and language in fallbacks:
                return await self._page(f"/{untranslated}", ctx)
            message = f"The page is Docsify's view of {self._file(route)}. {error.message}"
            hint = f"The home page lists the others: {self._address('/')}"
            return type(error)(error.kind, message, hint if error.kind == "not_found" else error.hint)

    async def _menus(self, route: str, ctx: Context) -> list[str]:
        """Each is looked for in the page's folder, then in those above."""
        folders = [route[: end + 1] for end in range(len(route)) if route[end] == "/"][::-1][:8]
        menus = []
        for setting, usual in (("loadSidebar", "_sidebar"), ("loadNavbar", "_navbar")):
            if name := self.settings[setting]:
                name = name if isinstance(name, str) else usual
                menus.append(await self._optional([folder + name.lstrip("/") for folder in folders], ctx))
        return list(filter(None, menus))

    async def _optional(self, routes: list[str], ctx: Context) -> str:
        for route in routes:
            with suppress(ForageError):
                return await self._text(await _fetch(self._file(route), ctx), ctx)
        return ""

    async def _included(self, text: str, route: str, ctx: Context) -> tuple[str, list[str]]:
        """`text` with the files that it embeds, and a note for each that stays a link."""
        if ":include" not in text:
            return text, []
        wanted = [link for link in await ctx.offload(docsify_text.links, text) if docsify_text.embeds(link)]
        notes = [f"Only the first {_MOST_INCLUDES} embedded files are included."] * (
            len(wanted) > _MOST_INCLUDES
        )

        async def embedded(link: Link) -> tuple[Link, str] | None:
            url = self._leads_to(link, route)
            try:
                return link, docsify_text.embedding(link, await self._text(await _fetch(url, ctx), ctx))
            except ForageError as error:
                notes.append(f"An embedded file is missing ({error.kind}); its link stands in its place.")
                return None

        found = await asyncio.gather(*map(embedded, wanted[:_MOST_INCLUDES]))
        return docsify_text.with_blocks(text, list(filter(None, found))), list(dict.fromkeys(notes))

    @staticmethod
    async def _text(reply: Reply, ctx: Context) -> str:
        text = await ctx.offload(decode_text, reply.body, reply.headers.get("content-type"), html=False)
        return text.replace("\r\n", "\n")


async def _fetch(url: str, ctx: Context) -> Reply:
    reply = await get(Target(url), ctx, [], markdown=False)
    if is_whole_page(reply) and ("docsify" in reply.text or not unquote(url).endswith((".html", ".htm"))):
        raise ForageError("not_found", "The server has no such file, and sent a web page in its place.")
    return reply


def _filled(replacement: str, match: re.Match[str]) -> str:
    groups = dict(enumerate(match.groups(""), 1))
    return re.sub(r"\$(\d)", lambda number: groups.get(int(number[1]), ""), replacement)
