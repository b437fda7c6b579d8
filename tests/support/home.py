"""A throw-away home, so that no test meets the developer's keys, config, store or the real web."""

import os
import re

import tomlkit

from forage.core import Endpoint
from forage.runtime import SCHEMA

# Nothing listens on this loopback port, so a service that a test did not set up fails at once.
NOWHERE = "http://127.0.0.1:1"
_INHERITED = re.compile(
    r"(FORAGE|PI|BYTE_PI|XDG|GH|GITHUB|ANTHROPIC|OPENAI|CLAUDE|CLIPROXYAPI)_.*|.*_(API_KEY|PROXY)|CLAUDECODE",
    re.I,
)


def isolate(monkeypatch, home):
    declared = {name for _, setting in SCHEMA for name in setting.env}
    for name in list(os.environ):
        if name != "FORAGE_LIVE" and (name in declared or _INHERITED.fullmatch(name)):
            monkeypatch.delenv(name)
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("FORAGE_CONFIG", str(home / "config.toml"))
    monkeypatch.setenv("FORAGE_DEBUG", "1")


def offline_settings(store):
    """Loopback may be read, no third party is asked, and every service's origin leads nowhere."""
    settings = {
        "network.allow_private": ["127.0.0.1/32"],
        "fetch.remote_readers": [],
        "store.dir": str(store),
    }
    for section, setting in SCHEMA:
        # Left unset, a registry is the one that this machine's package manager uses.
        is_known = getattr(setting, "origins", ()) or section == "registries"
        if isinstance(setting, Endpoint) and is_known and section != "backends.cliproxyapi":
            settings[f"{section}.{setting.name}"] = NOWHERE
    return settings


def write_config(path, settings):
    tables = {}
    for key, value in settings.items():
        *parents, name = key.split(".")
        table = tables
        for parent in parents if value is not None else ():
            table = table.setdefault(parent, {})
        if value is not None:
            table[name] = value
    path.write_text(tomlkit.dumps(tables), encoding="utf-8")


async def no_resolver(host):
    raise AssertionError(f"a test looked up the real name {host}")
