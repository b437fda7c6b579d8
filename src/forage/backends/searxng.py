"""The user's own SearXNG instance."""

from dataclasses import replace
from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, ForageError, Query, Reply, one_line
from forage.core.patterns import regex
from forage.vendors import api
from forage.vendors.queries import with_sites

# There is no public service: this origin exists only to be replaced.
_ORIGIN = "https://searxng.invalid"
ADDRESS = Endpoint(_ORIGIN, env="SEARXNG_URL", help="Your instance, such as http://127.0.0.1:8080.")
# A word such as `:de`, `<2`, `!gh` or `!!` sets the language, the timeout or the engine, and is not searched.
_COMMAND = regex(r":\w|<\d+$|!")


async def search(query: Query, ctx: Context) -> Findings:
    params = {"q": with_sites(replace(query, text=literal(query.text))), "format": "json"}
    if query.recency:
        params["time_range"] = query.recency
    reply = await ctx.http.get(f"{_ORIGIN}/search", params=params, classify=_classify)
    return reply.parse_json(parse)


def literal(text: str) -> str:
    """SearXNG splits at spaces even inside a phrase, so there the phrase is closed and opened again."""
    words: list[str] = []
    in_phrase = False
    for word in text.split():
        quotes = word.count('"')
        if _COMMAND.match(word) and in_phrase:
            words[-1] += '"'
            word = f'"{word}'
        elif _COMMAND.match(word):
            word = f'"{word}"'
        words.append(word)
        in_phrase ^= quotes % 2 == 1
    return " ".join(words)


def parse(body: Any) -> Findings:
    hits = tuple(
        api.hit(row.get("url"), row.get("title"), row.get("content"), row.get("publishedDate"))
        for row in api.rows(body["results"])
    )
    if not hits and (down := body.get("unresponsive_engines")):
        reasons = one_line(", ".join(f"{engine[0]} ({engine[1]})" for engine in down), 200)
        raise ForageError(
            "transient",
            f"SearXNG found nothing because its engines failed: {reasons}.",
            hint="Try again later, or enable more engines in its settings.yml.",
        )
    return Findings(hits)


def _classify(reply: Reply) -> ForageError | None:
    if wall := api.challenge(reply):
        return wall
    if reply.status == 403:
        return ForageError(
            "bad_request",
            "SearXNG refused to answer in JSON (HTTP 403), which is its default.",
            hint="Add `json` to `search.formats` in its settings.yml and restart it.",
        )
    if reply.status == 429:
        return api.used_up(reply, "Use an instance of your own, with `server.limiter` off.")
    return None


BACKEND = Backend(label="SearXNG", access="self-hosted", endpoint=ADDRESS, search=search)
