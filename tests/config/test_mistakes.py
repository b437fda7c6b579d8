"""A config with mistakes: where they are, what is left, and mending them."""

import tomllib

import pytest

from forage.config.files import read_layer
from forage.config.salvage import Salvaged
from forage.config.writing import switch
from forage.core import ForageError
from forage.runtime import SCHEMA

GOOD = '# Notes\n[network]\nallow_private = [\n  "127.0.0.1/32",\n]\n'
AFTER = '[backends.brave]\napi_key = "a-key"\n'
MISTAKES = {
    "unknown key": ("[search]\ntimeot = 5\n", range(7, 8)),
    "wrong value": ('[search]\ntimeout = "soon"\n', range(7, 8)),
    "wrong item": ('[search]\norder = [\n  "bing",\n  "nosuch",\n]\n', range(7, 11)),
    "inline table": ("[tools]\nnames = { web_serch = 'x' }\n", range(7, 8)),
    "no quotes": ("[search]\nbackend = brave\n", range(7, 8)),
    "open quote": ('[search]\nbackend = "brave\n', range(7, 8)),
    "open list": ('[search]\norder = [\n  "bing",\n', range(7, 9)),
    "open header": ("[search\nenabled = false\n", range(6, 8)),
    "set twice": ("[search]\nhedge = true\nhedge = false\n", range(8, 9)),
}


def salvaged(path, **env):
    config = Salvaged(SCHEMA, path, cwd=path.parent, trusted=False, env=env)
    return config.mistakes, {entry.key for entry in config.entries() if entry.origin} - {"search.hedge"}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("wrong", "lines"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_has_its_line_and_costs_nothing_else(tmp_path, wrong, lines, ending):
    path = tmp_path / "config.toml"
    text = (GOOD + wrong + AFTER).replace("\n", ending)
    path.write_bytes(text.encode())
    with pytest.raises(ForageError, match=rf"config\.toml, line {lines.start}: "):
        read_layer(path, SCHEMA)
    [mistake], left = salvaged(path)
    assert mistake.lines == lines
    assert left == {"network.allow_private", "backends.brave.api_key"}

    switch(path, True)
    switch(path, False)
    assert salvaged(path)[1] == left | {"enabled"}
    now = path.read_bytes().decode()
    assert now.count("enabled = true") == 0 and (wrong + AFTER).replace("\n", ending) in now


def test_switching_replaces_a_broken_switch(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text("enabled = flase\n[fetch]\nenabled = true\n")
    switch(path, False)
    assert tomllib.loads(path.read_text()) == {"enabled": False, "fetch": {"enabled": True}}


def test_every_mistake_is_listed_with_those_of_variables(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text("tools.names.web_read = 'web_fetch'\nproxi = 1\nfetch.timeout = 9\noops")
    mistakes, left = salvaged(path, FORAGE_BACKEND="nosuch")
    words = ["line 2: `proxi`", "line 4: ", "gives both", "FORAGE_BACKEND"]
    assert all(word in str(mistake) for word, mistake in zip(words, mistakes, strict=True))
    assert left == {"fetch.timeout"}


@pytest.mark.parametrize(
    "line",
    [
        r'store.dir = "D:\temp\forage"',
        r'store.dir = "\temp"',
        r'store.dir = "..\notes"',
        r'store.dir = "C:\Users"',
        r'network.ca_file = "certs\root.pem"',
        r'programs.git = "E:\bin"',
        r'backends.brave.api_key = "!C:\tools\new.exe"',
        r'readers.youtube.extra_args = ["--cookies", "D:\from.txt"]',
    ],
)
def test_a_windows_path_in_double_quotes_gets_the_hint(tmp_path, line):
    path = tmp_path / "config.toml"
    path.write_text(line)
    with pytest.raises(ForageError, match=r"line 1: .*a Windows path single ones"):
        read_layer(path, SCHEMA)
    path.write_text(line.replace('"', "'"))
    assert "\\" in str(read_layer(path, SCHEMA)[0])
