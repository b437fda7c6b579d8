"""Site search on real documentation sites: answers, requests, and what keeping and asking cost.

Run `python -m benchmarks.sites [reference|others|held_out|model|cost|scale]...` on Debian; it needs the
data in ../shared. The sites are Debian packages, downloaded once and served on loopback. The questions in
site_questions.tsv are model-labelled. `model` needs the `meaning` extra, and FORAGE_MODEL_DIR set to a
folder for `sites.model_dir`.
"""

import asyncio
import compileall
import contextlib
import json
import os
import random
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import forage
from benchmarks.focus import SHARED, long_manual
from benchmarks.targets import verdict

# `run_path` returns a copy of the globals that the scorer's functions use.
SCORE = runpy.run_path(str(SHARED / "sites/score.py"))["asker"].__globals__
REFERENCE = json.loads((SHARED / "sites/sites.json").read_text())
OTHERS = {
    name: {"package": package, "folder": f"usr/share/doc/{folder}"}
    for name, package, folder in (
        ("django", "python-django-doc", "python-django-doc/html"),
        ("python", "python3.11-doc", "python3.11/html"),
        ("git", "git-doc", "git-doc"),
        ("sqlite", "sqlite3-doc", "sqlite3"),
        ("node", "nodejs-doc", "nodejs/api"),
        ("apache", "apache2-doc", "apache2-doc/manual/en"),
        ("cmake", "cmake-doc", "cmake-data/html"),
        ("rust-book", "rust-doc", "rust-doc/html/book"),
    )
}
# Their questions have guided no change to the ranking, and should not.
HELD_OUT = {
    "sqlalchemy": {"package": "python-sqlalchemy-doc", "folder": "usr/share/doc/python-sqlalchemy-doc/html"},
    "mkdocs": {"package": "mkdocs-doc", "folder": "usr/share/doc/mkdocs/html"},
    "zsh": {"package": "zsh-doc", "folder": "usr/share/doc/zsh-common/html"},
    "glib": {"package": "libglib2.0-doc", "folder": "usr/share/gtk-doc/html/glib"},
}


