import json
from pathlib import Path

import pytest

import forage as api
from forage.faces.cli import forage as root
from forage.faces.cli.output import show_json
from forage.tools import definitions
from tests.media import pdfs
from tests.support.command import brave, tiny_png
from tests.support.web import ARTICLE

LONG = "# Guide\n\n" + "\n\n".join(
    f"## Part {n}\n\n{f'Fact {n} is plain. ' * 40}".strip() for n in range(120)
)
LONG += "\n\n## Last\n\nThe zebra sleeps standing up.\n"
COMMANDS = {"web_search": "search", "web_fetch": "fetch", "web_read": "read", "x_search": "x"}


def test_a_page_goes_to_a_file_as_bare_markdown(forage, web):
    url = web.reply("/a", ARTICLE)
    ran = forage("fetch", url)
    assert ran.out == api.extract(ARTICLE, url).markdown.rstrip("\n") + "\n"
    assert ran.code == 0 and ran.err.startswith("Stored as ")


def test_a_long_page_is_whole_unless_given_a_budget(forage, web):
    url = web.reply("/long.md", LONG, type="text/markdown")
    assert forage("fetch", url).out == LONG
    assert "zebra" in forage("fetch", url, "--json").json["text"]
    cut = forage("fetch", url, "--max-chars", "2000").out
    assert len(cut) <= 2001 and "forage read " in cut
    focused = forage("fetch", url, "--focus", "how does a zebra sleep", "--max-chars", "900").out
    assert "The zebra sleeps standing up." in focused
    assert len(web.requests) == 1


def test_the_page_is_printed_even_when_it_cannot_be_stored(forage, configure, web, home):
    configure({"store.dir": str(home / "config.toml" / "store")})
    ran = forage("fetch", web.reply("/t.txt", "Just text.", type="text/plain"))
    assert (ran.code, ran.out) == (0, "Just text.\n") and "Not stored" in ran.err


def test_fetch_then_read(forage, web):
    page = forage("fetch", web.reply("/long.md", LONG, type="text/markdown"), "--json").json
    assert set(page) == {"id", "url", "title", "path", "text"}
    line = Path(page["path"]).read_text().split("\n").index("## Last") + 1
    for args in (
        [page["id"], "--line", line],
        [page["id"], "--section", "Last"],
        [page["url"], "--find", "zebra"],
        ["--focus", "zebra"],
    ):
        assert "The zebra sleeps" in forage("read", *args).out


def test_one_failure_among_several_loses_nothing(forage, web):
    urls = web.reply("/a", ARTICLE), web.url("/gone")
    ran = forage("fetch", *urls)
    assert ran.code == 0 and "async with timeout(10):" in ran.out and "1 of 2 failed" in ran.err
    assert forage("fetch", *urls, "--json").json["results"][1]["error"]["kind"] == "not_found"


def test_a_failure_is_exit_1_with_nothing_on_stdout(forage, web):
    ran = forage("fetch", web.url("/gone"))
    assert (ran.code, ran.out) == (1, "") and ran.err.startswith("Error (not_found): ")
    for args in (["fetch", web.url("/gone"), "--json"], ["--json", "fetch", web.url("/gone")]):
        ran = forage(*args)
        assert ran.code == 1 and set(ran.json["error"]) == {"kind", "message", "hint"}


@pytest.mark.parametrize(
    "args",
    [
        ["search"],
        ["search", " "],
        ["search", "q", "--limit", "21"],
        ["search", *"abcdefghijk"],
        ["fetch", "a.test", "--mode", "tidy"],
        ["read"],
        ["serach", "q"],
        ["mcp", "--port", "1"],
        ["doctor", "--backend", "bing"],
        ["store", "prune", "--older-than", "5m"],
        ["store", "prune", "--max-size", "500"],
    ],
)
def test_wrong_usage_is_exit_2(forage, args):
    ran = forage(*args)
    assert (ran.code, ran.out) == (2, "") and "Usage: forage" in ran.err
    ran = forage(*args, "--json")
    assert ran.code == 2 and ran.json["error"]["kind"] == "bad_request"


def test_search_passes_its_flags(forage, configure, web):
    configure(brave(web))
    flags = ["-n", "2", "--recency", "Week", "--domains", "docs.example,-old.docs.example", "--json"]
    result = forage("search", "asyncio timeout", *flags).json
    assert result["backend"] == "brave" and result["sources"][0]["url"] == "https://docs.example/timeouts"
    sent = web.requests[0].query
    assert (sent["q"], sent["freshness"]) == (
        "asyncio timeout site:docs.example NOT site:old.docs.example",
        "pw",
    )


def test_unquoted_words_are_separate_searches_and_it_says_so(forage, configure, web):
    configure(brave(web))
    ran = forage("search", "asyncio", "timeouts")
    assert sorted(request.query["q"] for request in web.requests) == ["asyncio", "timeouts"]
    assert "put them in quotes" in ran.err and "Asyncio timeouts" in ran.out


def test_x_without_a_key_says_how_to_get_one(forage):
    error = forage("x", "bun", "release", "--json").json["error"]
    assert error["kind"] == "auth" and "XAI_API_KEY" in error["hint"]


