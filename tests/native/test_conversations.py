"""Searches that take more than one request, or a choice of model."""

import json
import threading

import pytest

from forage.core import ForageError, Model
from forage.service.searching import search
from tests.support.native import FakeHost, chatgpt_token, in_turn, searched
from tests.support.web import Response

CODEX = "/backend-api/codex"
NOT_FOR_YOU = Response(status=400, json={"detail": "The model is not supported when using Codex."})


def models_asked(web):
    return [sent.json["model"] for sent in web.requests if sent.method == "POST"]


@pytest.fixture
def codex(configure, call, web):
    configure({"backends.codex.base_url": web.origin})
    listed = [{"slug": f"gpt-{n}", "visibility": "list", "priority": n} for n in (3, 1, 2)]
    web.reply(f"{CODEX}/models", json={"models": listed})
    web.route(f"{CODEX}/responses", lambda request: searched())

    def ask(account="acct-1", model=None):
        host = FakeHost({"openai-codex": ("oauth", chatgpt_token(account))}, model)
        return search(call(host=host), "q", backend="codex")

    return ask


async def test_codex_discovers_models_once_for_each_account(codex, web):
    for account in ("acct-1", "acct-1", "acct-2"):
        await codex(account)
    assert [sent.headers["chatgpt-account-id"] for sent in web.seen(f"{CODEX}/models")] == [
        "acct-1",
        "acct-2",
    ]


async def test_codex_moves_on_from_a_model_that_is_refused_and_remembers(codex, web):
    web.route(f"{CODEX}/responses", in_turn(NOT_FOR_YOU, searched()))
    await codex()
    await codex()
    assert models_asked(web) == ["gpt-1", "gpt-2", "gpt-2"]


async def test_codex_tries_the_active_model_and_only_one_other(codex, web):
    web.route(f"{CODEX}/responses", in_turn(NOT_FOR_YOU))
    with pytest.raises(ForageError) as raised:
        await codex(model=Model("openai-codex", "gpt-active"))
    assert (raised.value.kind, models_asked(web)) == ("bad_request", ["gpt-active", "gpt-1"])


async def test_codex_searches_even_when_discovery_fails(codex, web):
    web.reply(f"{CODEX}/models", status=500)
    await codex()
    assert models_asked(web) == ["gpt-6-luna"]


async def test_codex_explains_an_api_key_given_as_its_token(configure, call, web):
    configure({"backends.codex.base_url": web.origin, "backends.codex.api_key": "sk-proj-abcdef"})
    with pytest.raises(ForageError, match="names no ChatGPT account"):
        await search(call(), "q", backend="codex")
    assert web.requests == []


async def test_a_stream_reports_progress_before_it_ends(configure, call, web):
    configure({"backends.openai.base_url": web.origin, "backends.openai.api_key": "key"})
    steps, heard = [], threading.Event()
    found, message = searched(call={"type": "web_search_call", "action": {"query": "超时"}}).json["output"]

    def stream(request):
        def send(event):
            for byte in f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n".encode():
                request.write(bytes([byte]))

        request.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
        send({"type": "response.web_search_call.searching"})
        send({"type": "response.output_item.done", "item": found})
        if heard.wait(10):
            send({"type": "response.output_text.delta", "delta": "It"})
            send({"type": "response.output_text.delta", "delta": " cancels."})
            send({"type": "response.output_item.done", "item": message})
            send({"type": "response.completed", "response": {}})
            request.write(b"data: [DONE]\n\n")

    def progress(text):
        steps.append(text)
        if "超时" in text:
            heard.set()

    web.route("/v1/responses", stream)
    result = await search(call(progress=progress), "q", backend="openai")
    assert result.answer == "It cancels.[1]"
    assert steps[-3:] == ["Searching the web", "Searched for 超时", "Writing the answer"]


@pytest.fixture
def grok(configure, call, web):
    configure({"backends.xai.base_url": web.origin, "backends.xai.subscription_base_url": web.url("/proxy")})
    web.route("/*", lambda request: searched())
    return lambda credentials: search(call(host=FakeHost(credentials)), "q", backend="xai")


async def test_the_grok_subscription_comes_before_a_key(grok, web):
    await grok({"grok-build": ("oauth", "grant"), "xai": ("key", "api-key")})
    [sent] = web.requests
    assert (sent.path, sent.headers["authorization"]) == ("/proxy/v1/responses", "Bearer grant")
    assert sent.headers.get_all("user-agent") == ["grok-shell/1.0.13"]
    assert sent.headers["x-grok-model-override"] == sent.json["model"] == "grok-4.6"


async def test_base_url_alone_moves_the_grok_subscription_too(grok, configure, web):
    configure({"backends.xai.subscription_base_url": None})
    await grok({"grok-build": ("oauth", "grant")})
    assert [sent.path for sent in web.requests] == ["/v1/responses"]


async def test_a_used_up_grok_subscription_does_not_spend_the_key(grok, web):
    web.reply("/proxy/*", status=429, json={"code": "subscription:free-usage-exhausted"})
    with pytest.raises(ForageError) as raised:
        await grok({"grok-build": ("oauth", "grant"), "xai": ("key", "api-key")})
    assert (raised.value.kind, len(web.requests)) == ("quota", 1)


