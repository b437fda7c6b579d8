import asyncio

from forage.core import ForageError
from forage.sitesearch import batching
from forage.sitesearch.digesting import Job, digest_body
from forage.system import pool

ROOT = "https://docs.example/"
PAGES = [
    (Job(f"{ROOT}{name}", ROOT), body, kind)
    for name, body, kind in (
        ("a.html", b"<h1>Retries</h1><p>A job is tried <a href='b.md'>again</a>.</p>", "text/html"),
        ("b.md", b"# Timeouts\n\nSee [retries](a.html).", "text/markdown"),
        ("empty.html", b"<!doctype html><body></body>", "text/html"),
        ("app.html", b"<!doctype html><div id=root></div><script src=app.js></script>", "text/html"),
    )
]


def told(digest):
    return digest.links, digest.words, digest.title, digest.snapshot, str(digest.failure)


async def test_pages_that_wait_share_a_round_trip_and_each_gets_its_own_digest(call, monkeypatch):
    trips = []

    async def run(self, work, *args, **options):
        trips.append(work)
        return work(*args)

    monkeypatch.setattr(pool.Pool, "run", run)
    batches = batching.Batches(call())
    digests = await asyncio.gather(*(batches.digest(*page) for page in PAGES))
    assert list(map(told, digests)) == [told(digest_body(*page)) for page in PAGES]
    assert (len(trips), batches.pages, batches.bytes) == (1, 0, 0)


async def test_a_page_that_stops_the_parser_fails_alone(call, monkeypatch):
    async def run(self, work, *args, **options):
        if "empty.html" in repr(args):
            raise ForageError("bad_reply", "The parser stopped on this content.")
        return work(*args)

    monkeypatch.setattr(pool.Pool, "run", run)
    batches = batching.Batches(call())
    digests = await asyncio.gather(*(batches.digest(*page) for page in PAGES[:3]), return_exceptions=True)
    assert [digest.title for digest in digests[:2]] == ["Retries", "Timeouts"]
    assert isinstance(digests[2], ForageError)
