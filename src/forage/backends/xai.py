"""Grok's web and X search, with a subscription or an API key. Each goes only to its own host."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from forage.backends._answers import Answer, instructions, today
from forage.backends._responses import Responses
from forage.core import (
    Availability,
    Backend,
    Context,
    Endpoint,
    Findings,
    ForageError,
    Query,
    Secret,
    Setting,
)
from forage.vendors.connection import Connection, Vendor
from forage.vendors.faults import Faults
from forage.vendors.queries import one_domain_list, unapplied

DEFAULT_MODEL = "grok-4.6"
_PROXY = "https://cli-chat-proxy.grok.com"
_CLIENT_VERSION = "1.0.13"
_MOST_DOMAINS = 5
_X_TASK = (
    "Search X for the query below; never answer from memory. "
    "Then report briefly what was posted, by whom and when, citing each post. No preamble."
)

KEY = Secret("api_key", env="XAI_API_KEY", help="Create one at https://console.x.ai")
MODEL = Setting(
    "model", "", help=f"For web search. Default: the active Grok, else {DEFAULT_MODEL}.", project=True
)
X_MODEL = Setting("x_model", DEFAULT_MODEL, help="For X search.", project=True)
ENDPOINT = Endpoint("https://api.x.ai", help="Replaces the service's origin, for a key or a subscription.")
SUBSCRIPTION_ENDPOINT = Endpoint(
    _PROXY, name="subscription_base_url", help="Replaces the origin for `/login grok-build` alone."
)
AUTH_ENDPOINT = Endpoint(
    "https://auth.x.ai", name="auth_url", help="Replaces the origin of the `/login grok-build` service."
)
API = Vendor("xAI", "xai", "xai", "https://api.x.ai/v1", ENDPOINT, KEY)
SUBSCRIPTION = Vendor("xAI", "xai", "grok-build", f"{_PROXY}/v1", SUBSCRIPTION_ENDPOINT)
GROK = Responses(
    Faults(
        phrases={
            "incorrect api key": "auth",
            "bad-credentials": "auth",
            "spending-limit": "quota",
            "spending limit": "quota",
            "credits": "quota",
            "usage-exhausted": "quota",
            "resource-exhausted": "quota",
            "model not found": "bad_request",
        }
    ),
    citations_prove=True,
)


def availability(ctx: Context) -> Availability | None:
    return (SUBSCRIPTION if SUBSCRIPTION.subscribed(ctx) else API).availability(ctx)


async def search(query: Query, ctx: Context) -> Findings:
    filters, exact = one_domain_list(query, "allowed_domains", "excluded_domains", _MOST_DOMAINS)
    tool = {"type": "web_search", **({"filters": filters} if filters else {})}
    prompt = f"{instructions(query)}\n\nQuery: {query.text}"
    answer, model = await _ask(ctx, ctx.setting(MODEL), prompt, tool, vendor_key=query.vendor_key)
    return answer.findings(model, unapplied(query, domains=exact))


async def search_x(text: str, options: Mapping[str, Any], ctx: Context) -> Findings:
    """`options` are the `x_search` tool's own: its `to_date` is exclusive."""
    prompt = f"{_X_TASK} {today()}\n\nQuery: {text}"
    answer, model = await _ask(
        ctx, ctx.setting(X_MODEL), prompt, {"type": "x_search", **options}, vendor_key=True
    )
    findings = answer.findings(model)
    return replace(
        findings, hits=tuple(replace(h, title=h.title or _post_title(h.url)) for h in findings.hits)
    )


def _post_title(url: str) -> str:
    post = re.match(r"https://(?:x|twitter)\.com/(\w+)/status/", url)
    if post is None:
        return ""
    return "Post on X" if post[1] == "i" else f"Post by @{post[1]}"


async def _ask(
    ctx: Context, model: str, prompt: str, tool: Mapping[str, Any], *, vendor_key: bool
) -> tuple[Answer, str]:
    subscribed = SUBSCRIPTION.subscribed(ctx)

    async def connect() -> Connection:
        return await (_subscription(ctx) if subscribed else API.connect(ctx, vendor_key=vendor_key))

    connection = await connect()
    model = model or connection.active or DEFAULT_MODEL
    body = {"model": model, "input": [{"role": "user", "content": prompt}], "tools": [tool], "store": False}

    async def send() -> tuple[Answer, str]:
        headers = _client_headers(ctx.memory.get("version", _CLIENT_VERSION), model) if subscribed else {}
        return await GROK.ask(ctx, connection, f"{connection.root}/responses", body, headers), model

    try:
        return await send()
    except ForageError as error:
        floor = re.search(r"update to version ([0-9]+(?:\.[0-9]+){2})", error.message)
        if subscribed and error.kind == "blocked" and floor:
            ctx.memory["version"] = floor[1]
            return await send()
        if error.kind == "auth" and (subscribed or API.subscribed(ctx)):
            # The host refreshes a token that ran out while the request was on its way.
            refused, connection = connection, await connect()
            if connection.key != refused.key:
                return await send()
        if error.kind in ("auth", "quota") and not subscribed and API.subscribed(ctx):
            hint = "xAI can refuse searches to pi's own login: in pi, run `/login grok-build`."
            raise ForageError(error.kind, error.message, hint, error.retry_after) from None
        raise


async def _subscription(ctx: Context) -> Connection:
    if ctx.setting(ENDPOINT) and not ctx.setting(SUBSCRIPTION_ENDPOINT):
        return await replace(SUBSCRIPTION, root=API.root, endpoint=ENDPOINT).connect(ctx)
    return await SUBSCRIPTION.connect(ctx)


def _client_headers(version: str, model: str) -> dict[str, str]:
    """The subscription's host leaves a request hanging without these."""
    return {
        "user-agent": f"grok-shell/{version}",
        "x-grok-client-version": version,
        "x-grok-client-identifier": "grok-shell",
        "x-grok-client-mode": "interactive",
        "x-grok-model-override": model,
        "x-xai-token-auth": "xai-grok-cli",
        "x-authenticateresponse": "authenticate-response",
    }


BACKEND = Backend(
    label=API.label,
    access="vendor",
    endpoint=ENDPOINT,
    search=search,
    settings=(KEY, MODEL, X_MODEL, SUBSCRIPTION_ENDPOINT, AUTH_ENDPOINT),
    availability=availability,
    setup="In pi, run `/login grok-build`; or set XAI_API_KEY.",
    providers=(API.provider, SUBSCRIPTION.provider),
    rank=20,
    slow=True,
)
