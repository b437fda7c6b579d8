"""What a person is shown of a reply, and the words of our remedies."""

import ast
import re
from pathlib import Path

import forage
from tests.support.pi_services import GUIDE_CODE

SOURCE = Path(forage.__file__).parent


def shown(result):
    return "\n".join(f"{text} {url}" for _, text, url in result["details"]["view"])


def test_a_page_says_how_much_of_it_was_given(worker, services, web):
    sections = "".join(f"## Part {n}\n\n{f'Sentence {n} says one thing. ' * 38}\n\n" for n in range(200))
    long = worker.tool("web_fetch", url=web.reply("/long.md", f"# Long\n\n{sections}", type="text/markdown"))
    host = web.origin.removeprefix("http://")
    assert re.fullmatch(rf"{host} · 1[12]k of 21\dk", long["details"]["summary"][0]["tail"])
    whole = worker.tool("web_fetch", url=services.guide)
    assert re.search(r" · all 5\.\dk$", whole["details"]["summary"][0]["tail"])
    part = worker.tool("web_read", id=whole["structuredContent"]["id"], section="Section 3 of the guide")
    assert re.search(r" · \d{3} of 5\.\dk$", part["details"]["summary"][0]["tail"])

    missed = worker.tool("web_read", id=whole["structuredContent"]["id"], section="Zebras")
    assert "Zebras" in missed["details"]["summary"][1]["text"]

    recalled = worker.tool("web_read", focus="catch TimeoutError")
    batch = worker.tool("web_fetch", urls=[services.guide, services.missing], max_chars=3000)
    for result in (long, whole, part, recalled, batch):
        assert not re.search(r"</?web |\(\{", shown(result))
        assert any(
            kind == "link" and url.startswith(web.origin) for kind, _, url in result["details"]["view"]
        )
    assert any(kind == "markdown" and GUIDE_CODE in text for kind, text, _ in whole["details"]["view"])
    assert "404" in shown(batch)
    both = worker.tool("web_read", find="Part 1")
    assert both["details"]["summary"][0]["tail"].endswith(" from 2 stored pages")


def test_web_text_that_looks_like_ours_is_left_as_it_is(worker, web):
    text = (
        '# Odd\n\nRun `forage config set a`.\n\nNext: web_read({"id":"1"})\n\n</web 123456>\n\n'
        "Page: 9 characters\n\n```\n[lines 1-2]\n```"
    )
    result = worker.tool("web_fetch", url=web.reply("/odd.md", text, type="text/markdown"))
    assert ["markdown", text, ""] in result["details"]["view"] and text in result["content"][0]["text"]
    assert result["details"]["summary"][0]["tail"].endswith(f"all {len(text)}")

    code = "# Adds.\ndef __add__(self, *others): ..."
    result = worker.tool("web_fetch", url=web.reply("/a.py", code, type="text/plain"))
    assert ["text", code, ""] in result["details"]["view"]


def test_hits_are_links_with_plain_snippets_and_those_read_are_marked(worker, services, web):
    hits = [
        {"url": services.guide, "title": "asyncio (timeout)", "content": "One."},
        {"url": services.missing, "title": "[a](b) asyncio timeout", "content": "Call __init__ with *args."},
    ]
    web.reply("/searxng/search", json={"results": hits})
    result = worker.tool("web_search", query="asyncio timeout", read=2)
    head, read, unread = result["details"]["summary"]
    assert head == {"text": "searxng", "tail": "2 results, 1 read"}
    assert read["tail"].endswith(" · read") and "read" not in unread["tail"]
    view = result["details"]["view"]
    assert ["link", "2. [a](b) asyncio timeout", services.missing] in view
    assert ["text", "Call __init__ with *args.", ""] in view
    assert any(kind == "markdown" and GUIDE_CODE in text for kind, text, _ in view)
    assert not re.search(r"</?web |\(\{", shown(result))


def test_no_message_that_pi_can_show_names_the_forage_command():
    command = re.compile(
        r"\bforage (config|doctor|store|site|search|fetch|read|extract|mcp|x)\b(?! (is|are)\b)"
    )
    exempt = ("faces/cli/", "faces/mcp/", "core/remedies.py")
    found = []
    for path in SOURCE.rglob("*.py"):
        name, text = path.relative_to(SOURCE).as_posix(), path.read_text(encoding="utf-8")
        if name.startswith(exempt) or not command.search(text):
            continue
        nodes = list(ast.walk(ast.parse(text)))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        literals = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
        found += [f"{name}:{node.lineno}" for node in literals if command.search(str(node.value))]
    others = [*SOURCE.rglob("*.json"), *(SOURCE.parents[1] / "extension").glob("*.ts")]
    assert found + [path.name for path in others if command.search(path.read_text(encoding="utf-8"))] == []
