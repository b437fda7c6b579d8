"""Which backends a search reaches, over loopback."""

import asyncio
import json
import subprocess
import sys
import time
from itertools import pairwise

import pytest

from forage.core import ForageError, Host, Model
from forage.routing import walk
from forage.service.searching import route, search
from tests.support.backends import KEY, STALL, load_fixture
from tests.support.home import NOWHERE

KEYLESS = ["exa-free", "tavily", "firecrawl", "parallel", "keenable", "duckduckgo", "bing", "bing-html"]
QUERY = "asyncio timeout"
DOWN = {"status": 503}


class Pi(Host):
    def __init__(self, provider, **logins):
        self._model, self._logins = Model(provider, "some-model"), logins

    model = property(lambda self: self._model)
    logins = property(lambda self: self._logins)


def limited(seconds):
    return {"status": 429, "headers": {"retry-after": str(seconds)}}


def outcome(result):
    return result.backend, [(failure.backend, failure.kind) for failure in result.failures]


def chain(call):
    return [step.backend for step in route(call)]


async def failing(call, **arguments):
    with pytest.raises(ForageError) as raised:
        await search(call, QUERY, **arguments)
    return raised.value


@pytest.fixture
def quick_hedge(monkeypatch):
    monkeypatch.setattr(walk, "HEDGE_UNKNOWN", 0.1)


def test_with_no_setup_auto_is_the_keyless_chain(services):
    assert chain(services.call()) == KEYLESS


def test_the_model_then_subscriptions_then_own_services_come_first(services, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "BRAVE_SEARCH_API_KEY", "FIRECRAWL_API_KEY"):
        monkeypatch.setenv(name, KEY)
    services.configure({}, searxng=True)

    found = chain(services.call(Pi("anthropic", **{"openai-codex": "oauth"})))

    assert found[:6] == ["anthropic", "codex", "searxng", "brave", "firecrawl", "exa-free"]
    assert "openai" not in found


