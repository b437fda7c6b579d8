"""The ChatGPT subscription's web search, through the undocumented interface that Codex uses."""

import base64
import json
from dataclasses import replace
from typing import Any

from forage.backends._responses import FAULTS, Responses
from forage.backends._responses.request import CONTEXT_SIZE, codex_root, openai_body, openai_takes_domains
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
from forage.vendors.faults import UnknownModel
from forage.vendors.queries import unapplied

FALLBACK_MODEL = "gpt-6-luna"
_DISCOVERY_SECONDS = 10.0
_FRESHNESS = {
    "live": {"external_web_access": True},
    "indexed": {"external_web_access": True, "indexed_web_access": True},
    "cached": {"external_web_access": False},
}

TOKEN = Secret(
    "api_key", help="A ChatGPT access token, for use outside pi. It expires, so give a `!command`."
)
MODEL = Setting("model", "", help="Default: the active Codex model, else the account's first.", project=True)
FRESHNESS = Setting(
    "freshness",
    "live",
    choices=tuple(_FRESHNESS),
    help="Whether the model reads any live page, only those in OpenAI's index, or only its cache.",
    project=True,
)
ENDPOINT = Endpoint("https://chatgpt.com")
CODEX = Vendor("Codex", "codex", "openai-codex", "https://chatgpt.com/backend-api", ENDPOINT, TOKEN)


def availability(ctx: Context) -> Availability | None:
    found = CODEX.availability(ctx)
    return found and replace(found, access="subscription")


async def search(query: Query, ctx: Context) -> Findings:
    connection = await CODEX.connect(ctx)
    account = _account(connection)
    ctx.conceal(account)
    headers = {"chatgpt-account-id": account, "originator": "pi", "openai-beta": "responses=experimental"}

    async def ask(model: str) -> Findings:
        body = openai_body(query, ctx, model, **_FRESHNESS[ctx.setting(FRESHNESS)])
        answer = await Responses().ask(
            ctx, connection, f"{codex_root(connection.root)}/responses", body, headers
        )
        return answer.findings(model, unapplied(query, domains=openai_takes_domains(query)))

    if chosen := ctx.setting(MODEL):
        return await ask(chosen)
    first = connection.active or (await _models(ctx, connection, headers))[0]
    try:
        return await ask(first)
    except UnknownModel:
        # A listed model can still be closed to this account or client.
        models = await _models(ctx, connection, headers)
        models.sort(key=lambda model: model == first)
        if models[0] == first:
            raise
        return await ask(models[0])


def _account(connection: Connection) -> str:
    try:
        payload = connection.key.split(".")[1]
        claims = json.loads(base64.urlsafe_b64decode(payload + "=" * (-len(payload) % 4)))
        return str(claims["https://api.openai.com/auth"]["chatgpt_account_id"])
    except (LookupError, TypeError, ValueError):
        message = f"The Codex credential from {connection.source} names no ChatGPT account."
        raise ForageError("auth", message, f"{connection.remedy} An API key works with `openai`.") from None


async def _models(ctx: Context, connection: Connection, headers: dict[str, str]) -> list[str]:
    """The account's models, best first. The list is the remembered one, so reordering it lasts."""
    remembered: dict[str, list[str]] = ctx.memory.setdefault("models", {})
    account = headers["chatgpt-account-id"]
    if not remembered.get(account):
        try:
            reply = await connection.http.get(
                f"{codex_root(connection.root)}/models",
                params={"client_version": "1.0.0"},
                headers=connection.headers({**headers, "accept": "application/json"}),
                redirects=False,
                timeout=_DISCOVERY_SECONDS,
                classify=FAULTS.classifier(connection),
            )
            remembered[account] = reply.parse_json(_listed)
        except ForageError as error:
            if error.kind in ("auth", "network", "refused", "config"):
                raise
    return remembered.get(account) or [FALLBACK_MODEL]


def _listed(body: Any) -> list[str]:
    listed = [row for row in body["models"] if row.get("visibility", "list") == "list"]
    listed.sort(key=lambda row: (row.get("priority") is None, row.get("priority") or 0))
    return [row["slug"] for row in listed]


BACKEND = Backend(
    label=CODEX.label,
    access="subscription",
    endpoint=ENDPOINT,
    search=search,
    settings=(TOKEN, MODEL, CONTEXT_SIZE, FRESHNESS),
    availability=availability,
    setup="In pi, run `/login openai-codex`.",
    providers=(CODEX.provider,),
    rank=10,
    slow=True,
)
