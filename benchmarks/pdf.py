"""A 100-page PDF through forage, beside the bare library: `python -m benchmarks.pdf [FILE...]`.

Without a file it uses a generated two-column paper. With ../shared it also scores the text recovered.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import mean, median

import psutil
from liteparse import LiteParse, ParseResult

import forage
from benchmarks.targets import verdict
from forage.extraction.pdf import pdf_document
from tests.media.pdfs import paper, prose
from tests.support.web import Web

ROUNDS = 15
SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "pdf"
PAGE = f"<!doctype html><title>Page</title><main><h1>Page</h1><p>{prose(1, 60)}</p></main>".encode()


def bare(data: bytes) -> ParseResult:
    options = {"ocr_enabled": False, "output_format": "markdown", "quiet": True, "image_mode": "off"}
    return LiteParse(**options, max_pages=100).parse(data)


def cpu_seconds() -> float:
    """The system counts a child as ours only once it has ended, and the parsers stay for the next job."""
    living = psutil.Process().children(recursive=True)
    return sum(os.times()[:4]) + sum(sum(child.cpu_times()[:4]) for child in living)


async def timed(work: Awaitable[object]) -> tuple[float, float]:
    """Wall and CPU seconds, children included."""
    before, start = cpu_seconds(), time.perf_counter()
    await work
    return time.perf_counter() - start, cpu_seconds() - before


def resident() -> int:
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        try:
            total += process.memory_info().rss
        except psutil.Error:
            continue
    return total


async def measure(name: str, data: bytes, web: Web) -> None:
    web.reply("/pdf", data, type=None)
    web.reply("/page", PAGE)
    async with forage.Client() as client:

        def fetch(path: str) -> Awaitable[forage.Page]:
            return client.fetch(web.url(f"/{path}"), refresh=True)

        await fetch("page")
        alone = [(await timed(fetch("page")))[0] for _ in range(20)]
        reading, beside, peak = asyncio.ensure_future(fetch("pdf")), [], 0
        while not reading.done():
            beside.append((await timed(fetch("page")))[0])
            peak = max(peak, resident())
        await reading
        # Last, so that the library's own memory is not counted as ours.
        pairs = [
            (await timed(fetch(f"pdf?{turn}")), await timed(asyncio.to_thread(bare, data)))
            for turn in range(ROUNDS)
        ]
    print(f"\n{name}")
    for index, kind in enumerate(("wall", "CPU")):
        ours, theirs = (median(pair[side][index] for pair in pairs) for side in (0, 1))
        ratio = median(pair[0][index] / pair[1][index] for pair in pairs)
        times = f"{ours:.2f} s beside {theirs:.2f} s, median ratio {ratio:.2f}"
        print(f"  {kind:<5} {times} (target: 1.2)  {verdict(ratio <= 1.2)}")
    print(
        f"  peak memory of both processes: {peak / 2**20:.0f} MB (target: 500)  {verdict(peak < 500 << 20)}"
    )
    print(
        f"  a page meanwhile: median {median(beside) * 1000:.0f} ms, worst {max(beside) * 1000:.0f} ms"
        f" of {len(beside)}; alone {median(alone) * 1000:.0f} ms (target: 2 times)  "
        + verdict(median(beside) <= 2 * median(alone))
    )


def runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[start:] for start in range(5)), strict=False))


def recall() -> None:
    scores = []
    for path in sorted(SAMPLES.glob("*-column-*.pdf")):
        wanted, data = runs(path.with_suffix(".md").read_text("utf-8")), path.read_bytes()
        texts = pdf_document(data).markdown, bare(data).text
        scores.append([len(wanted & runs(text)) / len(wanted) for text in texts])
    if scores:
        ours, theirs = map(mean, zip(*scores, strict=True))
        shares = f"{ours:.1%}; liteparse alone {theirs:.1%}"
        print(f"\nfive-word runs recovered: {shares} (target: 97%)  {verdict(ours >= 0.97)}")


def main() -> None:
    files = {name: Path(name).read_bytes() for name in sys.argv[1:]} or {"generated paper": paper(100)}
    with tempfile.TemporaryDirectory() as folder, Web() as web:
        config = Path(folder, "config.toml")
        store = Path(folder, "store").as_posix()
        config.write_text(
            f'[network]\nproxy = ""\nallow_private = ["127.0.0.1/32"]\n[store]\ndir = "{store}"\n'
        )
        os.environ["FORAGE_CONFIG"] = str(config)
        for name, data in files.items():
            asyncio.run(measure(name, data, web))
    recall()


if __name__ == "__main__":
    main()
