"""Every search backend on one loopback server, answering as its fixture does unless told otherwise."""

import json
import os
import re
import threading
import time
import tomllib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from forage import backends
from forage.core import Host
from forage.service.runtime import Caller, Runtime

FIXTURES = Path(__file__).parents[1] / "backends" / "fixtures"
KEY = "sk-test-0123456789abcdef"
STALL = {"delay": 60}


def load_fixture(id, base=""):
    text = (FIXTURES / f"{id}.toml").read_text("utf-8")
    return tomllib.loads(text.replace("{key}", KEY).replace("{base}", base))


def encode(reply):
    """The status, headers and body of a reply as fixtures describe it."""
    if "json" in reply:
        kind, body = "application/json", json.dumps(reply["json"], ensure_ascii=False)
    elif "events" in reply:
        events = (e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in reply["events"])
        kind, body = "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
    else:
        kind, body = "text/html; charset=utf-8", reply.get("body", "")
    headers = {"content-type": kind, **reply.get("headers", {})}
    return reply.get("status", 200), headers, body.encode() if isinstance(body, str) else body


class Services:
    """Backend `id` lives under `/<id>`. Replace `answer` to take over the whole server."""

    def __init__(self, folder):
        self.requests = []
        self.store = folder / "store"
        self.config = folder / "config.toml"
        self.runtime = Runtime(self.config)
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.services = self
        self.base = f"http://127.0.0.1:{self.server.server_port}"
        self._scripts = {}
        self.configure({})

    @property
    def asked(self):
        return [request["path"].split("/")[1] for request in self.requests]

    def configure(self, values, *, searxng=False):
        """SearXNG is left out unless asked for, since an address is all that it needs to join `auto`."""
        addresses = {
            f"backends.{id}.base_url": f"{self.base}/{id}"
            for id in backends.ids()
            if searxng or id != "searxng"
        }
        values = {"store.dir": str(self.store), "network.proxy": "", **addresses, **values}
        self.config.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items()))

    def play(self, id, *replies):
        """Give these replies in turn, and the last one from then on. A reply may have a `delay`."""
        self._scripts[id] = list(replies)

    def answer(self, request):
        id = request["path"].split("/")[1]
        script = self._scripts.get(id) or [load_fixture(id)["reply"]]
        return script.pop(0) if len(script) > 1 else script[0]

    def call(self, host=None, **caller):
        return self.runtime.call(Caller(cwd=self.config.parent, host=host or Host(), **caller))


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        services, address = self.server.services, urlsplit(self.path)
        request = {
            "method": self.command,
            "target": self.path,
            "path": address.path,
            "params": dict(parse_qsl(address.query, keep_blank_values=True)),
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "time": time.monotonic(),
        }
        with suppress(ValueError):
            request["json"] = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))))
        services.requests.append(request)
        reply = services.answer(request)
        services.closing.wait(reply.get("delay", 0))
        status, headers, body = encode(reply)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "content-length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass


@pytest.fixture
async def services(tmp_path, monkeypatch):
    for name in list(os.environ):
        if re.search(r"(?i)_KEY$|_TOKEN$|_URL$|_PROXY$|^FORAGE_|^PI_", name):
            monkeypatch.delenv(name)
    services = Services(tmp_path)
    monkeypatch.setenv("FORAGE_CONFIG", str(services.config))
    monkeypatch.setenv("FORAGE_DEBUG", "1")
    threading.Thread(target=services.server.serve_forever, args=(0.005,), daemon=True).start()
    yield services
    await services.runtime.aclose()
    services.closing.set()
    services.server.shutdown()
    services.server.server_close()
