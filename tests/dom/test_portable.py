"""The tree that Intel Macs and Windows on Arm get must behave as turbohtml's does."""

import subprocess
import sys
from pathlib import Path

import pytest

from forage.dom.portable import parsing as portable

turbohtml = pytest.importorskip("turbohtml")
ROOT = Path(__file__).resolve().parents[2]
PAGE = """<!doctype html><div id=a class="x  y"><p id=b lang=en-GB>one</p><!--note--><p id=c hidden></p>
<div id=d><div id=e class=x></div><div id=f title="Two Words"><br id=g></div></div>
<template id=h><p id=i>two</p></template><svg id=j><foreignObject id=k></foreignObject></svg></div>"""


def ids(elements):
    return [element.attr("id") for element in elements]


@pytest.mark.parametrize(
    "selector",
    [
        *("p, .x, #g", "div.x.y, div .x", "body > div > p", "p + p", "p ~ div", ":scope > p", "template p"),
        *("[hidden]", "[lang|=en]", "[title~=Two]", "[title*='o w' i]", "[title*=two]", "[id^=a], [id$=k]"),
        *("div:not(.x, #f)", ":not(#d *)", "div:has(> div + div)", "div:has(> br, > p)", "p:has(+ div)"),
        *(":is(p, br):first-child", "div:last-child", ":only-child", "p:empty", "foreignObject"),
    ],
)
def test_a_selector_finds_the_same_elements(selector):
    ours, theirs = (module.parse(PAGE).select_one("#a") for module in (portable, turbohtml))
    assert ids(ours.select(selector)) == ids(theirs.select(selector))


@pytest.mark.parametrize(
    ("text", "codec", "head", "label"),
    [
        ("“café”", "cp1252", "", "latin1"),
        ("“café”", "utf-8", "", None),
        ("“café”", "utf-16", "", "latin1"),
        ("привет", "koi8-r", f"<!--{' ' * 2000}--><meta charset=koi8-r>", None),
        ("привет", "cp1251", "<meta http-equiv=Content-Type content='text/html; charset=cp1251'>", None),
        ("タイムアウトは、長く実行されているタスクを止めます。" * 3, "shift_jis", "", None),
        ("Тайм-аут останавливает задачу, которая работает слишком долго. " * 3, "cp1251", "", None),
        ("超时会停止运行时间过长的任务，并且通知调用者。" * 3, "gbk", "", None),
        ("Die Größe der Datei überschreitet die Grenze für Anhänge. " * 3, "cp1252", "", None),
    ],
)
def test_bytes_are_decoded_as_a_browser_would(text, codec, head, label):
    assert portable.parse(f"{head}<p>{text}".encode(codec), encoding=label).select_one("p").text == text
    if not head and not label:
        assert text.encode(codec).decode(portable.detect(text.encode(codec)).codec) == text


def test_nesting_stops_where_a_browsers_does():
    page = "<div>" * 2000 + "<b>deep</b>"
    ours, theirs = (module.parse(page).select_one("b") for module in (portable, turbohtml))
    assert len(list(ours.ancestors)) == len(list(theirs.ancestors)) and ours.closest("body").text == "deep"


def test_pages_feeds_and_result_pages_are_read_without_turbohtml():
    script = "import sys, pytest; sys.modules['turbohtml'] = None; sys.exit(pytest.main(sys.argv[1:]))"
    tests = ["tests/html/test_markup.py", "tests/html/test_threads.py", "tests/backends/test_engine_pages.py"]
    tests += ROOT.glob("tests/*/test_feeds.py")
    command = [sys.executable, "-c", script, "-q", "--tb=short", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
