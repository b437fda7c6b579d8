"""A warm render beside Playwright's, in the same installed browser: `python -m benchmarks.rendering`.

Playwright is timed for `goto` with `networkidle` and `content()`, in a new context that is opened beforehand.
forage is timed for a whole fetch: the plain request, rendering, opening tabs, extraction and storing.
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.async_api import Browser, async_playwright

from benchmarks.targets import verdict
from forage.core.programs import CHROMIUM
from forage.runtime import Runtime
from forage.service.fetching import obtain
from tests.browser.pages import API, CODE, MANUAL, app, library_file
from tests.support.home import no_resolver, offline_settings, write_config
from tests.support.pages import AFTER, BEFORE
from tests.support.web import Web

ROUNDS = 9
TARGET = 0.6
ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
APPS = {
    "React": "<div id=root></div><script src=/lib/apps/react.js></script>",
    "Vue": "<div id=app></div><script src=/lib/apps/vue.js></script>",
    "Lit": "<x-manual></x-manual><script src=/lib/apps/lit.js></script>",
}
SITES = {
    "Docsify": app("window.$docsify = {}", "<div id=app></div>")
    + "<script src=/lib/docsify/dist/docsify.min.js></script>",
    "Swagger UI": app(
        "SwaggerUIBundle({url: '/api.json', dom_id: '#root'})",
        "<div id=root></div><script src=/lib/swagger-ui/swagger-ui-bundle.js></script>",
    ),
    "Redoc": "<redoc spec-url=/api.json></redoc><script src=/lib/redoc/bundles/redoc.standalone.js></script>",
}


async def with_playwright(browser: Browser, url: str) -> float:
    page = await (await browser.new_context()).new_page()
    start = time.perf_counter()
    await page.goto(url, wait_until="networkidle")
    await page.content()
    seconds = time.perf_counter() - start
    await page.context.close()
    return seconds


async def with_forage(runtime: Runtime, url: str) -> float:
    start = time.perf_counter()
    obtained = await obtain(runtime.call(), url, mode="rendered", refresh=True)
    assert BEFORE in obtained.snapshot.document.markdown
    return time.perf_counter() - start


async def compare(name: str, url: str, runtime: Runtime, browser: Browser) -> tuple[float, float]:
    ours, theirs = [], []
    for _ in range(ROUNDS + 1):
        # Each tidies up after a page, which should not be charged to the other.
        ours.append(await with_forage(runtime, url))
        await asyncio.sleep(0.3)
        theirs.append(await with_playwright(browser, url))
        await asyncio.sleep(0.3)
    times = median(ours[1:]), median(theirs[1:])
    print(f"{name:<28}{times[0] * 1000:6.0f} ms {times[1] * 1000:9.0f} ms {times[0] / times[1]:7.2f}")
    return times


async def measure(web: Web, folder: Path) -> bool:
    write_config(folder / "config.toml", offline_settings(folder) | {"network.allow_domains": ["127.0.0.1"]})
    runtime = Runtime(folder / "config.toml", no_resolver)
    web.route("/lib/*", library_file)
    web.reply("/api.json", json=API)
    web.reply(
        "/README.md", f"# Retries\n\n{BEFORE}\n\n```python\n{CODE}\n```\n\n{AFTER}", type="text/markdown"
    )
    program = runtime.call().context("fetch").which(CHROMIUM)
    try:
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=program, args=ONLY_LOOPBACK)
            print(f"{'':<28}{'forage':>9} {'Playwright':>12} {'ratio':>7}")
            web.reply(
                "/data/home.json", json={"title": "Retries", "intro": f"{BEFORE} {AFTER}", "code": CODE}
            )
            times = [
                await compare(name, web.reply("/", page), runtime, browser)
                for name, page in (APPS | SITES).items()
            ]
            ratio = sum(ours for ours, _ in times) / sum(theirs for _, theirs in times)
            print(
                f"All six: {ratio:.2f} of Playwright's time (target {TARGET}): {verdict(ratio <= TARGET)}\n"
            )
            print("With tabs and an accordion, which forage opens and Playwright does not:")
            web.reply("/data/home.json", json=MANUAL)
            for name, page in APPS.items():
                await compare(name, web.reply("/", page), runtime, browser)
    finally:
        await runtime.aclose()
    return ratio <= TARGET


if __name__ == "__main__":
    subprocess.run([Path(__file__).parents[1] / "tests/browser/install-frameworks"], check=True)
    with Web() as server, tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if asyncio.run(measure(server, Path(scratch))) else 1)
