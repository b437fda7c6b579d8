"""Whose credential is spent, and where it goes."""

import pytest

from forage.core import Auth, ForageError, Model, Query
from forage.runtime import Caller, Runtime
from forage.service.searching import chooser, route, search
from tests.support.backends import encode, load_fixture
from tests.support.native import FakeHost, chatgpt_token, searched
from tests.support.web import Response, Web

VENDORS = ("anthropic", "gemini", "openai", "xai", "zai")
NATIVE = (*VENDORS, "codex", "cliproxyapi", "claude-bridge")


def native_route(call):
    return [step.backend for step in route(call) if step.backend in NATIVE]


def fixture_reply(id):
    status, headers, body = encode(load_fixture(id)["reply"])
    return Response(body, status, headers)


@pytest.fixture
def keys(home, monkeypatch):
    for name in VENDORS:
        monkeypatch.setenv(f"{name.upper()}_API_KEY", f"{name}-key-from-env")


def test_a_vendors_key_joins_auto_only_while_its_model_is_active(keys, call):
    assert native_route(call()) == []
    assert native_route(call(host=FakeHost({}, Model("google", "gemini-4")))) == ["gemini"]


def test_subscriptions_join_auto_and_no_token_is_asked_for(call):
    host = FakeHost({"openai-codex": ("oauth", ""), "grok-build": ("oauth", ""), "openai": ("oauth", "")})
    assert native_route(call(host=host)) == ["codex", "openai", "xai"]
    assert host.asked == []


def test_availability_runs_no_key_command(configure, call, tmp_path):
    configure({f"backends.{id}.api_key": f"!echo > {tmp_path / 'ran'}" for id in NATIVE[:-1]})
    assert set(chooser(call()).usable()) >= set(NATIVE[:-1])
    assert not (tmp_path / "ran").exists()


async def test_a_key_is_not_spent_unasked(keys, configure, call, web):
    from forage.backends import xai

    configure({"backends.xai.base_url": web.origin})
    with pytest.raises(ForageError, match="spent only when"):
        await xai.search(Query("q", vendor_key=False), call().context("backends.xai"))
    assert web.requests == []


@pytest.mark.parametrize(
    ("backend", "provider", "login", "name"),
    [
        ("xai", "grok-build", "oauth", "cli-chat-proxy.grok.com"),
        ("xai", "xai", "oauth", "api.x.ai"),
        ("xai", "xai", "key", "api.x.ai"),
        ("openai", "openai", "oauth", "api.openai.com"),
        ("codex", "openai-codex", "oauth", "chatgpt.com"),
        ("zai", "zai", "key", "api.z.ai"),
        ("zai", "zai-coding-cn", "key", "open.bigmodel.cn"),
    ],
)
async def test_each_login_is_meant_for_its_own_host(backend, provider, login, name, configure):
    names = []

    async def nothing_resolves(host):
        names.append(host)
        return []

    configure({f"backends.{backend}.base_url": None, "backends.xai.subscription_base_url": None})
    runtime = Runtime(resolver=nothing_resolves)
    host = FakeHost({provider: (login, chatgpt_token("acct-1"))})
    with pytest.raises(ForageError, match="could not be resolved"):
        await search(runtime.call(Caller(host=host)), "q", backend=backend)
    await runtime.aclose()
    assert set(names) == {name}


@pytest.mark.parametrize("active", [True, False])
async def test_a_gateways_key_goes_to_the_gateway(active, keys, configure, call, web):
    configure({"backends.anthropic.base_url": None, "network.allow_private": []})
    web.route("/claude/v1/messages", lambda request: fixture_reply("anthropic"))
    model = Model("anthropic", "house-model", base_url=web.url("/claude/"))
    auth = Auth("gateway-key", {"X-Team": "blue"})
    host = FakeHost({"anthropic": ("key", auth)}, model if active else None, [model])

    await search(call(host=host), "q", backend="anthropic")

    [sent] = web.requests
    assert (sent.headers["x-api-key"], sent.headers["x-team"]) == ("gateway-key", "blue")
    assert sent.json["model"] == ("house-model" if active else "claude-haiku-4-5")


