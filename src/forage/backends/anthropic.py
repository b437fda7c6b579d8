"""Anthropic's web search tool, with an API key. Subscribers use `claude-bridge`."""

from typing import Any

from forage.backends._answers import INCOMPLETE, Answer, instructions
from forage.core import Backend, Citation, Context, Endpoint, Findings, ForageError, Query, Secret, Setting
from forage.vendors.claude import SPENT
from forage.vendors.connection import Connection, Vendor
from forage.vendors.faults import Faults, declined, no_search
from forage.vendors.queries import one_domain_list, unapplied

DEFAULT_MODEL = "claude-haiku-4-5"
_MOST_ROUNDS = 4
_MOST_DOMAINS = 100

KEY = Secret(
    "api_key", env="ANTHROPIC_API_KEY", help="Create one at https://platform.claude.com/settings/keys"
)
MODEL = Setting("model", "", help=f"Default: the active Anthropic model, else {DEFAULT_MODEL}.", project=True)
ENDPOINT = Endpoint("https://api.anthropic.com")
ANTHROPIC = Vendor(
    "Anthropic",
    "anthropic",
    "anthropic",
    "https://api.anthropic.com",
    ENDPOINT,
    KEY,
    takes_oauth=False,
    gateway_variable="ANTHROPIC_BASE_URL",
)
FAULTS = Faults(
    codes={
        "authentication_error": "auth",
        "permission_error": "auth",
        "rate_limit_error": "quota",
        "billing_error": "quota",
        "overloaded_error": "transient",
        "api_error": "transient",
        "timeout_error": "transient",
        "too_many_requests": "quota",
        "unavailable": "transient",
        "invalid_tool_input": "bad_request",
        "query_too_long": "bad_request",
        "request_too_large": "bad_request",
    },
    phrases=dict.fromkeys(SPENT, "quota"),
)


async def search(query: Query, ctx: Context) -> Findings:
    connection = await ANTHROPIC.connect(ctx, vendor_key=query.vendor_key)
    headers = connection.headers({"anthropic-version": "2023-06-01"}, key_header="x-api-key")
    if any("sk-ant-oat" in value for value in headers.values()):
        raise ForageError(
            "auth",
            f"The Anthropic credential from {connection.source} is a subscription token, not an API key.",
            hint="Use the backend `claude-bridge`, or set ANTHROPIC_API_KEY to a key.",
        )
    model = ctx.setting(MODEL) or connection.active or DEFAULT_MODEL
    filters, exact = one_domain_list(query, "allowed_domains", "blocked_domains", _MOST_DOMAINS)
    body = {
        "model": model,
        "max_tokens": 4096,
        "system": instructions(query),
        "tools": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 5, **filters}],
    }
    messages: list[Any] = [{"role": "user", "content": query.text}]
    blocks: list[Any] = []
    for round_number in range(_MOST_ROUNDS):
        ctx.progress("Still searching" if round_number else f"Asking Anthropic ({model})")
        reply = await connection.http.post(
            f"{connection.root}/v1/messages",
            json={**body, "messages": messages},
            headers=headers,
            redirects=False,
            classify=FAULTS.classifier(connection),
        )
        content, stop = reply.parse_json(lambda message: _turn(message, connection))
        blocks += content
        if stop != "pause_turn":
            break
        messages.append({"role": "assistant", "content": content})
    answer = reply.parse(lambda _: _answer(blocks, connection))
    if stop in ("pause_turn", "max_tokens"):
        answer.notes.append(INCOMPLETE)
    return answer.findings(model, unapplied(query, domains=exact))


def _turn(message: Any, connection: Connection) -> tuple[list[Any], str]:
    if message.get("error"):
        raise FAULTS.error(connection, message)
    if message.get("stop_reason") == "refusal":
        raise declined(connection.label, "refusal")
    return list(message["content"]), message.get("stop_reason")


def _answer(blocks: list[Any], connection: Connection) -> Answer:
    searches = {
        at: block["content"] for at, block in enumerate(blocks) if block["type"] == "web_search_tool_result"
    }
    found = [at for at, content in searches.items() if isinstance(content, list)]
    if not found:
        raise FAULTS.error(connection, searches[min(searches)]) if searches else no_search(connection.label)

    answer = Answer()
    # What the model says before its first results is only an announcement.
    for block in blocks[found[0] :]:
        if block["type"] == "text":
            cited = [citation for citation in block.get("citations") or () if citation.get("url")]
            for citation in cited:
                answer.add_source(citation["url"], citation.get("title"), citation.get("cited_text"))
            answer.add_text(
                block["text"], [Citation(len(block["text"]), citation["url"]) for citation in cited]
            )
        elif block["type"] == "web_search_tool_result":
            answer.break_paragraph()
            for row in block["content"] if isinstance(block["content"], list) else ():
                answer.add_source(row["url"], row.get("title"), date=row.get("page_age"))
    return answer


BACKEND = Backend(
    label=ANTHROPIC.label,
    access="vendor",
    endpoint=ENDPOINT,
    search=search,
    settings=(KEY, MODEL),
    availability=ANTHROPIC.availability,
    setup="Set ANTHROPIC_API_KEY. With a Claude subscription, use `claude-bridge`.",
    providers=(ANTHROPIC.provider,),
    slow=True,
)
