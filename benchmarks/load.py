"""Concurrency, memory and cancellation, measured on pi's worker as the extension drives it.

python -m benchmarks.load
"""

import gzip
import os
import re
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from forage.system.transport import REQUESTS_PER_HOST
from tests.support.home import offline_settings, write_config
from tests.support.pi_worker import Worker, WorkerError
from tests.support.web import Request, Response, Web

SHARED = Path(__file__).resolve().parents[2] / "shared"
PAGES = SHARED / "wcxb/html"
DELAY = 0.1
SECTION = b"<h2>Part</h2><p>Some <b>words</b> in a <a href='/x'>paragraph</a>.</p>"


@contextmanager
def started_worker(web: Web) -> Iterator[Worker]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = offline_settings(folder / "store") | {"backends.searxng.base_url": web.origin}
        # Saved pages name their sites' scripts, which a render would fetch.
        write_config(folder / "config.toml", settings | {"network.allow_domains": ["127.0.0.1"]})
        env = {"PATH": os.defpath, "HOME": name, "FORAGE_CONFIG": str(folder / "config.toml")}
        with Worker(folder, env=env) as worker:
            yield worker


def fetch(worker: Worker, url: str, **arguments: object) -> int:
    return worker.start("tool", name="web_fetch", arguments={"url": url, **arguments})


def readable_pages(count: int) -> list[bytes]:
    """Some stored pages are bot walls or script shells, for which an error is the right answer."""
    import forage

    pages = []
    for path in sorted(PAGES.iterdir())[::5]:
        with suppress(forage.ForageError):
            body = gzip.decompress(path.read_bytes())
            pages += [body] if forage.extract(body).markdown else []
    return pages[:count]


def concurrent_fetches(web: Web, pages: list[bytes]) -> None:
    def slowly(request: Request) -> Response:
        time.sleep(DELAY)
        return Response(pages[int(request.query["n"])])

    url = web.route("/slow", slowly)
    with started_worker(web) as worker:
        start = time.monotonic()
        calls = [fetch(worker, f"{url}?n={n}") for n in range(len(pages))]
        succeeded = 0
        for id in calls:
            with suppress(WorkerError):
                succeeded += bool(worker.result(id)["structuredContent"]["id"])
        took = time.monotonic() - start
    connections = len({request.client_port for request in web.seen("/slow")})
    print(f"{len(pages)} fetches at once: {succeeded} succeeded (target: all) in {took:.1f} s,")
    print(f"  {took / (DELAY * len(pages)):.2f} of the servers' delays laid end to end,")
    print(f"  over {connections} connections (limit {REQUESTS_PER_HOST})")


def long_life(web: Web, pages: list[bytes]) -> None:
    """Of each ten calls, four fetch a new address, and the rest read, search, reuse and fail."""
    url = web.route("/page", lambda request: Response(pages[int(request.query["n"]) % len(pages)]))
    hit = {"url": "https://example.test/", "title": "Timeouts", "content": "About timeouts"}
    web.reply("/search", json={"query": "timeouts", "results": [hit]})
    levels = {}
    with started_worker(web) as worker:
        process = psutil.Process(worker.process.pid)
        for round in range(500):
            calls = [fetch(worker, f"{url}?n={round * 4 + n}") for n in range(4)]
            ids = [worker.result(id)["structuredContent"]["id"] for id in calls]
            worker.tool("web_read", id=ids[0])
            worker.tool("web_read", id=ids[1], focus="how much does it cost")
            worker.tool("web_read", id=ids[2], find="the")
            worker.tool("web_fetch", url=f"{url}?n={round * 4}")
            worker.tool("web_search", query=f"timeouts {round}", backend="searxng")
            with suppress(WorkerError):
                worker.tool("web_fetch", url=web.url("/missing"))
            worker.seen.clear()
            web.requests.clear()
            if round + 1 in (50, 500):
                levels[round + 1] = (process.memory_info().rss / 1e6, process.num_fds())
    (early, early_files), (late, late_files) = levels[50], levels[500]
    print(f"memory after 5,000 calls: {late:.0f} MB (target under 250),")
    print(f"  {late / early:.2f} of the {early:.0f} MB after 500 (target 1.20)")
    print(f"open descriptors: {early_files} after 500 calls, {late_files} after 5,000 (target: no growth)")