@contextlib.contextmanager
def questions_for(sites: dict[str, dict[str, str]]) -> Iterator[Path]:
    """A folder in the scorer's format."""
    lines = Path(__file__).with_name("site_questions.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    questions = ({"site": s, "kind": "words", "question": q, "answers": answers} for s, q, *answers in rows)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "sites.json").write_text(json.dumps(sites))
        Path(name, "questions.jsonl").write_text("\n".join(map(json.dumps, questions)))
        yield Path(name)


@contextlib.contextmanager
def configured(lines: str) -> Iterator[None]:
    """Adds to every config that the scorer writes."""
    plain = SCORE["empty_store"]

    def extended(scratch: str) -> Path:
        config = plain(scratch)
        config.write_text(config.read_text() + lines)
        return config

    SCORE["empty_store"] = extended
    try:
        yield
    finally:
        SCORE["empty_store"] = plain


def report(label: str, mode: str, folder: Path, target: float) -> None:
    with contextlib.redirect_stdout(sys.stderr):
        scores = SCORE["score"](mode, folder)
    print(
        f"{label}, {mode}: {scores['words']:.1%} (target: {target:.0%})  {verdict(scores['words'] >= target)}"
    )
    if share := scores.get("symbol"):
        print(f"  a symbol's entry first: {share:.1%} (target: 97%)  {verdict(share >= 0.97)}")
    if mode == "first":
        requests = scores["median_requests"]
        print(f"  median requests: {requests:g} (target: 15)  {verdict(requests <= 15)}")


def reference() -> None:
    report("Reference sites", "first", SHARED / "sites", 0.75)
    report("Reference sites", "kept", SHARED / "sites", 0.88)


def others() -> None:
    with questions_for(OTHERS) as folder:
        report("Other sites", "first", folder, 0.75)
        report("Other sites", "kept", folder, 0.88)


def held_out() -> None:
    with questions_for(HELD_OUT) as folder:
        report("Held-out sites", "first", folder, 0.75)
        report("Held-out sites", "kept", folder, 0.88)


def model() -> None:
    if not (files := os.environ.get("FORAGE_MODEL_DIR")):
        print("With the model: skipped, since FORAGE_MODEL_DIR is not set.")
        return
    with configured(f"sites.model = true\nsites.model_dir = '{files}'\n"):
        report("Reference sites with the model", "kept", SHARED / "sites", 0.93)
        for label, sites in (("Other", OTHERS), ("Held-out", HELD_OUT)):
            with questions_for(sites) as folder:
                report(f"{label} sites with the model", "kept", folder, 0.93)


def keep(config: Path, address: str) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and peak megabytes of `forage site add`, with its children."""
    before, start, peak = os.times(), time.monotonic(), 0
    command = [sys.executable, "-m", "forage", "site", "add", address]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, env=os.environ | {"FORAGE_CONFIG": str(config)}, **quiet)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.2)
    return sum(os.times()[2:4]) - sum(before[2:4]), time.monotonic() - start, peak / 1e6


def extraction_cpu(root: Path, paths: list[str]) -> float:
    """Of a process that reads the files behind `paths` and extracts them."""
    files = [root / (path[1:] + "index.html" * path.endswith("/")) for path in paths]
    listed = "\n".join(str(file) for file in files if file.suffix == ".html" and file.is_file())
    code = (
        "import sys, forage\nfor name in sys.stdin.read().splitlines():\n"
        " try: forage.extract(open(name, 'rb').read(), 'http://site' + name, 'text/html')\n"
        " except forage.ForageError: pass"
    )
    before = os.times()
    subprocess.run([sys.executable, "-c", code], input=listed, text=True, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def question_cpu(config: Path, address: str, questions: list[str]) -> float:
    async def median() -> float:
        costs = []
        async with forage.Client(config=config) as client:
            for question in ["warming up", *questions]:
                start = time.process_time()
                await client.search(question, site=address)
                costs.append(time.process_time() - start)
        return statistics.median(costs[1:])

    return asyncio.run(median())


def focus_cpu(questions: list[str]) -> float:
    page, costs = long_manual(), []
    for question in questions:
        start = time.process_time()
        forage.focus(page, question)
        costs.append(time.process_time() - start)
    return statistics.median(costs)


def cost() -> None:
    rows = map(json.loads, (SHARED / "sites/questions.jsonl").read_text(encoding="utf-8").splitlines())
    questions = [row["question"] for row in rows if row["site"] == "postgresql" and row["kind"] == "words"]
    for name, site in (("postgresql", REFERENCE["postgresql"]), ("python", OTHERS["python"])):
        root, requests = SCORE["unpacked"](site), list[str]()
        with tempfile.TemporaryDirectory() as scratch, SCORE["served"](root, requests) as address:
            config = SCORE["empty_store"](scratch)
            cpu, wall, _ = keep(config, address)
            ratio = cpu / extraction_cpu(root, requests)
            print(
                f"Keeping {name}: {cpu:.1f} s of CPU in {wall:.1f} s, {ratio:.2f} times extraction alone",
                end="",
            )
            print(f" (target: 1.5)  {verdict(ratio <= 1.5)}")
            if name == "postgresql":
                asking, focusing = question_cpu(config, address, questions), focus_cpu(questions)
                ratio = asking / focusing
                print(f"  a question: {1000 * asking:.0f} ms, {ratio:.1f} times one focus", end="")
                print(f" (target: 3)  {verdict(ratio <= 3)}")


def write_site(root: Path, size: int) -> None:
    """Pages of sentences from a real manual, each of which links to ten more."""
    sentences = [line.strip() for line in long_manual().markdown.split(". ") if 40 < len(line) < 200]
    sentences = [line for line in sentences if not set(line) & set("<>&")]
    choose = random.Random(size).sample
    for number in range(size):
        below = (
            f"<li><a href='{n}.html'>Topic {n}</a>"
            for n in range(10 * number + 1, 10 * number + 11)
            if n < size
        )
        parts = (f"<h2 id='s{n}'>Part {n}</h2><p>{'. '.join(choose(sentences, 8))}.</p>" for n in range(4))
        page = (
            f"<title>Topic {number}</title><nav><ul>{''.join(below)}</ul></nav><main>{''.join(parts)}</main>"
        )
        (root / f"{number or 'index'}.html").write_text(f"<!doctype html>{page}", encoding="utf-8")


def scale() -> None:
    each = []
    for size in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as root:
            write_site(Path(root), size)
            with SCORE["served"](Path(root), []) as address:
                config = SCORE["empty_store"](scratch)
                cpu, _, peak = keep(config, address)
                asking = question_cpu(
                    config, address, ["split a word into fields", "exit status of a pipeline"]
                )
            disk = sum(file.stat().st_size for file in Path(scratch).rglob("*")) / 1e6
        each.append((cpu / size, disk / size))
        print(f"{size:,} pages: {cpu:.0f} s of CPU, {disk:.0f} MB on disk, {peak:.0f} MB of memory", end="")
        print(f", a question {1000 * asking:.0f} ms  {verdict(peak < 500)}")
    growth = max(large / small for small, large in zip(*each, strict=True))
    print(f"A page costs {growth:.2f} times as much in the larger (target: linear)  {verdict(growth < 1.2)}")


def main() -> None:
    # As an installed package is. Otherwise each process of a crawl may compile its modules anew.
    compileall.compile_dir(Path(forage.__file__).parent, quiet=2)
    parts = {part.__name__: part for part in (reference, others, held_out, model, cost, scale)}
    # A manual may name outside scripts, which a render would fetch.
    with configured("network.allow_domains = ['127.0.0.1']\n"):
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()
