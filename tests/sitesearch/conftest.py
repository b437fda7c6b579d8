import hashlib

import pytest

from forage.service import site_keeping
from forage.system import pool
from tests.support.command import forage  # noqa: F401
from tests.support.web import Response

FILLER = "The library is small, and this sentence is here so that the page reads as a real one does."


class Docs:
    """A documentation site on a loopback server, whose pages have ETags."""

    def __init__(self, web):
        self.web = web
        self.url = web.url

    def page(self, path, title, body="", links=(), head=""):
        named = links.items() if isinstance(links, dict) else ((link, link) for link in links)
        menu = "".join(f'<li><a href="{href}">{text}</a></li>' for href, text in named)
        body = body if body.startswith("<") else f"<p>{body or f'About {title}.'} {FILLER}</p>"
        source = (
            f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav><ul>{menu}</ul></nav>"
            f"<main><h1>{title}</h1>{body}</main></body></html>"
        )
        tag = f'"{hashlib.sha256(source.encode()).hexdigest()[:8]}"'

        def answer(request):
            same = request.headers.get("If-None-Match") == tag
            return Response(b"" if same else source, 304 if same else 200, {"ETag": tag})

        return self.web.route(path, answer)

    def manual(self, folder="/docs/", others=0):
        """A contents page, three real pages and some that answer nothing."""
        links = {"retries.html": "Retrying", "timeouts.html": "Timeouts", "api.html": "Reference"}
        for number in range(others):
            links[f"note{number}.html"] = f"Note {number}"
            self.page(f"{folder}note{number}.html", f"Note {number}")
        self.page(
            f"{folder}retries.html",
            "Retrying",
            f'<p>{FILLER}</p><h2 id="backoff">Backoff</h2><p>To retry a failed job with growing delays, set'
            " <code>retry_backoff</code>.</p><pre><code>job(retry_backoff=True)\n\tindented</code></pre>",
        )
        self.page(f"{folder}timeouts.html", "Timeouts", "Use queue.timeout, queue.timeout and queue.timeout.")
        entries = (
            ("queue.timeout", "Seconds before a job is given up."),
            ("pool.timeout", "For a connection."),
        )
        rows = "".join(
            f'<dt id="{name}"><code>{name}</code></dt><dd><p>{text}</p></dd>' for name, text in entries
        )
        self.page(f"{folder}api.html", "Reference", f"<p>{FILLER}</p><dl>{rows}</dl>")
        return self.page(folder, "Queue", links=links)

    def asked(self):
        """The paths requested since the last time."""
        paths = [request.target for request in self.web.requests]
        self.web.requests.clear()
        return paths


@pytest.fixture
def docs(web):
    return Docs(web)


@pytest.fixture(autouse=True)
def in_one_process(request, monkeypatch):
    """Two children for each test would cost more than the tests do. Those that use the command keep them."""

    async def run(self, work, *args, **options):
        return work(*args)

    if "real_pool" not in request.fixturenames:
        monkeypatch.setattr(pool.Pool, "run", run)


@pytest.fixture
def real_pool():
    pass


@pytest.fixture
def keep(call):
    return lambda name, **options: site_keeping.keep(call(), name, **options)
