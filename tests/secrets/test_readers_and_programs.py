"""The readers' keys, and what the programs that we start are given and say."""

import base64
import json
import sys
from urllib.parse import quote, unquote

import pytest

from forage.core import ForageError
from forage.service import fetching
from forage.service.searching import search
from tests.support.web import Response

SECRET = "MARKED/key+0123456789=MARKED"
WALLED = "http://app.example.com/docs"
SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
# Notes its arguments, then says `{said}` with all that its environment holds of our secrets for ECHO.
STAND_IN = """#!{python}
import os, sys
open({log!r}, "a").write(repr(sys.argv) + "\\n")
secrets = [value for name, value in os.environ.items() if name.lower() == "https_proxy" or "VALUE_" in name]
print({said!r}.replace("ECHO", " ".join(secrets * 10)), file=sys.{stream})
sys.exit({code})
"""


async def shown_by(work):
    try:
        return (await work).text
    except ForageError as error:
        return str(error)


@pytest.fixture
def fetch(call):
    async def fetch(url):
        made = call()
        return await fetching.present(made, await fetching.obtain(made, url, refresh=True), budget=None)

    return lambda url: shown_by(fetch(url))


@pytest.fixture
def stand_in(configure, tmp_path):
    if sys.platform == "win32":
        pytest.skip("the stand-in program needs a #! line")
    log = tmp_path / "arguments"

    def install(name, said, stream="stderr", code=1):
        program = tmp_path / name
        program.write_text(
            STAND_IN.format(python=sys.executable, log=str(log), said=said, stream=stream, code=code)
        )
        program.chmod(0o700)
        configure({f"programs.{name}": str(program)})
        return log

    return install


@pytest.fixture
def proxied(web, configure):
    """The server is also the proxy, and forwards nothing."""
    configure({"network.proxy": web.origin.replace("//", f"//user:{quote(SECRET, safe='')}@")})


@pytest.mark.parametrize(
    ("section", "key", "url"),
    [
        ("readers.github", "token", "http://github.com/o/r/issues/1"),
        ("readers.stackexchange", "api_key", "http://stackoverflow.com/q/1"),
        ("backends.jina", "api_key", WALLED),
        ("backends.firecrawl", "api_key", WALLED),
    ],
)
@pytest.mark.parametrize("status", [200, 400, 401, 403, 429, 500])
async def test_no_reply_brings_a_readers_key_out(section, key, url, status, web, configure, fetch, no_mark):
    def echo(request):
        said = f"{unquote(request.target)} {request.headers['Authorization']} " * 10
        names = ("message", "error", "error_name", "error_message")
        return Response(status=status, json=dict.fromkeys(names, said) | {"code": 402, "success": False})

    web.route("/service*", echo)
    web.reply("/*", SHELL)
    remote = [section.partition(".")[2]] if url == WALLED else []
    configure({f"{section}.{key}": SECRET, f"{section}.base_url": web.url("/service")})
    configure({"network.proxy": web.origin, "fetch.remote_readers": remote})

    no_mark(await fetch(url))

    carried = [r.path for r in web.requests if "MARKED" in f"{r.target} {r.headers}"]
    assert carried
    assert all(path.startswith("/service") for path in carried)


@pytest.mark.parametrize("status", [200, 403, 407, 502])
async def test_a_proxy_that_repeats_its_password_to_a_search(status, services, proxied, no_mark):
    def answer(request):
        login = request["headers"]["proxy-authorization"]
        said = f"{login} {base64.b64decode(login.split()[1]).decode()} " * 10
        return {
            "status": status,
            "json": {"error": said, "results": [{"url": "http://a.test/", "title": said}]},
        }

    services.answer = answer
    shown = await shown_by(search(services.call(), "asyncio", backend="keenable,tavily"))

    assert services.requests[0]["headers"]["proxy-authorization"].split()[1][:20] not in shown
    no_mark(shown)


@pytest.mark.parametrize(
    ("event", "stream"),
    [
        ("ECHO", "stderr"),
        ({"type": "result", "is_error": True, "result": "No way through ECHO"}, "stdout"),
    ],
)
async def test_claude_code_repeating_the_proxys_password(event, stream, call, proxied, stand_in, no_mark):
    log = stand_in("claude", json.dumps(event), stream)

    shown = await shown_by(search(call(), "asyncio", backend="claude-bridge"))

    assert "[redacted]" in shown
    no_mark(shown, log.read_text())


async def test_git_repeating_the_token_and_the_proxys_password(configure, proxied, stand_in, fetch, no_mark):
    configure({"readers.github.token": SECRET})
    basic = base64.b64encode(f"x-access-token:{SECRET}".encode()).decode()
    for said in ("fatal: no way through ECHO", "fatal: Authentication failed for ECHO"):
        log = stand_in("git", said)
        shown = await fetch("http://github.com/o/r") + log.read_text()
        assert basic[:20] not in shown
        no_mark(shown)
    assert len(log.read_text().splitlines()) == 3


async def test_the_login_of_gh_is_masked_like_a_key(web, configure, stand_in, fetch, no_mark):
    web.route("/*", lambda request: Response(status=401, json={"message": request.headers["Authorization"]}))
    configure({"readers.github.base_url": web.origin, "network.proxy": web.origin})
    log = stand_in("gh", SECRET, "stdout", code=0)

    no_mark(await fetch("http://github.com/o/r/issues/1"), log.read_text())

    assert web.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
