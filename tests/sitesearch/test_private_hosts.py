from pathlib import Path

import pytest

from forage import ForageError
from forage.config import hosts
from tests.support.web import Response, Web

TOKEN = "t0ken-0123456789abcdef"


@pytest.fixture
def private(web, configure, monkeypatch):
    monkeypatch.setenv("DOCS_TOKEN", f"Bearer {TOKEN}")
    with configure().open("a") as config:
        config.write(
            f'\n[hosts."127.0.0.1:{web.port}"]\ncookie = "sid=c00kie"\nheaders.X-Auth = "$DOCS_TOKEN"\n'
        )

    def guarded(request):
        if (request.headers["X-Auth"], request.headers["Cookie"]) != (f"Bearer {TOKEN}", "sid=c00kie"):
            return Response("Log in", 401)
        return Response(f"<h1>Lamps</h1><p>The lantern burns oil.</p><p>You are {TOKEN}.</p>")

    return web.route("/docs/", guarded)


async def test_a_private_site_is_fetched_and_asked_without_its_secret_showing(client, private, home):
    assert "burns oil" in (await client.search("lantern", site=private)).text
    assert "burns oil" in (await client.fetch(private)).text
    stored = [file for file in (home / "store").rglob("*") if file.is_file()]
    assert not [file for file in stored if TOKEN.encode() in file.read_bytes()]


async def test_credentials_never_cross_to_another_origin(client, private, web):
    with Web() as other:
        web.redirect("/away/", other.reply("/", "<h1>Lamps</h1><p>The lantern burns gas.</p>"))
        await client.fetch(web.url("/away/"))
        await client.search("lantern", site=web.url("/away/"))
        assert [r.path for r in other.requests if r.headers["Cookie"] or r.headers["X-Auth"]] == []


async def test_a_site_that_wants_a_login_says_where_it_goes(client, web):
    with pytest.raises(ForageError, match="`hosts`"):
        await client.search("lantern", site=web.reply("/docs/", status=401))


async def test_a_host_with_credentials_is_not_public_and_a_project_gives_none(call, configure, tmp_path):
    async def public(host):
        return ["93.184.216.34"]

    with configure().open("a") as config:
        config.write('\n[hosts."docs.example"]\ncookie = "a=b"\n')
    (tmp_path / ".pi").mkdir()
    (tmp_path / ".pi/forage.toml").write_text('[hosts."other.example"]\ncookie = "a=b"\n')
    trusted = call(trusted=True)
    trusted.guard._resolver = public
    ctx = trusted.context("fetch")
    assert [await ctx.is_public(f"https://{name}.example/") for name in ("docs", "other")] == [False, True]
    assert await ctx.credentials("https://other.example/") == {}
    assert (
        await ctx.credentials("http://docs.example/")
        == await ctx.credentials("https://a.docs.example/")
        == {}
    )


def test_a_hosts_secret_is_set_and_shown_like_any_key(forage, home):
    for host in ("my-docs.example.com", "mydocs.example.com"):
        assert forage("config", "set", f"hosts.{host}.headers.Authorization", stdin=TOKEN.encode()).code == 0
    shown = forage("config", "show", "hosts").out
    assert shown.count(".headers.authorization = ") == 2 and TOKEN not in shown
    assert '[hosts."my-docs.example.com".headers]' in Path(home / "config.toml").read_text()


@pytest.mark.parametrize(
    "key", ["hosts.*.example.com.cookie", "hosts.example.com/docs.cookie", "hosts.a.token"]
)
def test_a_pattern_or_path_is_no_host(key):
    assert hosts.path_of(key) is None