def cancellation(web: Web) -> None:
    large = b"<main>" + SECTION * 130_000
    sent = threading.Event()

    def stall(request: Request) -> None:
        sent.set()
        request.handler.rfile.read(1)

    def deliver(request: Request) -> None:
        request.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(large)
        )
        request.write(large)
        sent.set()

    cases = {"waiting for a server": web.route("/stall", stall), "parsing 9 MB": web.route("/large", deliver)}
    for name, url in cases.items():
        waits = []
        for pause in (0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0):
            with started_worker(web) as worker:
                worker.tool("web_fetch", url=web.reply("/warm", large[:20_000]))
                sent.clear()
                id = fetch(worker, url)
                sent.wait()
                time.sleep(pause)
                start = time.monotonic()
                worker.cancel(id)
                with suppress(WorkerError):
                    worker.result(id)
                waits.append(1000 * (time.monotonic() - start))
        median = statistics.median(waits)
        print(f"cancel while {name}: median {median:.0f} ms, worst {max(waits):.0f} (target 200)")


def tree(worker: Worker) -> list[psutil.Process]:
    process = psutil.Process(worker.process.pid)
    return [process, *process.children(recursive=True)]


def tree_cpu(worker: Worker) -> float:
    """Seconds so far, with those of children that have ended."""
    total = 0.0
    for process in tree(worker):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def peak_memory(worker: Worker) -> Iterator[list[float]]:
    """In MB, over the worker and its children. PSS counts a library that they share once."""
    peak, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.Error):
                sizes = (process.memory_full_info() for process in tree(worker))
                peak[0] = max(peak[0], sum(getattr(size, "pss", size.rss) for size in sizes) / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def two_megabyte_pages() -> dict[str, bytes]:
    """Real manuals end to end, and the worst case: a tag in every nine bytes and 28,000 headings."""
    manuals = sorted((SHARED / "entries").rglob("*.html*"))
    texts = (gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in manuals)
    bodies = b"".join(re.split(rb"(?i)</?body[^>]*>", text)[1] for text in texts)
    real = (b"<!doctype html><meta charset=utf-8>" + bodies * 9)[:2_000_000].rpartition(b"<")[0]
    return {"manuals": real, "dense markup": b"<main>" + SECTION * (2_000_000 // len(SECTION))}


def large_pages(web: Web, name: str, large: bytes) -> None:
    import forage

    urls = [web.reply(f"/two-megabytes/{n}", large) for n in range(10)]
    forage.extract(large[:20_000])
    start = time.process_time()
    forage.extract(large)
    alone = 10 * (time.process_time() - start)
    with started_worker(web) as worker, peak_memory(worker) as peak:
        start = time.monotonic()
        reply = worker.result(worker.start("tool", name="web_fetch", arguments={"urls": urls}), timeout=120)
        took, cpu = time.monotonic() - start, tree_cpu(worker)
    read = sum("id" in page for page in reply["structuredContent"]["results"])
    print(f"ten 2 MB pages of {name}: {read} read (target: all) in {took:.1f} s,")
    print(f"  in at most {peak[0]:.0f} MB with the children (target 300),")
    print(f"  {took / alone:.2f} of the time and {cpu / alone:.2f} of the CPU of extracting them in turn")

    def small_fetch(worker: Worker, name: str) -> float:
        start = time.monotonic()
        worker.tool("web_fetch", url=web.reply(f"/small/{name}", large[:20_000]))
        return time.monotonic() - start

    with started_worker(web) as worker:
        usual = statistics.median(small_fetch(worker, str(n)) for n in range(5))
        id = worker.start("tool", name="web_fetch", arguments={"urls": urls})
        time.sleep(1)
        worker.cancel(id)
        with suppress(WorkerError):
            worker.result(id)
        after, before = small_fetch(worker, "next"), tree_cpu(worker)
        time.sleep(2)
        spent, left = tree_cpu(worker) - before, len(tree(worker)) - 1
    print(f"the same, cancelled after 1 s: {left} children left, {spent:.2f} s of CPU in the next 2 s,")
    print(f"  and the next small fetch takes {1000 * after:.0f} ms, against {1000 * usual:.0f} ms before")


def main() -> None:
    pages = readable_pages(200)
    with Web() as web:
        concurrent_fetches(web, pages)
        cancellation(web)
        for name, page in two_megabyte_pages().items():
            large_pages(web, name, page)
        long_life(web, pages)


if __name__ == "__main__":
    main()
