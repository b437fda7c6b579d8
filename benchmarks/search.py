"""Search under simulated faults, beside plain sequential fallback, and forage's own cost per search.

Run `python -m benchmarks.search`. The real backends talk to a loopback server in another process.
"""

import asyncio
import json
import multiprocessing
import os
import random
import re
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_plus

from benchmarks.targets import verdict
from forage import backends
from forage.core import ForageError, Query
from forage.runtime import Caller, Runtime
from forage.service.searching import route, search

CHAIN = ("exa-free", "tavily", "firecrawl", "parallel", "keenable", "duckduckgo", "bing", "bing-html")
SEARCHES = 500
# Each user has cool-downs and usual speeds. The peer learns nothing, so more of it can run at once.
USERS, PEER_USERS = 20, 100
FAILS, STALLS = 0.30, 0.05
USUAL_SECONDS = 0.5
PEER_TIMEOUT = 10.0
OVERHEAD_RUNS = 200


def success(backend: str, query: str) -> str:
    rows = [
        {"url": f"https://site{n}.example/page", "title": f"About {query}", "text": "Some words. " * 30}
        for n in range(5)
    ]
    for row in rows:
        row |= dict.fromkeys(("content", "description", "snippet", "excerpts"), row["text"])

    def each(template: str) -> str:
        return "".join(template.format(**row) for row in rows)

    match backend:
        case "exa-free":
            text = each("\n\n---\n\nTitle: {title}\nURL: {url}\nText: {text}")
            return json.dumps({"result": {"content": [{"type": "text", "text": text}]}})
        case "parallel":
            return json.dumps({"result": {"structuredContent": {"results": rows}}})
        case "firecrawl":
            return json.dumps({"success": True, "data": {"web": rows}})
        case "duckduckgo":
            return each('<div class="result"><a class="result__a" href="{url}">{title}</a></div>')
        case "bing":
            items = each("<item><title>{title}</title><link>{url}</link></item>")
            return f"<rss><channel>{items}</channel></rss>"
        case "bing-html":
            return '<ol id="b_results">' + each(
                '<li class="b_algo"><h2><a href="{url}">{title}</a></h2></li>'
            )
    return json.dumps({"results": rows})


async def respond(backend: str, query: str) -> tuple[int, str]:
    """A query meets the same fate at a backend whoever sends it."""
    if query.startswith("instant"):
        return 200, success(backend, query)
    chance = random.Random(f"{backend} {query}")
    roll = chance.random()
    await asyncio.sleep(3600 if roll < STALLS else USUAL_SECONDS * chance.lognormvariate(0, 0.35))
    if roll < STALLS + FAILS:
        return chance.choice([(503, "unavailable"), (429, "slow down"), (200, '{"cut short')])
    return 200, success(backend, query)


