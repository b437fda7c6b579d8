"""The settings panel's rows: one for every declared setting, and one for each mistake in the user's file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from forage import backends, readers
from forage.config import sections
from forage.config.files import FileMistake, read_text
from forage.config.lines import statement
from forage.config.notation import written
from forage.config.salvage import mistakes_in
from forage.config.schema import dotted
from forage.config.values import shown
from forage.core import Backend, Endpoint, ForageError, Secret, Setting, one_line
from forage.core.settings import Value
from forage.diagnosis.status import backend_states
from forage.runtime import SCHEMA
from forage.runtime.call import Call
from forage.service.searching import chooser

SEARCH_MODEL = "model"
"""The key of the row that stands for the model of whichever backend is in use."""
REMOVE = "-"
DIRECT = "direct"
NO_MODEL = ForageError(
    "config",
    "No backend that searches with a model is in use.",
    "Switch to a model that has its own search, log in to a subscription, or choose such a backend in /web.",
)
_CAPITALS = ("api", "ca", "cn", "mb", "url", "x")
_TABLES = {"tools.names": "Name of", "programs": "Path of", "mcp": "MCP", "registries": "Registry"}
# The most used, in the panel's order, with plainer words than their keys give.
_COMMON = {
    "enabled": ("Web tools", "Switches all of forage's tools on or off."),
    "search.enabled": ("Search", "Whether the model may search."),
    "fetch.enabled": ("Fetch", "Whether the model may read pages."),
    "search.backend": ("Backend", ""),
    SEARCH_MODEL: ("Search model", ""),
    "search.order": ("Search order", ""),
    "network.proxy": (
        "Proxy",
        f"An http, https, socks5 or socks5h URL, or `{DIRECT}`. Unset, the standard variables hold.",
    ),
    "sites.model": ("Site search by meaning", ""),
    "store.dir": ("Store folder", ""),
}


@dataclass(frozen=True)
class Row:
    """`draft` is what its editor opens with, and `hint` how to clear it. A question is drawn as one too."""

    key: str
    label: str
    help: str
    kind: Literal["switch", "choice", "text", "secret"]
    shown: str = ""
    draft: str = ""
    hint: str = ""
    choices: tuple[dict[str, str], ...] = ()
    state: Literal["default", "set", "wrong"] = "default"


def rows(call: Call) -> list[Row]:
    """Mistakes, what the user has set, the most used, and the rest, with replacement origins last."""
    settings = [call.config.schema.find(entry.key) for entry in call.config.entries()]
    ranked = [(_rank(section, setting), row_of(call, section, setting)) for section, setting in settings]
    ranked.append(((0, list(_COMMON).index(SEARCH_MODEL)), _model_row(call)))
    ranked.sort(key=lambda pair: (pair[1].state == "default", pair[0]))
    return [*(row for row, _ in mistake_rows(call)), *(row for _, row in ranked)]


def row_of(call: Call, section: str, setting: Setting[Value]) -> Row:
    key = dotted(section, setting.name)
    value, origin = call.config.get(section, setting), call.config.origin(section, setting)
    label, help = _COMMON.get(key) or (_label(section, setting), "")
    help = help or setting.help
    if isinstance(setting, Secret):
        help = f"{help.rstrip('.')}. `$VARIABLE` and `!command` work too."
    if isinstance(value, tuple) and setting.choices:
        help = f"{help} Any of: {', '.join(setting.choices)}."
    row = Row(
        key, label, f"{help} {overridden(call, key)}".strip(), "text", state="set" if origin else "default"
    )
    if setting is sections.SEARCH_BACKEND:
        return _backend_row(call, row)
    if isinstance(value, bool):
        word = "on" if value else "off"
        return replace(row, kind="switch", shown=word, draft=word, choices=plain_choices(("on", "off")))
    text = _text(setting, shown(setting, value, origin), origin)
    row = replace(row, shown=(text or "not set") + (f" (from {origin})" if origin in setting.env else ""))
    if setting.choices and isinstance(value, str):
        return replace(row, kind="choice", draft=text, choices=plain_choices(setting.choices))
    if is_hidden(call, section, setting):
        return replace(row, kind="secret", hint=f"{REMOVE} removes it" if origin else "")
    return replace(
        row, draft=text, hint="commas part items · " * isinstance(value, tuple) + "empty resets it"
    )


def completions(typed: str) -> list[dict[str, str]]:
    """For `set` and part of a key. A finished key gets no menu, so that Enter runs the command."""
    command, _, part = typed.partition(" ")
    helps = {dotted(section, setting.name): setting.help for section, setting in SCHEMA}
    keys = () if part in helps else (key for key in helps if part.lower() in key)
    return [{"value": f"{command} {key}", "label": key, "description": helps[key]} for key in keys]


def mistake_rows(call: Call) -> Iterator[tuple[Row, FileMistake]]:
    path = call.config.user_path
    for mistake in mistakes_in(call.config):
        if isinstance(mistake, FileMistake) and mistake.path == path and mistake.lines:
            line, name = statement(read_text(path), mistake.lines), f"line {mistake.lines.start}"
            # A header's mistake spans its table, and only the header is to be typed again.
            if line.lstrip().startswith("["):
                mistake.lines, line = mistake.lines[:1], line.partition("\n")[0]
            row = Row(name, f"Mistake in {name}", f"{mistake.problem} {mistake.hint}", "text", state="wrong")
            if _may_be_secret(line):
                hint = f"type the whole line again, or {REMOVE} to remove it"
                yield replace(row, kind="secret", shown="hidden", hint=hint), mistake
            else:
                draft = " ".join(part.strip() for part in line.split("\n")).strip()
                yield replace(row, shown=one_line(draft), draft=draft, hint="empty removes it"), mistake


def model_in_use(call: Call) -> tuple[str, Setting[Value]] | None:
    """The first backend that a search would try and that has a model, or else the only usable one."""
    choices = chooser(call)
    declared = {id: s for id in backends.ids() for s in backends.settings(id) if s.name == "model"}
    usable = [id for id in choices.usable() if id in declared]
    chosen = call.config.get("search", sections.SEARCH_BACKEND).split(",")
    in_use = [*chosen, *(candidate.id for candidate in choices.auto())]
    id = next((id for id in in_use if id in declared), usable[0] if len(usable) == 1 else None)
    return None if id is None else (id, declared[id])


def overridden(call: Call, key: str) -> str:
    """A sentence on the higher layer that hides the user's value, if there is one."""
    origin = call.config.origin(*call.config.schema.find(key))
    return "" if origin in (None, str(call.config.user_path)) else f"{origin} sets `{key}` too, and wins."


