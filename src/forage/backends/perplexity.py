"""Perplexity: its search API, or its agent API for a written answer."""

from dataclasses import replace
from typing import Any

from forage.core import (
    Availability,
    Backend,
    Citation,
    Context,
    Endpoint,
    Findings,
    ForageError,
    Hit,
    Query,
    Reply,
    Secret,
    Setting,
)
from forage.core.patterns import regex
from forage.core.search import code_spans
from forage.vendors import api
from forage.vendors.faults import no_search

KEY = Secret("api_key", env="PERPLEXITY_API_KEY", help="Create one at https://console.perplexity.ai")
ANSWER = Setting("answer", False, help="Ask for a written answer too: slower, and billed as a model call.")
MODEL = Setting("model", "perplexity/sonar", help="The model that writes the answer.")

_MAX_DOMAINS = 20
_MARKER = regex(r" ?\[(?:web:)?([0-9]{1,4})\](?!\()")


async def search(query: Query, ctx: Context) -> Findings:
    filters = _filters(query)
    if written := ctx.setting(ANSWER):
        path = "/v1/agent"
        body: dict[str, Any] = {
            "input": query.text,
            "model": ctx.setting(MODEL),
            "tools": [{"type": "web_search", **({"filters": filters} if filters else {})}],
            "tool_choice": "required",
        }
    else:
        path = "/search"
        body = {"query": query.text, "max_results": query.limit, "search_context_size": "low", **filters}
    reply = await ctx.http.post(
        f"https://api.perplexity.ai{path}",
        json=body,
        headers=await api.bearer(ctx, KEY),
        classify=api.classifier(_by_body),
    )
    if not written:
        return reply.parse_json(parse_results)
    findings = reply.parse_json(parse_answer)
    return replace(findings, model=findings.model or ctx.setting(MODEL))


def _filters(query: Query) -> dict[str, Any]:
    # It takes one kind of list; what is excluded is dropped afterwards.
    domains = list(query.include) or [f"-{domain}" for domain in query.exclude]
    wanted = {"search_recency_filter": query.recency, "search_domain_filter": domains[:_MAX_DOMAINS]}
    return {name: value for name, value in wanted.items() if value}


def parse_results(body: Any) -> Findings:
    return Findings(tuple(map(_hit, api.rows(body["results"]))))


def parse_answer(body: Any) -> Findings:
    output = api.rows(body["output"])
    searches = [item for item in output if item["type"] == "search_results"]
    if not searches:
        raise no_search("Perplexity")
    found = [row for item in searches for row in api.rows(item["results"])]
    parts = (part for item in output if item["type"] == "message" for part in item["content"])
    answer, citations = _lift_markers(
        "\n\n".join(part["text"] for part in parts if "text" in part),
        {
            str(row.get("id") or place).removeprefix("web:"): _hit(row).url
            for place, row in enumerate(found, 1)
        },
    )
    return Findings(tuple(map(_hit, found)), answer, citations, api.optional_text(body.get("model")))


def _hit(row: Any) -> Hit:
    return api.hit(row.get("url"), row.get("title"), row.get("snippet"), row.get("date"))


def _lift_markers(text: str, urls: dict[str, str]) -> tuple[str, tuple[Citation, ...]]:
    """Turn the model's own `[2]` marks into citations, since our numbering differs. Code is left alone."""
    code = code_spans(text)
    plain, citations, position = "", [], 0
    for marker in _MARKER.finditer(text):
        if marker[1] in urls and not any(start <= marker.start() < end for start, end in code):
            plain += text[position : marker.start()]
            position = marker.end()
            citations.append(Citation(len(plain), urls[marker[1]]))
    return plain + text[position:], tuple(citations)


def _by_body(reply: Reply) -> ForageError | None:
    body = reply.json_or_none()
    error = api.field(body, "error")
    if "insufficient_quota" in (api.field(error, "type"), api.field(error, "code")):
        return api.used_up(reply, "Add credit at https://console.perplexity.ai")
    if reply.status == 200 and api.field(body, "status") == "failed":
        return api.failed_inside_200(reply, api.field(error, "code"), api.field(error, "message"))
    return None


def availability(ctx: Context) -> Availability | None:
    source = ctx.origin(KEY)
    return Availability("key", source, slow=ctx.setting(ANSWER)) if source else None


BACKEND = Backend(
    label="Perplexity",
    access="key",
    endpoint=Endpoint("https://api.perplexity.ai"),
    settings=(KEY, ANSWER, MODEL),
    search=search,
    availability=availability,
    rank=40,
)
