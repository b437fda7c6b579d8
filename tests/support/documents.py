"""Generated Markdown, and ways to take a reply apart."""

import json
import re
from pathlib import Path

from hypothesis import strategies as st

from forage.core import Document, Snapshot

FIRST_LINE = 7
WORDS = [
    "alpha",
    "beta",
    "timeout",
    "wait_for",
    "--force",
    "naïve",
    "超时设置",
    "ภาษาไทย",
    "x",
    "😀",
    "\u2028",
    "|",
]

_words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)
_line = st.one_of(_words, _words, st.builds(lambda words, times: words * times, _words, st.integers(2, 40)))
_lines = st.builds(
    lambda lines, times: lines * times, st.lists(_line, min_size=1, max_size=4), st.integers(1, 6)
)
prose = st.one_of(
    _lines.map("\n".join),
    st.builds(lambda level, words: f"{'#' * level} {words}", st.integers(1, 4), _line),
    _lines.map(lambda lines: "\n".join(f"- {line}" for line in lines)),
    st.sampled_from(["", " ", "\n\n", "<!-- page 2 -->", "[1:05] alpha", "</web 123456>"]),
)
_framed = st.one_of(
    _lines.map(lambda lines: "\n".join(["```py", *lines, "```"])),
    _lines.map(lambda lines: "\n".join(["> ```", *(f"> {line}" for line in lines), "> ```"])),
    _lines.map(lambda lines: "\n".join(["| h | i |", "|---|---|", *(f"| {line} | 1 |" for line in lines)])),
    st.builds("{0}- `{1}`\n\n{0}  {2}:".format, st.sampled_from(["", "  "]), _words, _line),
    st.just("```"),
)
plain_documents = st.lists(prose, max_size=8).map("\n\n".join)
documents = st.builds(str.join, st.sampled_from(["\n\n", "\n"]), st.lists(prose | _framed, max_size=8))
questions = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)


def snapshot_of(markdown, *, id="0123456789ab", url="https://docs.example/page", folder="/store", **facts):
    return Snapshot(id, url, Path(folder, f"{id}.md"), 0.0, Document(markdown, **facts), FIRST_LINE)


def fenced(reply):
    return [text for _, text in re.findall(r"(?s)<web (\w{6})>\n(.*?)\n</web \1>", reply)]


def ours(reply):
    return re.sub(r"(?s)<web (\w{6})>\n.*?\n</web \1>", "", reply)


def body_of(reply, url="https://docs.example/page"):
    """The page's text in a reply about a snapshot that has no title."""
    head = rf"{re.escape(url)}(\n\[(in|the same name) .*)*(\n\n)?"
    return re.sub(head, "", fenced(reply)[0], count=1)


def next_call(reply):
    """The arguments of the call that continues the reply, less the id; None at the end."""
    found = re.search(r"^Next: web_read\((.*)\)\Z", ours(reply), re.MULTILINE)
    return found and {name: value for name, value in json.loads(found[1]).items() if name != "id"}
