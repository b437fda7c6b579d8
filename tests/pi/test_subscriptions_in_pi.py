"""pi's models and logins, as the worker asks for them."""

import json

from tests.support.pi_services import GROK_LOGIN


def test_search_follows_the_model_and_falls_through_with_a_notice(pi, services):
    pi.add_provider("anthropic", "claude-test", headers={"x-team": "blue"})
    pi.add_provider("openai", "gpt-test")
    search = ("web_search", {"query": "asyncio timeout"})

    def backend_after_switching_to(provider, model):
        session.request("set_model", provider=provider, modelId=model)
        [result] = session.run(search).results
        assert not result.failed, result.text
        return result.raw["structuredContent"]["backend"], result.text

    with pi.session() as session:
        assert backend_after_switching_to("scripted", "m")[0] == "searxng"
        assert services.asked("/anthropic") == services.asked("/openai") == []

        assert backend_after_switching_to("anthropic", "claude-test")[0] == "anthropic"
        [request] = services.asked("/anthropic")
        assert (request.headers["x-api-key"], request.headers["x-team"]) == ("key-of-anthropic", "blue")
        assert json.loads(request.body)["model"] == "claude-test"

        assert backend_after_switching_to("openai", "gpt-test")[0] == "openai"
        assert "OpenAI searches with gpt-other" in session.slash("/web model gpt-other")

        services.openai_is_down = True
        backend, text = backend_after_switching_to("openai", "gpt-test")
        assert json.loads(services.asked("/openai")[-1].body)["model"] == "gpt-other"
        assert backend == "searxng"
        assert "openai" in text and "auth" in text and services.guide in text
        assert "key-of-openai" not in json.dumps(session.seen)


def test_an_expired_grok_login_is_refreshed_and_a_revoked_one_says_so(pi, services):
    pi.configure(services.config(*services.xai))
    expired = {"grok-build": {"type": "oauth", "access": "stale", "refresh": "first-refresh", "expires": 1}}
    pi.write("auth.json", expired)

    [result] = pi.run(("x_search", {"query": "pi agent"})).results

    assert not result.failed, result.text
    [refresh] = services.forms("/auth/oauth2/token")
    assert refresh == {**GROK_LOGIN, "grant_type": "refresh_token", "refresh_token": "first-refresh"}
    assert services.asked("/grok")[0].headers["authorization"] == "Bearer refreshed-access"
    saved = json.loads((pi.agent_dir / "auth.json").read_text())["grok-build"]
    assert (saved["access"], saved["refresh"]) == ("refreshed-access", "first-refresh")

    pi.write("auth.json", expired)
    services.token_replies = [(400, {"error": "invalid_grant"})] * 3
    [result] = pi.run(("x_search", {"query": "pi agent"})).results
    assert result.failed and "/login grok-build" in result.text