def test_an_image_is_written_to_a_file(forage, web):
    url = web.reply("/dot.png", tiny_png(), type="image/png")
    [image] = forage("fetch", url, "--images", "pictures", "--json").json["images"]
    assert Path(image["path"]).read_bytes() == tiny_png() and image["path"].endswith(".png")
    assert image["path"] in forage("fetch", url, "--images", "pictures").out


@pytest.mark.parametrize("tool", COMMANDS)
def test_every_tool_argument_is_a_flag_with_the_same_range(tool):
    params = {param.name: param for param in root.commands[COMMANDS[tool]].params}
    for name, schema in definitions()[tool]["parameters"]["properties"].items():
        if name not in ("query", "url"):
            kind = params[name].type
            assert getattr(kind, "min", None) == schema.get("minimum")
            assert getattr(kind, "max", None) == schema.get("maximum")
            assert list(getattr(kind, "choices", ())) == schema.get("enum", [])


def test_every_command_takes_json():
    commands = [
        leaf for top in root.commands.values() for leaf in getattr(top, "commands", {"": top}).values()
    ]
    assert len(commands) == 21
    assert all(any("--json" in param.opts for param in command.params) for command in commands)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (ARTICLE.encode(), "[cancellation](https://docs.example/cancel)"),
        (ARTICLE.replace("Timeouts", "Délais").encode("utf-16"), "# Délais"),
        (pdfs.pdf([pdfs.lines(72, 700, ["A timeout stops a task."])]), "A timeout stops a task."),
        (b"WEBVTT\n\n00:01:05.000 --> 00:01:07.000\nHello there\n", "[1:05] Hello there"),
        (json.dumps({"events": [{"tStartMs": 0, "segs": [{"utf8": "Hello"}]}]}).encode(), "[0:00] Hello"),
        (
            b"<rss version='2.0'><channel><title>N</title><item><title>One</title></item></channel></rss>",
            "One",
        ),
        (b"plain\ttext\r\n", "plain\ttext\n"),
    ],
    ids=["html", "utf-16", "pdf", "vtt", "json3", "feed", "text"],
)
def test_extract_tells_formats_by_content(forage, data, expected):
    Path("saved").write_bytes(data)
    from_file = forage("extract", "saved", "--url", "https://docs.example/a")
    assert expected in from_file.out
    assert forage("extract", "-", "--url", "https://docs.example/a", stdin=data) == from_file


def test_extract_with_a_focus_or_budget(forage):
    Path("long.md").write_text(LONG)
    assert forage("extract", "long.md").out == LONG
    assert "The zebra sleeps" in forage("extract", "long.md", "--focus", "zebra", "--max-chars", "600").out
    cut = forage("extract", "long.md", "--max-chars", "1500", "--json").json
    assert len(cut["text"]) <= 1500 and "forage read" not in cut["text"]
    assert cut["title"] == "Guide" and cut["markdown"] == LONG


@pytest.mark.parametrize(
    ("file", "stdin", "kind"),
    [
        ("missing.html", b"", "not_found"),
        (".", b"", "bad_request"),
        ("https://docs.example/", b"", "bad_request"),
        ("-", b"", "bad_request"),
        ("-", bytes(range(32)) * 9, "unsupported"),
        ("-", b"x" * (11 << 20), "too_large"),
    ],
    ids=["missing", "folder", "address", "empty", "binary", "huge"],
)
def test_extract_refuses_clearly(forage, file, stdin, kind):
    ran = forage("extract", file, "--json", stdin=stdin)
    assert ran.code == 1 and ran.json["error"]["kind"] == kind


def test_store_list_show_diff_rm_and_prune(forage, web):
    url = web.reply("/n.md", "# News\n\nOld line.\n", type="text/markdown")
    old = forage("fetch", url, "--json").json["id"]
    web.reply("/n.md", "# News\n\nNew line.\n", type="text/markdown")
    assert "The page changed" in forage("fetch", url, "--refresh").err
    rows = [line.split("\t") for line in forage("store", "list").out.splitlines()]
    assert [(row[1], row[4], row[5]) for row in rows] == [("page", "News", url)] * 2
    assert forage("store", "show", old[:6]).out == "# News\n\nOld line.\n"
    assert "-Old line.\n+New line." in forage("store", "diff", url).out

    def left():
        return len(forage("store", "--json", "list").json["entries"])

    assert forage("store", "rm", old, "ffffffffffff").code == 1 and left() == 2
    for harmless in ([], ["--older-than", "1 day"], ["--max-size", "1MB"], ["--all", "--dry-run"]):
        assert forage("store", "prune", *harmless).code == 0 and left() == 2
    assert forage("store", "rm", old, old[:8]).code == 0 and left() == 1
    assert len(forage("store", "prune", "--all", "--json").json["removed"]) == 1 and left() == 0


def test_help_is_a_word_too_and_gives_ranges_in_words(forage):
    assert forage("help") == forage("--help")
    assert "up to 20" in forage("help", "search").out and "<=" not in forage("help", "search").out
    for wrong in ("21", "five"):
        ran = forage("search", "timeouts", "--limit", wrong)
        assert ran.code == 2 and "a whole number from 1 to 20" in ran.err


def test_json_keeps_control_characters_but_not_raw(capsys):
    show_json({"text": "a\x9b2Jb\x1b é"})
    out = capsys.readouterr().out
    assert json.loads(out) == {"text": "a\x9b2Jb\x1b é"} and out.replace("\n", "").isprintable()
