"""The API description that Swagger UI, Redoc, Scalar, RapiDoc or Stoplight Elements is set to show."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlsplit

from forage.core import Context, ForageError, Reply
from forage.core.patterns import regex
from forage.readers._shells.literals import UNKNOWN, Script, is_known
from forage.readers._shells.markup import Markup

_ATTRIBUTES = {
    "redoc, rapi-doc, rapi-doc-mini, openapi-explorer": "spec-url",
    "elements-api": "apidescriptionurl",
    "#api-reference": "data-url",
}
_LIBRARIES = r"swagger|redoc|scalar|api-reference|rapidoc"
_CALL = (
    r"\b(?:SwaggerU[Ii](?:Bundle)?|Redoc\.init)\s*\("
    r"|\bcreateApiReference\s*\(\s*[^,(){}]+(?:\([^()]*\))?\s*,"
)
_DRAWN = regex(rb"""class="[^"]*\b(?:swagger-ui|redoc-wrap|scalar-app|sl-elements)|<(?:redoc|rapi-doc)\b""")
_ROOTS = ".swagger-ui, .redoc-wrap, .scalar-app, .sl-elements, redoc, rapi-doc"
_FEW_WORDS = 60
_DESCRIPTION = regex(rb"""(?:^|[{,])\s*["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]\.""", re.M)


@dataclass(frozen=True)
class Description:
    """Either at `url` or, when the page holds it, in `text`."""

    url: str = ""
    name: str = ""
    text: str = field(default="", repr=False)


async def find(page: Markup, ctx: Context) -> list[Description]:
    """The one that the viewer opens with comes first."""
    if found := _in_attributes(page):
        return found
    may_be_one = page.loads(_LIBRARIES) or re.search(_CALL, page.inline_text)
    if not may_be_one or not (script := await page.set_up(_CALL, ctx)):
        return []
    settings = await ctx.offload(_settings, script)
    if isinstance(settings, dict) and settings.get("configUrl"):
        settings = await _with_served_settings(settings, page, ctx)
    return await ctx.offload(_named_in, settings, page)


def drawn_from(page: Reply, data: tuple[Reply, ...]) -> str:
    """The description that a viewer loaded while it was rendered: its set-up may be inside a bundle."""
    descriptions = (reply.url for reply in data if _DESCRIPTION.search(reply.body))
    return next(descriptions, "") if _DRAWN.search(page.body) else ""


def stands_alone(page: Reply) -> bool:
    """Whether a rendered page has little to say beside its viewer."""
    tree = Markup(page).tree
    tree.remove(f"{_ROOTS}, head, script, svg, nav, header, footer, aside, [style='display:none']")
    return len("".join(body.text for body in tree.select("body")).split()) < _FEW_WORDS


def _in_attributes(page: Markup) -> list[Description]:
    for selector, attribute in _ATTRIBUTES.items():
        if (element := page.tree.select_one(selector)) and (url := page.address(element.attr(attribute))):
            return [Description(url.href)]
    if element := page.tree.select_one("script#api-reference"):
        if element.text.strip():
            return [Description(text=element.text)]
        return _named_in(next(Script(element.attr("data-configuration") or "").after("^")), page)
    return []


def _settings(script: Script) -> Any:
    settings = next((value for value in script.after(_CALL) if value is not UNKNOWN), None)
    if isinstance(settings, dict) and not any(map(is_known, _choices(settings))):
        # swagger-ui-express passes on what it has written at the top of the script.
        for key, name in (("spec", "swaggerDoc"), ("urls", "swaggerUrls"), ("url", "swaggerUrl")):
            settings[key] = next(script.after(f'"{name}":'), settings.get(key))
        if isinstance(custom := next(script.after('"customOptions":'), None), dict):
            settings |= custom
        return {key: value for key, value in settings.items() if value is not UNKNOWN}
    return settings


def _choices(settings: dict[str, Any]) -> list[Any]:
    return [settings[key] for key in ("spec", "content", "urls", "sources", "url") if settings.get(key)]


async def _with_served_settings(settings: dict[str, Any], page: Markup, ctx: Context) -> Any:
    """springdoc leaves the example's `url` in place, and overrides it from `configUrl`."""
    with suppress(ForageError):
        if url := page.address(settings["configUrl"]):
            reply = await ctx.http.get(url.href, headers=await ctx.credentials(url.href), browser=True)
            if isinstance(served := reply.json_or_none(), dict):
                return settings | served
    return None


def _named_in(settings: Any, page: Markup, depth: int = 0) -> list[Description]:
    if url := page.address(settings):
        return [Description(url.href)]
    if isinstance(settings, list) and not depth:
        return _named_in({"sources": settings}, page)
    if not isinstance(settings, dict) or depth > 3:
        return []
    if "openapi" in settings or "swagger" in settings:
        return [Description(text=json.dumps(settings))] if is_known(settings) else []
    query = parse_qs(urlsplit(page.reply.url).query)
    if settings.get("queryConfigEnabled") is True and "url" in query:
        return _named_in(query["url"][0], page)
    chosen = next(iter(_choices(settings)), None)
    name = settings.get("name") or settings.get("title")
    name = name if isinstance(name, str) else ""
    if isinstance(chosen, list):
        primary = query.get("urls.primaryName", [settings.get("urls.primaryName")])[0]
        rows = [row for row in chosen[:50] if isinstance(row, dict)]
        rows.sort(
            key=lambda row: not (row.get("default") is True or (primary and row.get("name") == primary))
        )
        return [found for row in rows for found in _named_in(row, page, depth + 1)]
    if isinstance(chosen, str) and chosen is settings.get("content"):
        return [Description(name=name, text=str(chosen))]
    return [Description(found.url, name, found.text) for found in _named_in(chosen, page, depth + 1)]
