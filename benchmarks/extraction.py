"""Reading HTML beside rs-trafilatura and trafilatura: quality by page type, CPU, and growth with size.

python -m benchmarks.extraction    (rs-trafilatura needs Python 3.12; scripts/benchmark sets that up)

The shipped model has seen these pages, so forage's quality is scored with the fold models that
`python -m training` leaves in .cache/folds, and is left out when they are absent or stale.
"""

import argparse
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from statistics import mean
from types import ModuleType
from typing import Any

import forage
from training.folds import folds_are_current, held_out_converter
from training.reference import SHARED, load_scorer

Convert = Callable[[bytes, str, str], str]
SECTION = (
    "<h2 id='s'>Limits</h2><p>Each <a href='/job'>job</a> has a <code>deadline</code>, and a worker that "
    "misses it is cancelled, so that the job can go back to the queue and be tried again later.</p>"
    "<ul><li>One attempt at a time</li><li>Three in all</li></ul><pre>queue.get()\n  .run()</pre>"
    "<table><tr><th>Option<th>Default<tr><td>limit<td>3</table>"
)
EXTREMES = {
    "nesting 100,000 deep": lambda: "<div>" * 100_000 + "<p>Deep down.</p>",
    "colspan of 2 billion": lambda: "<table><tr><th>a<th>b" + "<tr><td colspan=2000000000>x<td>y" * 1000,
    "50,000 table rows": lambda: "<table><tr><th>n<th>name<th>note" + "<tr><td>1<td>one<td>first" * 50_000,
}


def forage_markdown(body: bytes, url: str, content_type: str) -> str:
    return forage.extract(body, url=url or None, content_type=content_type).markdown


def peers() -> dict[str, Convert]:
    import rs_trafilatura
    import trafilatura

    def rs_text(body: bytes, url: str, content_type: str) -> str:
        return rs_trafilatura.extract_bytes(body, url=url).main_content

    def rs_markdown(body: bytes, url: str, content_type: str) -> str:
        result = rs_trafilatura.extract_bytes(body, url=url, output_markdown=True)
        return result.content_markdown or result.main_content

    def trafilatura_markdown(body: bytes, url: str, content_type: str) -> str:
        return trafilatura.extract(body, url=url, output_format="markdown", include_formatting=True)

    return {
        "rs-trafilatura text": rs_text,
        "rs-trafilatura Markdown": rs_markdown,
        "trafilatura Markdown": trafilatura_markdown,
    }


def timed(convert: Convert, page: dict[str, Any], scorer: ModuleType) -> tuple[str, float]:
    start = time.process_time()
    markdown = ""
    with suppress(Exception):  # A refusal scores as an empty page.
        markdown = convert(page["body"], page["url"], scorer.UTF8_HTML) or ""
    return markdown, 1000 * (time.process_time() - start)


def compare(step: int) -> None:
    scorer = load_scorer()
    pages = list(scorer.load_pages(SHARED / "wcxb"))[::step]
    validated = folds_are_current()
    tools = {"forage": held_out_converter(pages) if validated else forage_markdown, **peers()}
    f1, code, cpu = defaultdict(list), defaultdict(list), defaultdict(list)
    for convert in tools.values():
        timed(convert, pages[0], scorer)
    for page in pages:
        reference = page["main_content"] or ""
        for name, convert in tools.items():
            markdown, milliseconds = timed(convert, page, scorer)
            cpu[name].append(milliseconds)
            for group in (page["type"], "all"):
                f1[name, group].append(scorer.word_f1(markdown, reference))
            if b"<pre" in page["body"]:
                code[name] += scorer.code_kept(page["body"].decode(errors="replace"), markdown, reference)

    def row(label: str, value: Callable[[str], str], quality: bool = True) -> None:
        cells = [value(name) if validated or not quality or name != "forage" else "-" for name in tools]
        print(f"{label:22}" + "".join(f"{cell:>25}" for cell in cells))

    row(f"{len(pages)} pages", str, quality=False)
    for group in ["all", *sorted({page["type"] for page in pages})]:
        row(f"F1, {group}", lambda name, group=group: f"{mean(f1[name, group]):.3f}")
    row("ruined", lambda name: f"{mean(score < 0.5 for score in f1[name, 'all']):.1%}")
    row("code blocks kept", lambda name: f"{mean(code[name]):.1%}")
    row("CPU ms a page", lambda name: f"{mean(cpu[name]):.1f}", quality=False)
    fastest = min(mean(cpu[name]) for name in tools if name != "forage")
    print(f"CPU: {mean(cpu['forage']) / fastest:.2f} of the fastest peer's (target 0.35)")
    print("Quality targets: F1 0.895, no type behind a peer, 6.8% ruined, 97% of code blocks")

    segments = list(scorer.load_pages(SHARED / "segments"))[::step]
    tools["forage"] = held_out_converter(segments) if validated else forage_markdown
    print(f"{len(segments)} pages in many languages (targets: F1 0.94, recall 0.96)")
    for name, convert in tools.items():
        if validated or name != "forage":
            print(f"{name:25}{scorer.score_segments(segments, lambda *page, c=convert: c(*page) or '')}")


def measure_one(name: str) -> None:
    """Runs in a process of its own, so that the peak memory is this page's."""
    size = re.fullmatch(r"([\d.]+) MB", name)
    html = SECTION * int(float(size[1]) * 1e6 / len(SECTION)) if size else EXTREMES[name]()
    forage.extract(f"<main>{SECTION * 20}</main>", content_type="text/html")
    start = time.process_time()
    try:
        outcome = f"{len(forage.extract(html.encode(), content_type='text/html').markdown):,} characters"
    except forage.ForageError as error:
        outcome = f"refused: {error.kind}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(time.process_time() - start, peak, outcome)


def growth() -> None:
    seconds = {}
    for name in ("0.5 MB", "5 MB", *EXTREMES):
        command = [sys.executable, "-m", "benchmarks.extraction", "--one", name]
        cpu, peak, outcome = subprocess.check_output(command, text=True).split(maxsplit=2)
        seconds[name] = float(cpu)
        print(f"{name:22}{float(cpu):7.2f} s{float(peak):6.0f} MB  {outcome.strip()}")
    print(f"5 MB costs {seconds['5 MB'] / seconds['0.5 MB']:.1f} times 0.5 MB (target 15, under 400 MB)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=1, help="use every Nth page")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        measure_one(options.one)
    else:
        # First, while this process is small: a child starts with its parent's peak memory.
        growth()
        compare(options.step)


if __name__ == "__main__":
    main()
