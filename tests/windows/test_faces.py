"""The main jobs, through each face in a process of its own."""

import json
import subprocess
from pathlib import Path

from mcp import Client

from tests.media import pdfs
from tests.support.command import COMMAND, brave, hanging, spawn
from tests.support.pi_worker import Worker
from tests.support.waiting import wait_for
from tests.support.web import ARTICLE

CODE = "async with timeout(10):\n    await work()"
WORDS = "Größe → 超时 🕐"
PAGE = ARTICLE.replace("A timeout stops", f"{WORDS}: a timeout stops")


def succeeds(face, tool, **arguments):
    answer = face.tool(tool, **arguments)
    assert answer.kind is None, answer.text
    return answer


def forage(*words):
    done = subprocess.run([*COMMAND, *words], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_search_fetch_read_and_pdfs(face, configure, web, folder):
    page = web.reply("/timeouts", PAGE)
    configure(brave(web, [(page, WORDS)]))
    assert WORDS in succeeds(face, "web_search", query=WORDS).text
    assert web.requests[0].query["q"] == WORDS

    fetched = succeeds(face, "web_fetch", url=page)
    assert CODE in fetched.text and WORDS in fetched.text
    stored = Path(fetched.structured["path"]).read_bytes()
    assert CODE.encode() in stored and b"\r" not in stored
    assert WORDS in succeeds(face, "web_read", id=fetched.structured["id"], find="超时").text
    assert fetched.structured["id"] in succeeds(face, "web_read", focus="timeout stops a task").text

    paper = folder / "a paper.pdf"
    paper.write_bytes(pdfs.pdf([pdfs.lines(72, 700, ["A deadline ends a call."])]))
    for url in (web.reply("/a.pdf", paper.read_bytes(), type=None), str(paper), paper.as_uri(), paper.name):
        assert "A deadline ends a call." in succeeds(face, "web_fetch", url=url).text
    assert face.tool("web_fetch", url=web.reply("/gone", "", status=404)).kind == "not_found"


def test_piped_input_and_output_are_utf8_whatever_the_code_page(folder):
    done = subprocess.run([*COMMAND, "extract", "-"], input=PAGE.encode(), capture_output=True)
    assert WORDS in done.stdout.decode() and CODE in done.stdout.decode(), done.stderr


def test_the_worker_cancels_a_call_and_ends_with_its_input(folder, web):
    url, hung_up = hanging(web)
    with Worker(folder) as worker:
        call = worker.start("tool", name="web_fetch", arguments={"url": url})
        wait_for(lambda: web.seen("/hang"))
        worker.cancel(call)
        assert worker.until(lambda message: "error" in message)["error"]["message"] == "Cancelled."
        wait_for(hung_up.is_set)
        assert worker.close() == 0


def test_config_doctor_and_store_commands(folder, web):
    forage("config", "set", "fetch.timeout", "45")
    assert "45" in forage("config", "get", "fetch.timeout")
    assert "Jörg 王" in forage("doctor")
    id = json.loads(forage("fetch", web.reply("/timeouts", PAGE), "--json"))["id"]
    assert id in forage("store", "list")
    forage("store", "rm", id)
    assert id not in forage("store", "list")


async def test_mcp_over_http(folder, web):
    with spawn("mcp", "--http", "--port", 0, "--json", cwd=folder) as server:
        try:
            url = json.loads(b"".join(server.stdout.readline() for _ in range(4)))["url"]
            async with Client(url) as client:
                result = await client.call_tool("web_fetch", {"url": web.reply("/timeouts", PAGE)})
            assert WORDS in result.content[0].text
        finally:
            server.kill()


def test_a_folder_is_searched_as_a_site(face, folder):
    manual = folder / "the manual"
    (manual / "guide").mkdir(parents=True)
    (manual / "index.html").write_text("<title>Manual</title><p><a href='guide/timeouts.html'>Timeouts</a>")
    (manual / "guide/timeouts.html").write_text(PAGE, encoding="utf-8")
    forage("site", "add", str(manual))
    found = succeeds(face, "web_search", query="timeout stops a task", site=str(manual))
    assert found.structured["sources"][0]["url"].startswith((manual / "guide/timeouts.html").as_uri())


def test_a_web_site_is_searched_refreshed_and_removed(folder, web):
    web.reply("/robots.txt", "", type="text/plain")
    site = web.reply("/docs/", ARTICLE.replace("/cancel", "/docs/sizes"))
    web.reply("/docs/sizes", PAGE.replace("Timeouts", "Sizes"))
    assert "/docs/sizes" in forage("search", "Größe", "--site", site)
    forage("site", "refresh", site)
    forage("site", "rm", site)
    assert site not in forage("site", "list")
