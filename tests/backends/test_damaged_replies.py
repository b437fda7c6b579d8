"""Each backend's successful JSON or event stream, cut anywhere or with any one part changed."""

import json
from contextlib import suppress
from types import SimpleNamespace

import pytest

from forage import backends
from forage.backends import claude_bridge
from forage.core import Completed, ForageError, Query
from forage.service.searching import present
from forage.vendors import claude
from tests.support.backends import encode, fits, load_fixture
from tests.support.damage import reshaped, some


def structured():
    for id in backends.ids():
        fixture = load_fixture(id)
        for index, case in enumerate((fixture, *fixture.get("variants", ()))):
            if {"json", "events"} & set(case.get("reply", ())) and (index == 0 or "config" in case):
                yield pytest.param(id, index, id=f"{id}-{index}")


@pytest.fixture
def backend(id, variant, services, monkeypatch):
    """`ask` skips routing, whose cool-downs would keep later replies from being asked for."""
    fixture = load_fixture(id, services.base)
    fixture |= (fixture, *fixture.get("variants", ()))[variant]
    for name, value in fixture.get("env", {}).items():
        monkeypatch.setenv(name, value)
    services.configure({f"backends.{id}.base_url": services.base} | fixture.get("config", {}))
    call = services.call()

    async def ask(body):
        def answer(request):
            others = (other["reply"] for other in fixture.get("also", ()) if fits(other["request"], request))
            return next(others, {"headers": encode(fixture["reply"])[1], "body": body})

        services.answer = answer
        findings = await backends.load(id).search(Query("asyncio timeout"), call.context(f"backends.{id}"))
        return await present(call, "asyncio timeout", id, findings)

    return SimpleNamespace(ask=ask, reply=fixture["reply"])


@pytest.mark.parametrize(("id", "variant"), list(structured()))
async def test_a_reply_cut_anywhere_fails_or_has_lost_nothing(backend):
    body = encode(backend.reply)[2]
    whole = await backend.ask(body)
    assert whole.hits
    for end in some(range(len(body)), 6):
        try:
            result = await backend.ask(body[:end])
        except ForageError as error:
            assert error.kind in ("bad_reply", "transient"), body[:end]
            assert error.hint
        else:
            assert (result.hits, result.answer) == (whole.hits, whole.answer), body[:end]


@pytest.mark.parametrize(("id", "variant"), list(structured()))
async def test_a_reply_of_another_shape_gives_web_addresses_or_an_error(backend):
    streamed = "events" in backend.reply
    for changed in some(reshaped(backend.reply["events" if streamed else "json"]), 15):
        body = "".join(f"data: {json.dumps(e)}\n\n" for e in changed) if streamed else json.dumps(changed)
        try:
            result = await backend.ask(body)
        except ForageError as error:
            assert error.hint, body
            str(error).encode()
        else:
            assert all(hit.url.startswith(("http://", "https://")) for hit in result.hits), body
            json.dumps(result.as_dict(), ensure_ascii=False).encode()


def test_claude_codes_lines_in_any_shape_give_web_addresses_or_an_error():
    lines = [json.loads(line) for line in load_fixture("claude-bridge")["reply"]["body"].splitlines()]
    answered = 0
    for changed in reshaped(lines):
        output = "\n".join(map(json.dumps, changed)).encode()
        with suppress(ForageError):
            answer = claude_bridge.parse(claude._read(Completed(0, output, ""), "WebSearch"))
            assert all(url.startswith("https://") for url in answer.urls)
            answered += 1
    assert answered
