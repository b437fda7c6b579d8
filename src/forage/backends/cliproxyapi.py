"""The search of whichever model a CLIProxyAPI server fronts, over the connection that pi already has."""

from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from forage.backends._responses import FAULTS, Responses
from forage.backends._responses.request import codex_root, search_body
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
    remedies,
)
from forage.vendors.connection import Connection, Vendor
from forage.vendors.queries import unapplied

ORIGIN = "http://127.0.0.1:8317"
_CAN_SEARCH = ("gemini-3.8-flash-high", "gpt-5.6-*", "gpt-6[-.]*", "grok-*", "gpt-5.5")

KEY = Secret("api_key", env="CLIPROXYAPI_API_KEY", help="One of the server's `api-keys`, for use outside pi.")
MODEL = Setting(
    "model", "", help="Default: the active CLIProxyAPI model, else one that can search.", project=True
)
PROVIDER = Setting("provider", "cliproxyapi", help="The provider's id in pi, if you renamed it.")
ENDPOINT = Endpoint(ORIGIN, help=f"The server. Default: pi's, else {ORIGIN}.")
SERVER = Vendor(
    "CLIProxyAPI",
    "cliproxyapi",
    PROVIDER.default,
    f"{ORIGIN}/v1",
    ENDPOINT,
    KEY,
    gateway_variable="CLIPROXYAPI_BASE_URL",
)


def _server(ctx: Context) -> Vendor:
    return replace(SERVER, provider=ctx.setting(PROVIDER))


def availability(ctx: Context) -> Availability | None:
    found = _server(ctx).availability(ctx)
    return found and replace(found, access="subscription")


async def search(query: Query, ctx: Context) -> Findings:
    server = _server(ctx)
    connection = await server.connect(ctx)
    if base := ctx.setting(ENDPOINT).rstrip("/"):
        connection = replace(connection, root=ORIGIN + _api_root(base).removeprefix(base))
    else:
        connection = replace(
            connection, root=_api_root(connection.root), http=ctx.http.trusting(connection.root)
        )
    active = ctx.host.model.id if ctx.host.model and server.is_active(ctx) else ""
    model = ctx.setting(MODEL) or active or await _capable_model(ctx, connection, server.provider)
    url = f"{connection.root}/responses"
    answer = await Responses(citations_prove=True).ask(ctx, connection, url, search_body(query, model, {}))
    return answer.findings(model, unapplied(query))


def _api_root(root: str) -> str:
    return codex_root(root) if "/backend-api" in root else root.removesuffix("/v1") + "/v1"


async def _capable_model(ctx: Context, connection: Connection, provider: str) -> str:
    if model := _first_capable([model.id for model in await ctx.host.models(provider)]):
        return model
    reply = await connection.http.get(
        connection.root.replace("/backend-api/codex", "/v1") + "/models",
        params={"client_version": "cpa"},
        headers=connection.headers(),
        redirects=False,
        classify=FAULTS.classifier(connection),
    )
    if model := reply.parse_json(_capable_in_catalogue):
        return model
    raise ForageError(
        "unsupported",
        "CLIProxyAPI lists no model that is known to search.",
        hint=f"Name one with {remedies.command('set', 'backends.cliproxyapi.model', 'NAME')}.",
    )


def _first_capable(models: list[str]) -> str:
    return next((model for pattern in _CAN_SEARCH for model in models if fnmatchcase(model, pattern)), "")


def _capable_in_catalogue(body: Any) -> str:
    rows = body["models"] if "models" in body else body["data"]
    can = {
        row.get("slug") or row["id"]: (row.get("cpa_capabilities") or {}).get("web_search") for row in rows
    }
    declared = [model for model in can if can[model]]
    unknown = [model for model in can if can[model] is None]
    return _first_capable(declared) or next(iter(declared), "") or _first_capable(unknown)


BACKEND = Backend(
    label=SERVER.label,
    access="subscription",
    endpoint=ENDPOINT,
    search=search,
    settings=(KEY, MODEL, PROVIDER),
    availability=availability,
    setup="Connect pi's CLIProxyAPI provider, or set CLIPROXYAPI_API_KEY.",
    providers=(SERVER.provider,),
    rank=30,
    slow=True,
)
