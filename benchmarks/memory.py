"""Searching the store as it grows, what `read: 5` adds to a search, and what a diff costs.

Run `python -m benchmarks.memory`; it needs the reference data in ../shared, and about 400 MB of disk.
"""

import asyncio
import gzip
import json
import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.focus import SHARED, load_questions
from benchmarks.targets import verdict
from forage.core import Document, Reading
from forage.runtime import Caller, Runtime
from forage.service.reading import read
from forage.service.searching import search
from forage.store import Store
from tests.support.home import no_resolver, offline_settings, write_config
from tests.support.web import Request, Response, Web

SIZES = (1_000, 10_000)
SEARCH_SECONDS = 0.5
PAGE_SECONDS = (0.1, 0.2, 0.3, 0.4, 0.6)
RUNS = 9


def runtime_in(folder: Path, settings: dict[str, object]) -> Runtime:
    write_config(folder / "config.toml", offline_settings(folder / "store") | settings)
    return Runtime(folder / "config.toml", resolver=no_resolver)


async def report_store(folder: Path, questions: list[str]) -> None:
    with gzip.open(SHARED / "wcxb/pages.jsonl.gz", "rt", encoding="utf-8") as rows:
        texts = [text for row in rows if (text := json.loads(row)["main_content"])]
    runtime = runtime_in(folder, {})
    store, chance, medians = runtime.call(Caller()).store, random.Random(0), []

    async def cost(question: str) -> float:
        start = time.process_time()
        found = await read(runtime.call(Caller()), focus=question)
        spent = 1000 * (time.process_time() - start)
        assert found.id and "\n[line" in found.text, f"no stored page was quoted for {question!r}"
        return spent

    def add(number: int) -> None:
        text = f"# Page {number}\n\n{chance.choice(texts)}"
        store.save(f"https://site.example/{number}", "main", Reading(Document(text)))

    print("CPU for a search of the store, with its passages (target: under 100 ms, and under 3 times)")
    for before, size in zip((0, *SIZES), SIZES, strict=False):
        for number in range(before, size):
            add(number)
        indexing = await cost("first")
        costs = [await cost(question) for question in questions]
        after_fetch = []
        for number, question in enumerate(questions[::4]):
            add(-size - number)
            after_fetch.append(await cost(question))
        medians.append(statistics.median(costs))
        print(
            f"{size:6,} snapshots: median {medians[-1]:.0f} ms, 95th percentile "
            f"{statistics.quantiles(costs, n=20)[-1]:.0f} ms, just after a fetch "
            f"{statistics.median(after_fetch):.0f} ms; "
            f"indexing {indexing / (size - before):.1f} ms a page, once  {verdict(medians[-1] < 100)}"
        )
    print(f"ratio {medians[1] / medians[0]:.2f}  {verdict(medians[1] < 3 * medians[0])}")
    await runtime.aclose()


def report_diff(folder: Path) -> None:
    store = Store(folder / "store")
    sections = "".join(f"## Section {number}\n\nThe value is {{0}} {number}.\n\n" for number in range(5000))
    old, new = (
        store.save("https://site.example/", "main", Reading(Document(sections.format(w)))) for w in "ab"
    )
    write_config(folder / "config.toml", offline_settings(store.root))
    forage = [sys.executable, "-m", "forage", "store", "diff"]

    def cost(command: list[str]) -> float:
        costs = []
        for _ in range(RUNS):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            env = os.environ | {"FORAGE_CONFIG": str(folder / "config.toml")}
            assert not subprocess.run(command, env=env, capture_output=True, check=False).stderr.count(
                b"rror"
            )
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            costs.append(1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
        return statistics.median(costs)

    small = store.save("https://site.example/small", "main", Reading(Document("One line.")))
    start_up, ours = cost([*forage, small.id, small.id]), cost([*forage, old.id, new.id])
    theirs = cost(["diff", "-u", str(old.path), str(new.path)])
    ratio = (ours - start_up) / theirs
    print("\n`store diff` of 5,000 changed sections (target: 10 times GNU diff's CPU, plus start-up)")
    print(f"{ours:.0f} ms, of which start-up {start_up:.0f}; GNU diff {theirs:.0f} ms", end="; ")
    print(f"{ratio:.1f} times  {verdict(ratio <= 10)}")


def serve(pages: list[str], origins: "multiprocessing.Queue[str]") -> None:
    def results(request: Request) -> Response:
        time.sleep(SEARCH_SECONDS)
        run = time.monotonic_ns()  # New addresses each time, so that no snapshot is reused.
        urls = [web.url(f"/page/{number}/{run}") for number in range(len(pages))]
        return Response(
            json={"results": [{"url": url, "title": "Errors", "content": "Errors"} for url in urls]}
        )

    def page(request: Request) -> Response:
        number = int(request.path.split("/")[2])
        time.sleep(PAGE_SECONDS[number])
        return Response(gzip.decompress((SHARED / f"wcxb/html/{pages[number]}.html.gz").read_bytes()))

    web = Web()
    web.route("/search", results)
    web.route("/page/*", page)
    origins.put(web.origin)
    web.stopping.wait()


async def report_reading(folder: Path, origin: str) -> None:
    runtime = runtime_in(folder, {"backends.searxng.base_url": origin})
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        result = await search(runtime.call(Caller()), "how to handle errors", backend="searxng", read=5)
        seconds.append(time.perf_counter() - start)
        assert result.text.count("(read; id") == len(PAGE_SECONDS), result.text
    await runtime.aclose()
    floor, median = SEARCH_SECONDS + max(PAGE_SECONDS), statistics.median(seconds)
    print(f"\nread: 5 against the search's delay plus the slowest page's, {floor:.1f} s (target: 1.3 times)")
    first = f"first call {seconds[0] / floor:.2f} times"
    print(f"median {median:.2f} s, {median / floor:.2f} times; {first}  {verdict(median <= 1.3 * floor)}")
    print(f"one page after another would take {(SEARCH_SECONDS + sum(PAGE_SECONDS)) / floor:.2f} times")


def main() -> None:
    questions, pages = load_questions()
    origins: multiprocessing.Queue[str] = multiprocessing.Queue()
    server = multiprocessing.Process(target=serve, args=(list(pages)[: len(PAGE_SECONDS)], origins))
    server.start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(report_store(Path(folder), [question["question"] for question in questions]))
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(report_reading(Path(folder), origins.get()))
        with tempfile.TemporaryDirectory() as folder:
            report_diff(Path(folder))
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