def is_hidden(call: Call, section: str, setting: Setting[Value]) -> bool:
    """Its editor opens empty, so an Enter alone must not wipe it."""
    value = call.config.get(section, setting)
    return isinstance(setting, Secret) or shown(setting, value) != value


def essential(backend: Backend) -> Setting[Value] | None:
    """What makes it usable, where typing something can."""
    if backend.access == "self-hosted":
        return backend.endpoint
    keys = (setting for setting in backend.settings if isinstance(setting, Secret))
    return None if backend.access == "subscription" else next(keys, None)


def plain_choices(values: Sequence[str]) -> tuple[dict[str, str], ...]:
    return tuple({"value": value, "description": ""} for value in values)


def _may_be_secret(line: str) -> bool:
    readable = re.match(r"\s*(\[|[\w.\- \"']+[=:])", line)
    return not readable or bool(re.search(r"(?i)key|tok|secret|cookie|header|auth|@|[\w-]{24}", line))


def _text(setting: Setting[Value], masked: Value, origin: str | None) -> str:
    if isinstance(masked, tuple):
        return ", ".join(masked) or ("[]" if origin else "")
    if setting is sections.PROXY and origin and not masked:
        return DIRECT
    return masked if isinstance(masked, str) else written(masked)


def _is_essential(section: str, setting: Setting[Value]) -> bool:
    group, _, id = section.partition(".")
    return group == "backends" and setting is essential(backends.load(id))


def _rank(section: str, setting: Setting[Value]) -> tuple[int, int]:
    if (key := dotted(section, setting.name)) in _COMMON:
        return 0, list(_COMMON).index(key)
    if _is_essential(section, setting):
        return 2, isinstance(setting, Secret)
    return 4 if isinstance(setting, Endpoint) else 1 if section in ("search", "fetch", "network") else 3, 0


def _label(section: str, setting: Setting[Value]) -> str:
    group, _, id = section.partition(".")
    if group in ("backends", "readers"):
        owner = (backends.load(id) if group == "backends" else readers.load(id)).label
    else:
        owner = id if group == "hosts" else _TABLES.get(section, section.capitalize())
    if _is_essential(section, setting):
        return f"{owner} {'key' if isinstance(setting, Secret) else 'URL'}"
    if section in ("tools.names", "programs"):
        return f"{owner} {setting.name}"
    if group == "readers" and setting.name == "enabled":
        return f"{owner} reader"
    return " ".join(
        [owner, *(word.upper() if word in _CAPITALS else word for word in setting.name.split("_"))]
    )


def _backend_row(call: Call, row: Row) -> Row:
    states = backend_states(call)
    route = ", ".join(state.id for state in states if state.automatic)
    choices = [{"value": "auto", "description": f"tries {route}"}]
    for state in states:
        readiness = (state.resting or "ready") if state.usable else "not set up"
        choices.append({"value": state.id, "description": f"{readiness} · {state.label}"})
    chosen = call.config.get("search", sections.SEARCH_BACKEND)
    help = f"auto falls back through {route}. Any other is used alone. {overridden(call, row.key)}"
    return replace(row, help=help.strip(), kind="choice", shown=chosen, draft=chosen, choices=tuple(choices))


def _model_row(call: Call) -> Row:
    label = _COMMON[SEARCH_MODEL][0]
    if (found := model_in_use(call)) is None:
        return Row(SEARCH_MODEL, label, str(NO_MODEL), "text", "none in use")
    row = row_of(call, f"backends.{found[0]}", found[1])
    help = f"For {backends.load(found[0]).label}. {row.help}"
    return replace(row, key=SEARCH_MODEL, label=label, help=help, state="default")
