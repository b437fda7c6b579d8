"""One loopback server stands in for every site: as each service's endpoint, and as the proxy for pages.

The replies in these tests are written from the services' documentation, not recorded.
"""

import json
import os
import shutil
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from forage.service import fetching
from forage.service.runtime import Caller, Runtime
from tests.support.git_remote import GitRemote

ENDPOINTS = {
    "readers.github.base_url": "api",
    "readers.github.raw_url": "raw",
    "readers.stackexchange.base_url": "se",
    "readers.hackernews.base_url": "hn",
    "readers.hackernews.ranks_url": "ranks",
    "readers.arxiv.base_url": "arxiv",
    "readers.reddit.base_url": "reddit",
    "backends.jina.base_url": "jina",
    "backends.exa-free.base_url": "exa",
    "backends.firecrawl.base_url": "firecrawl",
}


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    body: bytes


class Sites:
    def __init__(self, folder):
        self.folder = folder
        self.requests = []
        self.routes = {}
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.sites = self
        self.server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.config_path = folder / "config.toml"
        self.runtime = Runtime(self.config_path, self._no_names)
        self._settings = {key: f"{self.url}/{name}" for key, name in ENDPOINTS.items()}
        self.set(
            {
                "readers.github.git_url": f"{self.url}/git",
                "readers.github.use_gh": False,
                "network.proxy": self.url,
                "store.dir": str(folder / "store"),
            }
        )

    @staticmethod
    async def _no_names(host):
        raise AssertionError(f"{host} was looked up")

    def set(self, settings):
        self._settings |= settings
        lines = [f"{key} = {json.dumps(value)}" for key, value in self._settings.items() if value is not None]
        self.config_path.write_text("\n".join(lines))

    def reply(self, path, body="", status=200, headers=None):
        """`path` is `/<endpoint>/...`, or a page's whole http URL. `body` may be a function of the request,
        which returns (body, status, headers)."""
        self.routes[path] = body if callable(body) else lambda _: (body, status, headers)

    def asked(self, prefix=""):
        return [request for request in self.requests if request.path.startswith(prefix)]

    async def fetch(self, url, budget=None, **options):
        call = self.runtime.call(Caller(cwd=self.folder))
        return await fetching.present(call, await fetching.obtain(call, url, **options), budget=budget)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        sites = self.server.sites
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(self.path.partition("?")[0])
        request = Request(path, dict(parse_qsl(urlsplit(self.path).query)), self.headers, sent)
        sites.requests.append(request)
        body, status, headers = sites.routes.get(path, lambda _: ({"message": "Not Found"}, 404, None))(
            request
        )
        kind = "text/html" if isinstance(body, str | bytes) else "application/json"
        data = (
            body if isinstance(body, bytes) else (body if kind == "text/html" else json.dumps(body)).encode()
        )
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET


@pytest.fixture
async def sites(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_KEY", "_TOKEN")) or name.startswith("FORAGE_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    sites = Sites(tmp_path)
    yield sites
    await sites.runtime.aclose()
    sites.server.shutdown()
    sites.server.server_close()


@pytest.fixture
def remote(sites, tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")
    remote = GitRemote(tmp_path / "remote")
    sites.set({"readers.github.git_url": remote.url})
    yield remote
    remote.close()
