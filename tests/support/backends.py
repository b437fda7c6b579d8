"""Every search backend on one loopback server, answering as its fixture does unless told otherwise."""

import base64
import json
import time
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from forage import backends
from forage.core import Host
from tests.support.web import Response

FIXTURES = Path(__file__).parents[1] / "backends" / "fixtures"
KEY = "sk-test-0123456789abcdef"
ABSENT = "(absent)"
STALL = {"delay": 60}


def load_fixture(id, base=""):
    return read_fixture(FIXTURES / f"{id}.toml", base)


def read_fixture(path, base, key=KEY):
    return tomllib.loads(path.read_text("utf-8").replace("{key}", key).replace("{base}", base))


def encode(reply):
    """The status, headers and body of a reply as fixtures describe it."""
    if "json" in reply:
        kind, body = "application/json", json.dumps(reply["json"], ensure_ascii=False)
    elif "events" in reply:
        events = (e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in reply["events"])
        kind, body = "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
    elif "body_base64" in reply:
        kind, body = "application/octet-stream", base64.b64decode(reply["body_base64"])
    else:
        kind, body = "text/html; charset=utf-8", reply.get("body", "")
    headers = {"content-type": kind, **reply.get("headers", {})}
    return reply.get("status", 200), headers, body.encode() if isinstance(body, str) else body


def fits(wanted, actual):
    """Whether `actual` has everything that `wanted` describes."""
    if wanted == "*":
        return actual != ABSENT
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(fits(v, actual.get(k, ABSENT)) for k, v in wanted.items())
    if isinstance(wanted, list):
        return isinstance(actual, list) and len(wanted) == len(actual) and all(map(fits, wanted, actual))
    return wanted == actual


class Services:
    """Backend `id` lives under `/<id>`. Replace `answer` to take over the whole server."""

    def __init__(self, web, configure, call):
        self.requests = []
        self.base = web.origin
        self._web, self._configure, self._call = web, configure, call
        self._scripts = {}
        web.route("/*", self._respond)
        addresses = {f"backends.{id}.base_url": web.url(f"/{id}") for id in backends.ids()}
        # An address is all that SearXNG needs to join `auto`.
        self.store = configure(addresses | {"backends.searxng.base_url": None}).parent / "store"

    @property
    def asked(self):
        return [request["path"].split("/")[1] for request in self.requests]

    def configure(self, values, *, searxng=False):
        self._configure(values | ({"backends.searxng.base_url": f"{self.base}/searxng"} if searxng else {}))

    def play(self, id, *replies):
        """Give these replies in turn, and the last one from then on. A reply may have a `delay`."""
        self._scripts[id] = list(replies)

    def answer(self, request):
        id = request["path"].split("/")[1]
        script = self._scripts.get(id) or [load_fixture(id)["reply"]]
        return script.pop(0) if len(script) > 1 else script[0]

    def call(self, host=None, **caller):
        return self._call(host=host or Host(), **caller)

    def _respond(self, sent):
        request = {
            "method": sent.method,
            "target": sent.target,
            "path": sent.path,
            "params": sent.query,
            "headers": {name.lower(): value for name, value in sent.headers.items()},
            "time": time.monotonic(),
        }
        with suppress(ValueError):
            request["json"] = sent.json
        self.requests.append(request)
        reply = self.answer(request)
        self._web.stopping.wait(reply.get("delay", 0))
        status, headers, body = encode(reply)
        return Response(body, status, headers)


@pytest.fixture
def services(web, configure, call):
    return Services(web, configure, call)