async def test_a_key_in_our_config_never_goes_to_the_hosts_gateway(configure, call, web):
    configure({"backends.openai.base_url": web.origin, "backends.openai.api_key": "our-own-key"})
    web.route("/v1/responses", lambda request: searched())
    host = FakeHost(
        {"openai": ("key", "gateway-key")}, Model("openai", "house", base_url=web.url("/gateway"))
    )

    await search(call(host=host), "q")

    [sent] = web.requests
    assert (sent.headers["authorization"], sent.json["model"]) == ("Bearer our-own-key", "gpt-6-luna")


async def test_the_environments_key_follows_the_environments_gateway(keys, configure, call, web, monkeypatch):
    configure({"backends.openai.base_url": None, "network.allow_private": []})
    monkeypatch.setenv("OPENAI_BASE_URL", web.url("/gateway/v1/"))
    web.route("/gateway/v1/responses", lambda request: searched())
    await search(call(), "q", backend="openai")
    assert web.requests[0].headers["authorization"] == "Bearer openai-key-from-env"


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/"])
@pytest.mark.parametrize(("backend", "login"), [("openai", "oauth"), ("cliproxyapi", "key")])
async def test_base_url_wins_over_the_hosts_and_may_hold_the_api_path(
    backend, login, path, configure, call, web
):
    configure({f"backends.{backend}.base_url": web.url(path)})
    web.route("/v1/responses", lambda request: searched())
    host = FakeHost({backend: (login, "token")}, Model(backend, "active-model", base_url=web.url("/other")))
    result = await search(call(host=host), "q")
    assert (result.backend, web.requests[0].json["model"]) == (backend, "active-model")


async def test_a_credential_follows_no_redirect(keys, configure, call, web):
    configure({"backends.anthropic.base_url": web.origin})
    with Web() as elsewhere:
        web.redirect("/v1/messages", elsewhere.url("/"), status=307)
        with pytest.raises(ForageError):
            await search(call(), "q", backend="anthropic")
        assert elsewhere.requests == []


def test_an_anthropic_subscription_is_not_a_credential_for_anthropic(call):
    host = FakeHost({"anthropic": ("oauth", "sk-ant-oat01-x")}, Model("anthropic", "claude-opus-5"))
    assert native_route(call(host=host)) == []


async def test_an_anthropic_subscriber_with_a_key_sends_the_key(keys, configure, call, web):
    configure({"backends.anthropic.base_url": web.origin})
    web.route("/v1/messages", lambda request: fixture_reply("anthropic"))
    host = FakeHost({"anthropic": ("oauth", "sk-ant-oat01-x")}, Model("anthropic", "claude-opus-5"))
    await search(call(host=host), "q")
    assert (web.requests[0].headers["x-api-key"], host.asked) == ("anthropic-key-from-env", [])


@pytest.mark.parametrize(
    "auth", [Auth("sk-ant-oat01-x"), Auth(headers={"Authorization": "Bearer sk-ant-oat01-x"})]
)
async def test_a_subscription_token_passed_off_as_a_key_is_not_sent(auth, configure, call, web):
    configure({"backends.anthropic.base_url": web.origin})
    with pytest.raises(ForageError, match="claude-bridge"):
        await search(call(host=FakeHost({"anthropic": ("key", auth)})), "q", backend="anthropic")
    assert web.requests == []


async def test_zai_uses_the_active_sites_key_at_the_hosts_address(keys, configure, call, web):
    configure({"backends.zai.base_url": None, "network.allow_private": []})
    web.reply("/api/mcp/web_search_prime/mcp", json={"success": False, "code": 1113, "msg": "No balance"})
    model = Model("zai-coding-cn", "glm-5.4", base_url=web.url("/api/coding/paas/v4"))
    with pytest.raises(ForageError, match="No balance"):
        await search(call(host=FakeHost({"zai-coding-cn": ("key", "cn-key")}, model)), "q", backend="zai")
    assert [sent.headers["authorization"] for sent in web.requests] == ["Bearer cn-key"]
