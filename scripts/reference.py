"""Writes docs/reference.md from the declarations: `python scripts/reference.py`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from forage import backends, readers
from forage.config.schema import dotted
from forage.config.sections import ENABLED
from forage.core import Endpoint, Secret, Setting
from forage.core.programs import PROGRAMS
from forage.runtime import SCHEMA
from forage.tools import definitions

TARGET = Path(__file__).resolve().parents[1] / "docs/reference.md"
_NEEDS = {
    "free": "nothing",
    "scraped": "nothing",
    "key": "an API key",
    "self-hosted": "your server's URL",
    "subscription": "a subscription",
    "vendor": "a model vendor's key",
}


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells)


def codes(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def argument_type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return codes(schema["enum"])
    if "minimum" in schema:
        return (
            f"{schema['minimum']} to {schema['maximum']}"
            if "maximum" in schema
            else f"{schema['minimum']} or more"
        )
    if schema["type"] == "array":
        return f"up to {schema['maxItems']} strings" if "maxItems" in schema else "strings"
    return str(schema["type"])


def tools() -> Iterator[str]:
    for name, tool in definitions().items():
        properties = tool["parameters"]["properties"]
        rows = ([f"`{key}`", argument_type(s), s.get("description", "")] for key, s in properties.items())
        yield from (f"### `{name}`", tool["description"], table(["Argument", "Takes", "Meaning"], rows))


def setting_row(section: str, setting: Setting[Any]) -> list[str]:
    meaning = [setting.help]
    if isinstance(setting, Secret):
        meaning.insert(0, "Secret.")
    if isinstance(setting, Endpoint) and setting.origins:
        meaning.append(f"({', '.join(setting.origins)})")
    if setting.choices:
        meaning.append(f"Takes {codes(setting.choices)}.")
    default = f"`{json.dumps(setting.default)}`" if setting.default != "" else ""
    key = f"`{dotted(section, setting.name)}`"
    return [key, default, codes(setting.env), "yes" if setting.project else "", " ".join(meaning)]


def settings(group: str) -> str:
    rows = (
        setting_row(section, setting)
        for section, setting in SCHEMA
        if (section.partition(".")[0] if section.startswith(("backends.", "readers.")) else "") == group
        and not (group and setting is ENABLED)
    )
    return table(["Key", "Default", "Variable", "Project", "Meaning"], rows)


def render() -> str:
    backend_rows = (
        [f"`{id}`", b.label, _NEEDS[b.access], codes(b.providers), "yes" if b.named_only else ""]
        for id, b in backends.catalog().items()
    )
    reader_rows = (
        [f"`{id}`", r.label, codes(p.name for p in r.programs)] for id, r in readers.catalog().items()
    )
    program_rows = (
        [p.name, p.needed_for, *(f"`{c}`" for c in (p.linux, p.macos, p.windows))] for p in PROGRAMS
    )
    parts = [
        "# Reference",
        "Generated from the declarations by `python scripts/reference.py`; a test fails when it is stale.",
        "## Tools",
        *tools(),
        "## Backends",
        table(["Id", "Service", "Needs", "Own search of pi's provider", "Only when named"], backend_rows),
        "## Readers",
        "`readers.<id>.enabled = false` switches one off.",
        table(["Id", "Reads", "Programs"], reader_rows),
        "## Optional programs",
        table(["Program", "Needed for", "Debian", "macOS", "Windows"], program_rows),
        "## Settings",
        '"Project" marks the keys that a trusted project may set. See [configuration](configuration.md).',
        settings(""),
        "### Backend settings",
        settings("backends"),
        "### Reader settings",
        settings("readers"),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    TARGET.write_text(render(), encoding="utf-8")
