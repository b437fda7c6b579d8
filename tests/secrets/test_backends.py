"""Each backend's key, in every form that config takes, against a service that repeats it in every error."""

import json
from contextlib import suppress
from urllib.parse import quote

import pytest

from forage import backends
from forage.core import Auth, ForageError, Secret
from forage.diagnosis.doctor import check_backends
from forage.service.searching import search
from forage.service.x_search import x_search
from tests.support.backends import KEY, encode, fits, load_fixture
from tests.support.native import FakeHost, chatgpt_token

SECRET = "MARKED/key+<0123456789>=MARKED"
KEYED = [id for id in backends.ids() if any(isinstance(s, Secret) for s in backends.settings(id))]
SPELLINGS = {
    "plain": lambda key: json.dumps(key)[1:-1],
    "in an address": lambda key: quote(key, safe=""),
    "PHP's JSON": lambda key: key.replace("/", "\\/"),
    "Go's JSON": lambda key: key.replace("<", "\\u003c").replace(">", "\\u003e"),
    ".NET's JSON": lambda key: "".join(f"\\u{ord(c):04X}" if c in "+<>" else c for c in key),
}


def key_for(id):
    return f"{SECRET}.{chatgpt_token('MARKED-account').partition('.')[2]}" if id == "codex" else SECRET


def echoing(reply, spelled):
    """`reply` with the key added to every sentence in it, far enough in for a shortened one to cut it."""

    def change(value):
        if isinstance(value, dict):
            return {name: change(part) for name, part in value.items()}
        if isinstance(value, list):
            return [change(part) for part in value]
        sentence = isinstance(value, str) and " " in value and value[0] not in '[{"'
        return f"{value} " + f"{KEY} " * 30 if sentence else value

    status, headers, body = encode(
        reply | {part: change(reply[part]) for part in {"json", "events"} & {*reply}}
    )
    return {"status": status, "headers": headers, "body": body.replace(KEY.encode(), spelled.encode())}


@pytest.fixture
def ask(services, home):
    """One search that meets `reply`, and everything that it showed."""

    async def ask(id, reply, way=search, host=None):
        fixture, shown = load_fixture(id, services.base), []
        services.configure({f"backends.{id}.base_url": services.base})
        services.answer = lambda request: next(
            (other["reply"] for other in fixture.get("also", ()) if fits(other["request"], request)), reply
        )
        for cool_downs in (home / "store" / "state").glob("*.json"):
            assert "MARKED" not in cool_downs.read_text()
            cool_downs.unlink()
        call = services.call(host, progress=shown.append)
        try:
            result = await way(call, "asyncio timeout", **({"backend": id} if way is search else {}))
            shown += [result.as_dict(), result.failures]
        except ForageError as error:
            shown += [error.args, error.__cause__]
        return [*shown, list(call.shared.transport.activity.entries)]

    return ask


def replies_of(id, base):
    fixture = load_fixture(id, base)
    errors = [error["reply"] for error in fixture["errors"] if "retry-after" not in str(error).lower()]
    return [fixture["reply"], *errors, {"status": 400, "json": {"error": {"message": "Unknown key"}}}]


@pytest.mark.parametrize("id", KEYED)
async def test_no_reply_brings_the_key_out(id, services, ask, no_mark):
    services.configure({f"backends.{id}.api_key": key_for(id), "backends.cliproxyapi.model": "m"})
    for reply in replies_of(id, services.base):
        for spell in SPELLINGS.values():
            no_mark(await ask(id, echoing(reply, spell(key_for(id)))))
    assert all(SECRET not in request["target"] for request in services.requests)
    assert any(key_for(id) in str(request["headers"]) for request in services.requests)


@pytest.mark.parametrize("written", ["$MY_KEY", "${MY_KEY}", '!printf "%s\\nnotes" "$MY_KEY"'])
async def test_a_key_from_a_variable_or_command_is_sent_and_masked(
    written, services, ask, no_mark, monkeypatch
):
    monkeypatch.setenv("MY_KEY", SECRET)
    services.configure({"backends.exa.api_key": written})

    shown = await ask("exa", {"status": 401, "json": {"error": f"{SECRET} is unknown"}})

    assert services.requests[0]["headers"]["x-api-key"] == SECRET
    assert "[redacted] is unknown" in str(shown)
    no_mark(shown)


@pytest.mark.parametrize(
    "written", [f"!echo '{SECRET}' >&2; exit 3", f"!echo '{SECRET}'; exit 3", f"{SECRET}\nsecond line"]
)
async def test_a_key_that_cannot_be_used_is_not_quoted(written, services, ask, no_mark):
    services.configure({"backends.exa.api_key": written})
    shown = await ask("exa", {})
    assert not services.requests
    no_mark(shown)


@pytest.mark.parametrize(
    ("id", "provider", "way"),
    [
        ("codex", "openai-codex", search),
        ("openai", "openai", search),
        ("xai", "grok-build", search),
        ("xai", "grok-build", x_search),
        ("cliproxyapi", "cliproxyapi", search),
    ],
)
async def test_no_reply_brings_out_a_login_of_the_hosts(id, provider, way, services, ask, no_mark):
    services.configure({"backends.cliproxyapi.model": "m", "backends.xai.subscription_base_url": None})
    host = FakeHost({provider: ("oauth", Auth(key_for(id), {"X-Gateway-Key": "MARKED-gateway-key"}))})
    for reply in replies_of(id, services.base):
        no_mark(await ask(id, echoing(reply, f"{key_for(id)} MARKED-gateway-key"), way, host))
    assert any(key_for(id) in str(request["headers"]) for request in services.requests)


async def test_a_live_check_shows_no_key(services, no_mark):
    services.configure({f"backends.{id}.api_key": key_for(id) for id in KEYED})
    services.answer = lambda request: {"status": 401, "json": {"error": str(request["headers"].values())}}

    checks = await check_backends(services.call(), ",".join(KEYED))

    assert {check.kind for check in checks} == {"auth"}
    no_mark(checks)


async def test_a_key_follows_no_redirect_to_another_origin(services, web, no_mark):
    services.configure({f"backends.{id}.api_key": key_for(id) for id in KEYED})
    with type(web)() as other:
        for id, status in ((id, status) for id in KEYED for status in (302, 307)):
            services.answer = lambda _, status=status: {
                "status": status,
                "headers": {"location": other.url()},
            }
            with suppress(ForageError):
                await search(services.call(), "asyncio timeout", backend=id)
        assert other.requests
        no_mark([(request.target, dict(request.headers), request.body) for request in other.requests])