def test_search_order_is_the_whole_chain_and_may_spend_a_vendor_key(services, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    services.configure({"search.order": ["Bing_HTML", "brave", "openai"]})
    assert chain(services.call(Pi("anthropic", anthropic="key"))) == ["bing-html", "openai"]


async def test_an_order_with_nothing_set_up_says_what_to_set(services):
    services.configure({"search.order": ["brave"]})
    error = await failing(services.call())
    assert error.kind == "config"
    assert "BRAVE_SEARCH_API_KEY" in error.hint


async def test_auto_falls_through_and_reports_every_attempt(services):
    services.play("exa-free", {"status": 429})
    services.play("tavily", {"status": 401})
    services.play("firecrawl", {"status": 400})
    services.play("parallel", {"body": "{"})

    result = await search(services.call(), QUERY)

    failures = [
        ("exa-free", "quota"),
        ("tavily", "blocked"),
        ("firecrawl", "bad_request"),
        ("parallel", "bad_reply"),
    ]
    assert outcome(result) == ("keenable", failures)
    assert services.asked == KEYLESS[:5]
    assert all(f"{id} failed ({kind})" in result.text for id, kind in failures)


async def test_when_all_fail_the_error_lists_each(services):
    for id in KEYLESS:
        services.play(id, DOWN)
    error = await failing(services.call())
    assert error.kind == "transient"
    assert all(f"- {id} (transient)" in error.message for id in KEYLESS)


@pytest.mark.parametrize(("status", "kind"), [(401, "auth"), (400, "bad_request")])
async def test_a_mistake_in_the_users_own_setup_stops_auto(services, status, kind):
    services.configure({"backends.exa.api_key": KEY})
    services.play("exa", {"status": status})
    assert (await failing(services.call())).kind == kind
    assert services.asked == ["exa"]


async def test_any_failure_of_the_active_models_search_falls_through(services, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    services.play("anthropic", {"status": 401, "json": {"error": {"message": f"bad key {KEY}"}}})

    result = await search(services.call(Pi("anthropic")), QUERY)

    assert outcome(result) == ("exa-free", [("anthropic", "auth")])
    assert KEY not in result.text + "".join(path.read_text() for path in services.store.rglob("*.json"))


async def test_fallback_on_narrows_what_falls_through(services):
    services.configure({"search.fallback_on": ["quota"]})
    services.play("exa-free", {"status": 429})
    services.play("tavily", DOWN)

    error = await failing(services.call())

    assert (error.kind, services.asked) == ("transient", ["exa-free", "tavily"])
    assert "exa-free (quota)" in error.message


async def test_a_named_backend_is_strict_and_its_failure_lists_the_others(services):
    services.play("bing-html", DOWN)
    error = await failing(services.call(), backend=" Bing_HTML ")
    assert services.asked == ["bing-html"]
    assert "duckduckgo" in error.hint
    assert "brave" not in error.hint


@pytest.mark.parametrize(
    ("name", "kind", "hint"),
    [
        ("brave", "auth", "BRAVE_SEARCH_API_KEY"),
        ("searxng", "config", "SEARXNG_URL"),
        ("duckduck", "bad_request", "duckduckgo"),
        ("auto,bing", "bad_request", "alone"),
    ],
)
async def test_a_backend_that_cannot_be_used_costs_no_request(services, name, kind, hint):
    error = await failing(services.call(), backend=name)
    assert (error.kind, services.asked) == (kind, [])
    assert hint in error.hint


async def test_several_backends_merge_and_show_who_found_what(services):
    rows = [{"url": "https://only.example/"}, {"url": "http://www.blog.example/cancel/"}]
    services.play("tavily", {"json": {"results": rows}})
    services.play("parallel", DOWN)

    result = await search(services.call(), QUERY, backend="keenable,tavily,parallel,brave")

    assert outcome(result) == ("keenable,tavily", [("parallel", "transient"), ("brave", "auth")])
    assert [(source["url"], source["found_by"]) for source in result.as_dict()["sources"]] == [
        ("https://blog.example/cancel", ["keenable", "tavily"]),
        ("https://docs.example/asyncio", ["keenable"]),
        ("https://only.example/", ["tavily"]),
    ]
    assert "found by keenable, tavily" in result.text


async def test_auto_goes_on_when_the_filters_leave_nothing(services):
    services.configure({"search.order": ["parallel", "tavily"]})
    services.play("tavily", {"json": {"results": [{"url": "https://rare.example/"}]}}, DOWN)

    found = await search(services.call(), QUERY, domains=["rare.example"])
    nothing = await search(services.call(), QUERY, domains=["rare.example"])

    assert outcome(found) == ("tavily", [("parallel", "unsupported")])
    assert (nothing.backend, nothing.hits) == ("parallel", ())
    assert "2 of its results were left out" in nothing.text


async def test_a_summary_of_barred_sources_alone_is_no_answer(services):
    services.configure({"search.order": ["tavily", "keenable"], "network.deny_domains": ["barred.example"]})
    services.configure({"backends.tavily.api_key": "tavily-key-0123456789"})
    services.play(
        "tavily", {"json": {"answer": "So it says.", "results": [{"url": "https://barred.example/"}]}}
    )

    assert outcome(await search(services.call(), QUERY)) == ("keenable", [("tavily", "unsupported")])


async def test_a_slow_free_backend_is_overtaken(services, quick_hedge):
    services.play("exa-free", STALL)
    assert outcome(await search(services.call(), QUERY)) == ("tavily", [("exa-free", "timeout")])


async def test_a_slow_backend_still_wins_when_its_hedge_fails(services, quick_hedge):
    services.configure({"search.order": ["keenable", "tavily"]})
    services.play("keenable", load_fixture("keenable")["reply"] | {"delay": 0.6})
    services.play("tavily", DOWN)
    assert outcome(await search(services.call(), QUERY)) == ("keenable", [("tavily", "transient")])


@pytest.mark.parametrize(
    "config",
    [
        {"search.order": ["tavily", "keenable"], "backends.tavily.api_key": KEY},
        {"search.order": ["tavily", "exa"], "backends.exa.api_key": KEY},
        {"search.order": ["tavily", "keenable"], "search.hedge": False},
    ],
    ids=["paid first", "paid next", "switched off"],
)
async def test_no_hedge_involves_a_paid_quota(services, quick_hedge, config):
    services.configure(config)
    services.play("tavily", load_fixture("tavily")["reply"] | {"delay": 0.4})
    await search(services.call(), QUERY)
    assert services.asked == ["tavily"]


async def test_a_stalled_backend_leaves_time_for_the_next(services):
    services.configure({"search.timeout": 2, "backends.exa.api_key": KEY})
    services.play("exa", STALL)
    assert outcome(await search(services.call(), QUERY)) == ("exa-free", [("exa", "timeout")])


async def test_one_deadline_ends_a_chain_that_stalls_throughout(services):
    services.configure({"search.timeout": 0.5})
    for id in KEYLESS:
        services.play(id, STALL)
    async with asyncio.timeout(3):
        assert (await failing(services.call())).kind == "timeout"


async def test_cancelling_ends_every_running_attempt(services, quick_hedge):
    services.configure({"search.order": ["exa-free", "tavily"]})
    services.play("exa-free", STALL)
    services.play("tavily", STALL)
    task = asyncio.ensure_future(search(services.call(), QUERY))
    while len(services.asked) < 2:
        await asyncio.sleep(0.02)

    task.cancel()

    with pytest.raises(asyncio.CancelledError):
        await task
    assert not [other for other in asyncio.all_tasks() if "ask" in other.get_coro().__qualname__.split(".")]


async def test_a_cool_down_and_duckduckgos_pace_reach_another_process(services):
    services.configure({"search.order": ["exa-free", "duckduckgo", "bing"]})
    services.play("exa-free", {"status": 429})
    await search(services.call(), QUERY)

    command = [sys.executable, "-m", "forage", "search", QUERY, "--json"]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, check=True)

    assert services.asked == ["exa-free", "duckduckgo", "bing"]
    assert [failure["backend"] for failure in json.loads(done.stdout)["failures"]] == [
        "exa-free",
        "duckduckgo",
    ]
    assert "cooling down" in route(services.call())[0].resting


async def test_processes_that_start_together_give_duckduckgo_one_search(services):
    services.configure({"search.order": ["duckduckgo", "bing"]})
    command = [sys.executable, "-m", "forage", "search", QUERY]

    await asyncio.gather(*(asyncio.to_thread(subprocess.run, command, capture_output=True) for _ in range(3)))

    assert sorted(services.asked) == ["bing", "bing", "duckduckgo"]


async def test_adding_a_key_lifts_a_keyless_cool_down(services, monkeypatch):
    services.play("tavily", limited(900), load_fixture("tavily")["reply"])
    await failing(services.call(), backend="tavily")
    resting = await failing(services.call(), backend="tavily")
    assert (resting.kind, services.asked) == ("quota", ["tavily"])
    assert "15 min" in resting.message

    monkeypatch.setenv("TAVILY_API_KEY", KEY)

    assert (await search(services.call(), QUERY, backend="tavily")).hits


async def test_a_guessed_cool_down_gives_way_when_nobody_else_answers(services):
    services.configure({"search.order": ["tavily", "keenable"]})
    services.play("tavily", {"status": 429}, load_fixture("tavily")["reply"])
    services.play("keenable", load_fixture("keenable")["reply"], DOWN)

    backends = [(await search(services.call(), QUERY)).backend for _ in range(3)]

    assert backends == ["keenable", "tavily", "tavily"]
    assert services.asked == ["tavily", "keenable", "keenable", "tavily", "tavily"]


async def test_a_challenge_is_not_retried_early_but_unrelated_results_are(services):
    services.play("bing-html", {"body": '<div class="captcha"></div>'})
    for _ in range(2):
        assert (await failing(services.call(), backend="bing-html")).kind == "blocked"
    with pytest.raises(ForageError, match="unrelated"):
        await search(services.call(), "sourdough starter recipe", backend="bing")

    await search(services.call(), QUERY, backend="bing")

    assert services.asked == ["bing-html", "bing", "bing"]


async def test_a_backend_that_keeps_failing_is_tried_last(services):
    services.configure({"search.order": ["tavily", "keenable"]})
    services.play("tavily", DOWN)
    for _ in range(4):
        result = await search(services.call(), QUERY)
    assert services.asked.count("tavily") == 3
    assert result.failures[0].skipped


async def test_a_batch_keeps_to_the_rate_that_brave_states(services):
    services.configure({"backends.brave.api_key": KEY})
    services.play("brave", load_fixture("brave")["reply"] | {"headers": {"x-ratelimit-limit": "5, 0"}})
    call, started = services.call(), time.monotonic()

    await asyncio.gather(*(search(call, f"{QUERY} {n}", backend="brave") for n in range(4)))

    assert services.asked == ["brave"] * 4
    assert services.requests[-1]["time"] - started >= 3 / 5


async def test_a_short_retry_after_is_waited_out_and_spaces_the_batch(services):
    services.play("keenable", *[limited(0.3)] * 3, load_fixture("keenable")["reply"])
    call = services.call()

    results = await asyncio.gather(*(search(call, f"{QUERY} {n}", backend="keenable") for n in range(3)))

    assert all(result.hits for result in results)
    assert services.requests[-1]["time"] - services.requests[0]["time"] >= 0.9


async def test_a_service_that_never_stops_refusing_is_tried_three_times(services):
    services.play("keenable", limited(0.1))
    assert (await failing(services.call(), backend="keenable")).kind == "quota"
    times = [request["time"] for request in services.requests]
    assert len(times) == 3
    assert all(later - earlier >= 0.1 for earlier, later in pairwise(times))


@pytest.mark.parametrize("junk", [b"", b"\xff{", b"[]", b'{"accounts": {"x": {"starts": "soon"}}}'])
async def test_a_damaged_state_file_is_started_afresh(services, junk):
    state = services.call().store.state
    state.mkdir(parents=True, exist_ok=True)
    (state / "search-1.json").write_bytes(junk)
    assert (await search(services.call(), QUERY)).backend == "exa-free"


async def test_an_unwritable_store_loses_neither_results_nor_cool_downs(services, tmp_path):
    (tmp_path / "file").touch()
    services.configure({"store.dir": str(tmp_path / "file" / "store")})
    services.play("exa-free", {"status": 429})

    results = [await search(services.call(), QUERY) for _ in range(2)]

    assert all(result.hits and "not recorded" in result.text for result in results)
    assert services.asked == ["exa-free", "tavily", "tavily"]


async def test_search_can_be_switched_off(services):
    services.configure({"search.enabled": False})
    assert ((await failing(services.call())).kind, services.asked) == ("config", [])


async def test_backends_that_rest_share_one_line_and_are_not_offered_instead(services):
    services.play("exa-free", limited(900))
    services.play("tavily", limited(900))
    services.play("keenable", DOWN)
    await search(services.call(), QUERY)

    result = await search(services.call(), QUERY)
    error = await failing(services.call(), backend="keenable")

    assert result.text.endswith("\nSkipped for now: exa-free (quota), tavily (quota).")
    assert "firecrawl" in error.hint
    assert "tavily" not in error.hint


@pytest.mark.parametrize("id", ["tavily", "firecrawl"])
async def test_a_refusal_names_the_way_to_set_or_replace_the_key(services, id):
    services.play(id, {"status": 403})
    keyless = await failing(services.call(), backend=id)
    services.configure({f"backends.{id}.api_key": KEY})
    keyed = await failing(services.call(), backend=id)

    assert (keyless.kind, keyed.kind) == ("blocked", "auth")
    assert f"Set {id.upper()}_API_KEY" in keyless.hint
    assert f"forage config set backends.{id}.api_key" in keyed.hint


async def test_a_limit_beyond_a_results_page_is_reported(services):
    short, long = [await search(services.call(), QUERY, backend="bing", limit=limit) for limit in (10, 20)]
    assert not short.notes
    assert f"limit was not reached: bing gave only {len(long.hits)}." in long.text


async def test_a_key_in_an_unset_variable_is_reported(services):
    services.configure({"search.order": ["brave", "tavily"], "backends.brave.api_key": "$NO_SUCH_KEY"})
    result = await search(services.call(), QUERY)
    assert outcome(result) == ("tavily", [("brave", "auth")])
    assert "$NO_SUCH_KEY" in result.text


async def test_a_network_error_that_stops_the_chain_names_its_backend(services):
    services.configure({"search.order": ["bing", "tavily"], "search.fallback_on": []})
    services.configure({"backends.bing.base_url": NOWHERE})
    assert (await failing(services.call())).message.startswith("bing failed: ")
