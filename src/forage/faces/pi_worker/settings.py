"""The settings panel's rows, built from the declarations, and saving what is typed into them."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from forage import backends
from forage.config import sections
from forage.config.schema import Mistake, dotted
from forage.config.values import shown
from forage.config.writing import set_values
from forage.core import Backend, Endpoint, ForageError, Secret, Setting, one_line
from forage.core.settings import Value
from forage.diagnosis.status import backend_states
from forage.faces.pi_worker.protocol import malformed
from forage.runtime.call import Call
from forage.service.searching import chooser

SEARCH_MODEL = "model"
"""The key of the row that stands for the model of whichever backend is in use."""
REMOVE = "-"
DIRECT = "direct"
_CAPITALS = ("api", "cn", "url", "x")
NO_MODEL = ForageError(
    "config",
    "No backend that searches with a model is in use.",
    "Switch to a model that has its own search, log in to a subscription, or choose such a backend in /web.",
)


@dataclass(frozen=True)
class Row:
    """`draft` is what its editor opens with, and `hint` how to clear it."""

    key: str
    label: str
    help: str
    kind: Literal["switch", "choice", "text", "secret"]
    shown: str
    draft: str = ""
    hint: str = ""
    choices: tuple[dict[str, str], ...] = ()


def rows(call: Call) -> list[dict[str, Any]]:
    """Always the same keys in the same order, so that the panel's cursor stays put."""
    general = [
        _row(call, "", sections.MASTER_SWITCH, "Web tools", "Switches all of forage's tools on or off."),
        _row(call, "search", sections.ENABLED, "Search", "Whether the model may search."),
        _row(call, "fetch", sections.ENABLED, "Fetch", "Whether the model may read pages."),
        _backend_row(call),
        _model_row(call),
        _row(
            call,
            "network",
            sections.PROXY,
            "Proxy",
            f"An http, https, socks5 or socks5h URL, or `{DIRECT}`. Unset, the standard variables hold.",
        ),
    ]
    return [asdict(row) for row in (*general, *_backend_settings(call))]


def model_in_use(call: Call) -> tuple[str, Setting[Value]] | None:
    """The first backend that a search would try and that has a model, or else the only usable one."""
    choices = chooser(call)
    declared = {id: s for id in backends.ids() for s in backends.settings(id) if s.name == "model"}
    usable = [id for id in choices.usable() if id in declared]
    in_use = [*choices.names(""), *(candidate.id for candidate in choices.auto())]
    id = next((id for id in in_use if id in declared), usable[0] if len(usable) == 1 else None)
    return None if id is None else (id, declared[id])


async def save(call: Call, key: str, typed: str) -> str | None:
    """Write one row's value to the user's config. Returns its dotted key, or None if it was left alone."""
    section, setting = _resolve(call, key)
    text = typed.strip()
    if not text and _is_hidden(call, section, setting):
        return None
    value = (
        None if text in ("", REMOVE) else "" if setting is sections.PROXY and text.lower() == DIRECT else text
    )
    await write(call, {dotted(section, setting.name): value})
    return dotted(section, setting.name)


async def write(call: Call, changes: Mapping[str, object]) -> None:
    await call.offload(set_values, call.config.user_path, call.config.schema, changes)


def overridden(call: Call, key: str) -> str:
    """A sentence on the higher layer that hides the user's value, if there is one."""
    origin = call.config.origin(*call.config.schema.find(key))
    return "" if origin in (None, str(call.config.user_path)) else f"{origin} sets `{key}` too, and wins."


def after_saving(call: Call, key: str | None) -> dict[str, object]:
    """`call` has read the config again."""
    result: dict[str, object] = {"rows": rows(call)}
    if key is None:
        return result | _notice("Left as it was.", "muted")
    if clash := overridden(call, key):
        return result | _notice(f"Saved, but {clash}", "warning")
    choices = chooser(call)
    unset = [id for id in choices.names("") if not choices.candidate(id)]
    if key == "search.backend" and unset:
        needed = _essential(backends.load(unset[0]))
        result |= {"next": f"backends.{unset[0]}.{needed.name}"} if needed else {}
        return result | _notice(f"Saved. {choices.unusable(unset[0])}", "warning")
    return result | _notice(f"Saved `{key}`.", "success")


