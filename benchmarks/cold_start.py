"""What one `forage` command costs from a cold process, beside one `trafilatura` command. POSIX only.

Both print the same page as Markdown. forage fetches it from a loopback server and stores it. trafilatura
refuses loopback addresses, so it reads the page from stdin, which spares it the download.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.targets import verdict
from tests.support.web import Web

BIN = Path(sys.executable).parent
MEMORY_TARGET_MB = 120


def sample_page() -> bytes:
    """A documentation page of about 100 kB: navigation, prose, code and tables."""
    links = "".join(f'<li><a href="/guide/{n}">Chapter {n} of the guide</a></li>' for n in range(150))
    sections = "".join(
        f'<h2 id="s{n}">Step {n}</h2>'
        + f"<p>Step {n} opens the queue, waits for a worker and records what it sent. "
        + "A worker that misses its deadline is cancelled, and its job goes back to the queue, so that "
        "<a href='/retries'>another worker</a> can try it with <code>retry=True</code>.</p>"
        + f"<p>{f'The limit for step {n} applies to each attempt, not to the job as a whole. ' * 14}</p>"
        + f'<pre><code class="language-python">async def step_{n}(queue):\n'
        + "    return await queue.get()\n</code></pre>"
        + f"<table><tr><th>Option</th><th>Default</th></tr><tr><td>limit_{n}</td><td>{n}</td></tr></table>"
        for n in range(60)
    )
    return (
        "<!doctype html><html lang='en'><head><meta charset='utf-8'><title>Queues</title></head><body>"
        f"<nav><ul>{links}</ul></nav><main><h1>Queues</h1>{sections}</main><footer>Imprint</footer></body></html>"
    ).encode()


def cost(command: list[str | Path], env: dict[str, str], page: Path) -> tuple[float, float]:
    """CPU milliseconds and peak megabytes of one run, which must print something."""
    with tempfile.TemporaryFile() as out, page.open("rb") as stdin:
        child = subprocess.Popen(command, env=env, cwd=env["HOME"], stdout=out, stderr=out, stdin=stdin)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        printed = out.read()
    if child.returncode or len(printed) < 500:
        sys.exit(f"{command} failed:\n{printed.decode(errors='replace')}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return 1000 * (usage.ru_utime + usage.ru_stime), peak_bytes / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--page", type=Path, help="an HTML file to serve instead of the built-in page")
    args = parser.parse_args()
    page = args.page.read_bytes() if args.page else sample_page()

    with tempfile.TemporaryDirectory() as home, Web() as web:
        web.reply("/page/*", page)
        config, saved = Path(home, "config.toml"), Path(home, "page.html")
        saved.write_bytes(page)
        config.write_text('[network]\nallow_private = ["127.0.0.1/32"]\n[fetch]\nremote_readers = []\n')
        # The first, unmeasured round compiles whatever else has no bytecode yet.
        compileall.compile_dir(Path(find_spec("forage").origin).parent, quiet=2)
        env = {"HOME": home, "PATH": os.environ["PATH"], "FORAGE_CONFIG": str(config)}
        forage = BIN / "forage"
        cases = {
            "trafilatura": (None, lambda url: [BIN / "trafilatura", "--markdown"]),
            "forage fetch": (0.9, lambda url: [forage, "fetch", url]),
            "forage fetch, reused": (0.5, lambda url: [forage, "fetch", url]),
            "forage --help": (0.5, lambda url: [forage, "--help"]),
        }
        costs = {name: [] for name in cases}
        for run in range(args.runs + 1):
            for name, (_, command) in cases.items():
                costs[name].append(cost(command(web.url(f"/page/{run}")), env, saved))

    print(f"{len(page):,} bytes, median of {args.runs} interleaved runs")
    print(f"{'':22}{'CPU ms':>8}{'ratio':>8}{'target':>8}{'peak MB':>9}")
    met = True
    for name, (target, _) in cases.items():
        runs = costs[name][1:]
        ratio = statistics.median(
            own[0] / peer[0] for own, peer in zip(runs, costs["trafilatura"][1:], strict=True)
        )
        peak = max(megabytes for _, megabytes in runs)
        good = target is None or (ratio <= target and peak < MEMORY_TARGET_MB)
        met = met and good
        outcome = "" if target is None else f"  {verdict(good)}"
        cpu = statistics.median(ms for ms, _ in runs)
        print(f"{name:22}{cpu:8.0f}{ratio:8.2f}{target or '':>8}{peak:9.0f}{outcome}")
    print(f"Memory target: under {MEMORY_TARGET_MB} MB")
    sys.exit(not met)


if __name__ == "__main__":
    main()
