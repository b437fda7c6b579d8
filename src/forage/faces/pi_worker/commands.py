"""The `/web` commands that answer in text."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from forage import backends
from forage.config import sections
from forage.config.files import expanded, parse_toml, read_text
from forage.config.importing import plan_import
from forage.config.salvage import mistakes_in
from forage.config.schema import spelled, suggestion
from forage.config.writing import switch
from forage.core import ForageError, one_line, printable
from forage.core.patterns import regex
from forage.core.text import counted
from forage.diagnosis.doctor import PROBE
from forage.diagnosis.status import backend_states, status
from forage.diagnosis.status_text import providers_text, status_text
from forage.faces.folding import folded
from forage.faces.pi_worker import rows, settings, sources
from forage.faces.pi_worker.declarations import HOST
from forage.faces.pi_worker.protocol import Request
from forage.faces.pi_worker.settings import Dialogue
from forage.runtime.call import Call
from forage.service.searching import search


@dataclass(frozen=True)
class Typed(Dialogue):
    """A command being answered. `rest` is what followed its word."""

    rest: str


async def answer(dialogue: Dialogue) -> str:
    word, rest, *_ = *dialogue.request.text("line").split(maxsplit=1), "", ""
    name = _PREDECESSORS_WORDS.get(word.lower()) or spelled(word, _COMMANDS)
    if name is None:
        known = [command for command in HOST["commands"] if " " not in command]
        raise ForageError("bad_request", f"/web has no {one_line(word, 40)!r}.", suggestion(word, known))
    if rest and name not in _WITH_ARGUMENTS:
        raise ForageError("bad_request", f"/web {name} takes nothing after it.", f"Type /web {name}.")
    typed = Typed(dialogue.runtime, dialogue.call, dialogue.request, rest.strip())
    return _fitted(await _COMMANDS[name](typed), dialogue.request)


def _fitted(text: str, request: Request) -> str:
    width = request.params.get("width")
    return folded(printable(text), width if isinstance(width, int) else 0)


async def _help(_: Typed) -> str:
    commands = {"": "The settings panel, where pi has an interface", **HOST["commands"]}
    lines = []
    for word in (word for word in commands if " " not in word):
        forms = [form.partition(" ")[2] for form in commands if form.startswith(f"{word} ")]
        lines.append(f"/web {word:<11}{commands[word]}" + (f" ({', '.join(forms)})" if forms else ""))
    return "\n".join(lines)


async def _overview(typed: Typed) -> str:
    return f"{await _status(typed)}\n\n{await _help(typed)}"


async def _status(typed: Typed) -> str:
    return status_text(await typed.call.offload(status, typed.call))


async def _providers(typed: Typed) -> str:
    return providers_text(await typed.call.offload(backend_states, typed.call))


async def _sources(typed: Typed) -> str:
    call = typed.call
    return await call.offload(sources.listing_text, call.store, call.caller.session)


async def _sites(typed: Typed) -> str:
    from forage.faces.pi_worker import sites

    return await sites.answer(typed, typed.rest)


async def _test(typed: Typed) -> str:
    started, call = time.monotonic(), typed.strictly()
    found = await search(call, PROBE, backend=typed.rest, limit=3)
    lines = [
        f"{found.backend} answered {PROBE!r} in {time.monotonic() - started:.1f} s "
        f"with {counted(len(found.hits), 'result')}.",
        *(f"  {one_line(hit.title, 70)}  {one_line(hit.url, 120)}" for hit in found.hits),
        *(f"! {f.backend} failed ({f.kind}): {f.message} {f.hint}".rstrip() for f in found.failures),
    ]
    return "\n".join(lines)


async def _model(typed: Typed) -> str:
    if (found := rows.model_in_use(typed.call)) is None:
        if typed.rest:
            raise rows.NO_MODEL
        return str(rows.NO_MODEL)
    id, setting = found
    section, call = f"backends.{id}", typed.call
    if typed.rest:
        if " " in typed.rest:
            raise ForageError("bad_request", "A model's name has no spaces.", "Type /web model NAME.")
        await typed.write({f"{section}.model": None if typed.rest.lower() == "reset" else typed.rest})
        call = typed.reread()
    label, model = backends.load(id).label, call.config.get(section, setting)
    lines = [
        f"{label} searches with {model}." if model else f"{label} chooses its search model. {setting.help}",
        rows.overridden(call, f"{section}.model"),
        "" if typed.rest else "/web model NAME sets it; /web model reset undoes that.",
    ]
    return "\n".join(filter(None, lines))


async def _on(typed: Typed) -> str:
    # After /web off, a tool that was off before stays off; a second /web on switches that on too.
    call = typed.call
    if call.config.get("", sections.MASTER_SWITCH) and not (call.is_on("search") and call.is_on("fetch")):
        await typed.write({"search.enabled": None, "fetch.enabled": None})
    else:
        await call.offload(switch, call.config.user_path, True)
    return _switches(typed.reread())


async def _off(typed: Typed) -> str:
    await typed.call.offload(switch, typed.call.config.user_path, False)
    return _switches(typed.reread())


def _switches(call: Call) -> str:
    search, fetch = ("on" if call.is_on(section) else "off" for section in ("search", "fetch"))
    state = (
        f"Web search and fetch are {search}."
        if search == fetch
        else f"Web search is {search}, fetch is {fetch}."
    )
    clashes = (rows.overridden(call, key) for key in ("enabled", "search.enabled", "fetch.enabled"))
    mistakes = (f"\n! {mistake}" for mistake in mistakes_in(call.config))
    return " ".join([state, *filter(None, clashes)]) + "".join(mistakes)


async def _set(typed: Typed) -> str:
    key, value = _KEY_AND_VALUE.fullmatch(typed.rest).groups()  # type: ignore[union-attr]
    if not key:
        raise ForageError("bad_request", "/web set needs a key.", "Type /web set KEY VALUE; /web lists them.")
    section, setting = settings.find(typed.call, key)
    if not value:
        path = typed.call.config.user_path
        parse_toml(path, read_text(path))  # Nobody should type a key that cannot be saved.
        row = rows.row_of(typed.call, section, setting)
        if (value := await typed.ask(row)) is None:
            return f"`{row.key}` is {row.shown}, as before. {row.help}"
    elif quoted := re.fullmatch(r"\"([^\"]*)\"|'([^']*)'|“([^”]*)”", value):
        value = "".join(quoted.groups("")) or (rows.DIRECT if setting is sections.PROXY else rows.REMOVE)
    return (await settings.save(typed, key, value))["text"]


async def _unset(typed: Typed) -> str:
    if len(typed.rest.split()) != 1:
        raise ForageError("bad_request", "/web unset takes one key.", "Type /web unset KEY.")
    settings.find(typed.call, typed.rest)
    return (await settings.save(typed, typed.rest, rows.REMOVE))["text"]


async def _import(typed: Typed) -> str:
    options = re.match(r"(?i)(?:(?:apply|(?:--)?overwrite)(?:\s+|$))*", typed.rest)[0]  # type: ignore[index]
    file = typed.rest.removeprefix(options).strip("\"'")
    call = typed.strictly()
    plan = await call.offload(
        plan_import,
        call.config,
        call.caller.cwd,
        trusted=call.caller.trusted,
        overwrite="overwrite" in options.lower(),
        files=[call.caller.cwd / expanded(file)] if file else [],
    )
    if not plan.changes:
        return plan.text()
    agreed = "apply" in options.lower() or await typed.request.ask(
        "confirm", title="Import these settings?", text=_fitted(plan.text(), typed.request)
    )
    if agreed is None:
        return f"{plan.text()}\n{' '.join(['/web import apply', typed.rest]).strip()} writes them."
    if not agreed:
        return "Nothing was imported."
    await call.offload(plan.apply)
    return plan.text(applied=True)


_COMMANDS: dict[str, Callable[[Typed], Awaitable[str]]] = {
    "": _overview,
    "help": _help,
    "status": _status,
    "providers": _providers,
    "sources": _sources,
    "sites": _sites,
    "test": _test,
    "model": _model,
    "set": _set,
    "unset": _unset,
    "on": _on,
    "off": _off,
    "import": _import,
}
_WITH_ARGUMENTS = ("model", "test", "import", "set", "unset", "sites")
_KEY_AND_VALUE = regex(r"([^\s=]*)\s*=?\s*(.*)", re.S)
_PREDECESSORS_WORDS = {"--show": "status", "config": "status", "doctor": "status"}