def _notice(text: str, tone: str) -> dict[str, object]:
    return {"notice": {"text": text, "tone": tone}}


def _resolve(call: Call, key: str) -> tuple[str, Setting[Value]]:
    if key == SEARCH_MODEL:
        if found := model_in_use(call):
            return f"backends.{found[0]}", found[1]
        raise NO_MODEL
    try:
        return call.config.schema.find(key)
    except Mistake:
        raise malformed(f"there is no setting {one_line(key, 60)!r}") from None


def _is_hidden(call: Call, section: str, setting: Setting[Value]) -> bool:
    """Its editor opens empty, so an Enter alone must not wipe it."""
    value = call.config.get(section, setting)
    return isinstance(setting, Secret) or shown(setting, value) != value


def _row(call: Call, section: str, setting: Setting[Value], label: str, help: str = "", key: str = "") -> Row:
    value, origin = call.config.get(section, setting), call.config.origin(section, setting)
    key, help = key or dotted(section, setting.name), help or setting.help
    if clash := overridden(call, dotted(section, setting.name)):
        help = f"{help.rstrip('.')}. {clash}"
    if isinstance(value, bool):
        return Row(
            key, label, help, "switch", "on" if value else "off", choices=_plain_choices(("on", "off"))
        )
    masked = shown(setting, value, origin)
    text = one_line(", ".join(masked) if isinstance(masked, tuple) else str(masked), 500)
    if setting is sections.PROXY and origin and not text:
        text = DIRECT
    display = (text or "not set") + (f" (from {origin})" if origin in setting.env else "")
    if setting.choices and isinstance(value, str):
        return Row(key, label, help, "choice", display, text, choices=_plain_choices(setting.choices))
    if not _is_hidden(call, section, setting):
        return Row(key, label, help, "text", display, text, "empty for the default")
    if isinstance(setting, Secret):
        help = f"{help.rstrip('.')}. `$VARIABLE` and `!command` work too."
    return Row(key, label, help, "secret", display, hint=f"type {REMOVE} to remove it" if origin else "")


def _plain_choices(values: tuple[str, ...]) -> tuple[dict[str, str], ...]:
    return tuple({"value": value, "description": ""} for value in values)


def _backend_row(call: Call) -> Row:
    states = backend_states(call)
    route = ", ".join(state.id for state in states if state.automatic)
    choices = [{"value": "auto", "description": f"Tries {route}"}]
    for state in states:
        readiness = (state.resting or "ready") if state.usable else "not set up"
        choices.append({"value": state.id, "description": f"{state.label}: {readiness}"})
    chosen = call.config.get("search", sections.SEARCH_BACKEND)
    help = f"auto falls back through {route}. Any other is used alone. {overridden(call, 'search.backend')}"
    return Row("search.backend", "Backend", help.strip(), "choice", chosen, chosen, choices=tuple(choices))


def _model_row(call: Call) -> Row:
    if (found := model_in_use(call)) is None:
        return Row(SEARCH_MODEL, "Search model", str(NO_MODEL), "text", "none in use")
    id, setting = found
    help = f"For {backends.load(id).label}. {setting.help}"
    return _row(call, f"backends.{id}", setting, "Search model", help, SEARCH_MODEL)


def _essential(backend: Backend) -> Setting[Value] | None:
    """What makes it usable, where typing something can."""
    if backend.access == "self-hosted":
        return backend.endpoint
    keys = (setting for setting in backend.settings if isinstance(setting, Secret))
    return None if backend.access == "subscription" else next(keys, None)


def _backend_settings(call: Call) -> Iterator[Row]:
    """Addresses and keys first. Origin overrides are left to the config file."""
    catalog = sorted(backends.catalog().items(), key=lambda item: item[1].access != "self-hosted")
    for id, backend in catalog:
        if needed := _essential(backend):
            what = "URL" if isinstance(needed, Endpoint) else "key"
            yield _row(call, f"backends.{id}", needed, f"{backend.label} {what}")
    for id, backend in catalog:
        for setting in backend.settings:
            if setting is not _essential(backend) and not isinstance(setting, Endpoint):
                words = (word.upper() if word in _CAPITALS else word for word in setting.name.split("_"))
                yield _row(call, f"backends.{id}", setting, " ".join([backend.label, *words]))