async def test_grok_learns_the_version_that_the_proxy_wants(grok, web):
    outdated = "Your Grok CLI version (1.0.13) is outdated. Please update to version 1.2.0 or later"
    web.route("/proxy/*", in_turn(Response(status=426, json={"error": outdated}), searched()))
    for _ in range(2):
        await grok({"grok-build": ("oauth", "grant")})
    assert [sent.headers["x-grok-client-version"] for sent in web.requests] == ["1.0.13", "1.2.0", "1.2.0"]


@pytest.mark.parametrize("tokens", [("stale",), ("stale", "fresh")])
async def test_a_refused_grok_token_is_retried_only_with_a_new_one(tokens, grok, web):
    web.reply("/proxy/*", status=403, json={"code": "bad-credentials"})
    with pytest.raises(ForageError, match="/login grok-build"):
        await grok({"grok-build": ("oauth", *tokens)})
    assert [sent.headers["authorization"] for sent in web.requests] == [f"Bearer {t}" for t in tokens]


async def test_pis_own_xai_login_is_accepted_and_its_refusal_points_to_grok_build(grok, web):
    web.reply("/v1/responses", status=429, json={"code": "resource-exhausted"})
    with pytest.raises(ForageError, match="/login grok-build"):
        await grok({"xai": ("oauth", "token")})
    assert web.requests[0].headers["authorization"] == "Bearer token"


@pytest.mark.parametrize(
    ("configured", "active", "used"),
    [("mine", "current", "mine"), (None, "current", "current"), (None, None, "gpt-6.1-sol")],
)
async def test_cliproxyapi_chooses_a_model_over_pis_connection(
    configured, active, used, configure, call, web
):
    configure({"backends.cliproxyapi.model": configured, "backends.cliproxyapi.provider": "cpa"})
    configure({"network.allow_private": []})
    web.route(f"{CODEX}/responses", lambda request: searched())
    base_url = web.url("/backend-api/")
    catalogue = [Model("cpa", id, base_url=base_url) for id in ("kimi", "grok-4.6", "gpt-6.1-sol")]
    host = FakeHost(
        {"cpa": ("key", "cpa-key")}, active and Model("cpa", active, base_url=base_url), catalogue
    )

    result = await search(call(host=host), "q")

    assert (result.backend, models_asked(web)) == ("cliproxyapi", [used])
    assert web.requests[0].headers["authorization"] == "Bearer cpa-key"


async def test_cliproxyapi_says_when_no_model_can_search(configure, call, web):
    configure({"backends.cliproxyapi.base_url": web.origin, "backends.cliproxyapi.api_key": "key"})
    web.reply("/v1/models", json={"data": [{"id": "kimi"}]})
    with pytest.raises(ForageError, match=r"backends\.cliproxyapi\.model"):
        await search(call(), "q", backend="cliproxyapi")


RESULT = {"type": "web_search_tool_result", "content": [{"url": "https://docs.example/a"}]}


async def test_anthropic_resumes_a_paused_turn(configure, call, web):
    configure({"backends.anthropic.base_url": web.origin, "backends.anthropic.api_key": "key"})
    paused = [{"type": "server_tool_use", "id": "s1"}]
    text = {"type": "text", "text": "Yes.", "citations": [{"url": "https://docs.example/a"}]}
    turns = ({"stop_reason": "pause_turn", "content": paused}, {"content": [RESULT, text]})
    web.route("/v1/messages", in_turn(*(Response(json=turn) for turn in turns)))

    result = await search(call(), "q", backend="anthropic")

    first, second = (sent.json for sent in web.requests)
    assert second == {**first, "messages": [*first["messages"], {"role": "assistant", "content": paused}]}
    assert result.answer == "Yes.[1]"


async def test_anthropic_gives_what_it_has_after_endless_pauses(configure, call, web):
    configure({"backends.anthropic.base_url": web.origin, "backends.anthropic.api_key": "key"})
    web.reply("/v1/messages", json={"stop_reason": "pause_turn", "content": [RESULT]})
    result = await search(call(), "q", backend="anthropic")
    assert (len(web.requests), len(result.hits)) == (4, 1)
    assert "incomplete" in result.text


async def test_gemini_merges_redirects_to_one_page_and_keeps_a_dead_one(configure, call, web):
    configure({"backends.gemini.base_url": web.origin, "backends.gemini.api_key": "key"})
    uris = [web.redirect(f"/grounding-api-redirect/{n}", "https://docs.example/a") for n in "12"]
    uris.append(web.url("/grounding-api-redirect/dead"))
    grounding = {
        "groundingChunks": [{"web": {"uri": uri}} for uri in uris],
        "groundingSupports": [{"segment": {"endIndex": 4}, "groundingChunkIndices": [0, 1, 2]}],
    }
    candidate = {"content": {"parts": [{"text": "Yes."}]}, "groundingMetadata": grounding}
    web.reply("/v1beta/*", json={"candidates": [candidate]})

    result = await search(call(), "q", backend="gemini")

    assert (result.answer, [hit.url for hit in result.hits]) == (
        "Yes.[1][2]",
        ["https://docs.example/a", uris[2]],
    )