def serve(ports: "multiprocessing.Queue[int]") -> None:
    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := (await reader.readuntil(b"\r\n\r\n")).decode():
                length = re.search(r"(?i)content-length: (\d+)", head)
                sent = (
                    unquote_plus(head) + (await reader.readexactly(int(length[1]) if length else 0)).decode()
                )
                status, body = await respond(head.split("/")[1], re.findall(r"\w+ number\d+", sent)[0])
                writer.write(f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    async def main() -> None:
        server = await asyncio.start_server(handle, "127.0.0.1", 0)
        ports.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(main())


def user(folder: Path, port: int) -> Runtime:
    """A runtime with a config and a store of its own."""
    folder.mkdir()
    lines = [f"store.dir = {json.dumps(str(folder / 'store'))}", 'network.proxy = ""']
    lines += [f'backends.{id}.base_url = "http://127.0.0.1:{port}/{id}"' for id in CHAIN]
    (folder / "config.toml").write_text("\n".join(lines))
    runtime = Runtime(folder / "config.toml")
    assert tuple(step.backend for step in route(runtime.call(Caller()))) == CHAIN, (
        "a real service is in the chain"
    )
    return runtime


async def routed(runtime: Runtime, query: str) -> bool:
    try:
        return bool((await search(runtime.call(Caller()), query)).hits)
    except ForageError:
        return False


async def sequential(runtime: Runtime, query: str) -> bool:
    call = runtime.call(Caller())
    for id in CHAIN:
        with suppress(ForageError, TimeoutError):
            async with asyncio.timeout(PEER_TIMEOUT):
                return bool(
                    (await backends.load(id).search(Query(query), call.context(f"backends.{id}"))).hits
                )
    return False


async def under_faults(
    way: Callable[..., Awaitable[bool]], users: int, folder: Path, port: int
) -> tuple[float, float, float]:
    """The share answered, and the median and 95th percentile of seconds."""
    outcomes: list[tuple[bool, float]] = []

    async def one_user(first: int) -> None:
        runtime = user(folder / f"{way.__name__}{first}", port)
        for number in range(first, SEARCHES, users):
            started = time.perf_counter()
            outcomes.append((await way(runtime, f"topic number{number}"), time.perf_counter() - started))
        await runtime.aclose()

    await asyncio.gather(*map(one_user, range(users)))
    seconds = [taken for _, taken in outcomes]
    answered = sum(ok for ok, _ in outcomes) / SEARCHES
    return answered, statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]


async def overhead(folder: Path, port: int) -> dict[str, tuple[float, float]]:
    """Mean CPU and median wall milliseconds of a whole search, and of its backend called directly.

    Each search has a fresh cool-down file, or the first backend's pace would be what is measured.
    """
    runtime = user(folder / "overhead", port)
    state = runtime.call(Caller()).store.state
    samples: dict[str, list[tuple[float, float]]] = {"routed": [], "sequential": []}
    for number in range(OVERHEAD_RUNS + 1):
        for way in (routed, sequential):
            for file in state.glob("*.json"):
                file.unlink()
            cpu, wall = time.process_time(), time.perf_counter()
            assert await way(runtime, f"instant number{number}")
            samples[way.__name__].append((time.process_time() - cpu, time.perf_counter() - wall))
    await runtime.aclose()
    return {
        name: (
            1000 * statistics.mean(c for c, _ in runs[1:]),
            1000 * statistics.median(w for _, w in runs[1:]),
        )
        for name, runs in samples.items()
    }


async def measure(folder: Path, port: int) -> None:
    cost = await overhead(folder, port)
    ours = await under_faults(routed, USERS, folder, port)
    peer = await under_faults(sequential, PEER_USERS, folder, port)
    cpu, wall = zip(cost["routed"], cost["sequential"], strict=True)
    ratio, extra = ours[2] / peer[2], cpu[0] - cpu[1]
    rows = (
        ("answered, %", 100 * ours[0], 100 * peer[0], f"at least 99: {verdict(ours[0] >= 0.99)}"),
        ("median, s", ours[1], peer[1], ""),
        ("p95, s", ours[2], peer[2], f"ratio {ratio:.2f}, under 0.5: {verdict(ratio < 0.5)}"),
        ("CPU a search, ms", *cpu, f"overhead {extra:.1f}, under 10: {verdict(extra < 10)}"),
        ("wall time a search, ms", *wall, ""),
    )
    print(f"{'':24}{'forage':>10}{'sequential':>12}  target")
    for name, first, second, target in rows:
        print(f"{name:24}{first:>10.2f}{second:>12.2f}  {target}".rstrip())


def main() -> None:
    # The user's keys and settings would put real services in the chain.
    for name in list(os.environ):
        if re.search(r"_KEY$|_TOKEN$|_URL$|^FORAGE_|^PI_", name):
            del os.environ[name]
    ports: multiprocessing.Queue[int] = multiprocessing.Queue()
    server = multiprocessing.Process(target=serve, args=(ports,), daemon=True)
    server.start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(Path(folder), ports.get(timeout=30)))
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
