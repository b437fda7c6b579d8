"""One loopback server stands in for every site: as each service's endpoint, and as the proxy for pages.

The replies in these tests are written from the services' documentation, not recorded.
"""

import shutil
from urllib.parse import unquote

import pytest

from forage.service import fetching
from tests.support.git_remote import GitRemote
from tests.support.web import Response, Web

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


class Sites:
    def __init__(self, web, configure, call, folder):
        self.url, self.requests = web.origin, web.requests
        self.set, self.folder = configure, folder
        self._call = call
        self._routes = {}
        web.route("*", self._answer)
        self.config_path = configure(
            {key: web.url(f"/{name}") for key, name in ENDPOINTS.items()}
            | {
                "readers.github.git_url": web.url("/git"),
                "readers.github.use_gh": False,
                "fetch.remote_readers": None,
                "fetch.render": "never",
                "network.allow_private": None,
                "network.proxy": web.origin,
                "store.dir": str(folder / "store"),
            }
        )

    def reply(self, path, body="", status=200, headers=None):
        """`path` is `/<endpoint>/...`, or a page's whole http URL. `body` is text, JSON, or a function of the
        request that returns (body, status, headers)."""
        self._routes[path] = body if callable(body) else lambda _: (body, status, headers)

    def asked(self, prefix):
        return [request for request in self.requests if request.target.startswith(prefix)]

    async def fetch(self, url, budget=None, **options):
        call = self._call()
        return await fetching.present(call, await fetching.obtain(call, url, **options), budget=budget)

    async def posts(self, url):
        """The title, anchors and last line of each post in the document's map."""
        document = (await fetching.obtain(self._call(), url)).snapshot.document
        lines = document.markdown.split("\n")
        return [(p.title, p.anchors, lines[p.end - 1]) for p in document.parts if p.kind == "post"]

    def _answer(self, request):
        route = self._routes.get(unquote(request.target.partition("?")[0]))
        body, status, headers = route(request) if route else ("", 404, None)
        if isinstance(body, str | bytes):
            return Response(body, status, headers)
        return Response(json=body, status=status, headers=headers)


@pytest.fixture
def sites(web, configure, call, tmp_path, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return Sites(web, configure, call, tmp_path)


@pytest.fixture
def remote(sites, tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")
    with Web() as web:
        sites.set({"readers.github.git_url": web.origin})
        yield GitRemote(web, tmp_path / "remote")
