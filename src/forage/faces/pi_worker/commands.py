"""The `/web` commands that answer in text."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from forage import backends
from forage.config import sections
from forage.config.importing import plan_import
from forage.config.schema import spelled, suggestion
from forage.core import ForageError, one_line, printable
from forage.core.text import counted
from forage.diagnosis.doctor import PROBE
from forage.diagnosis.status import backend_states, status
from forage.diagnosis.status_text import providers_text, status_text
from forage.faces.folding import folded
from forage.faces.pi_worker import settings, sources
from forage.faces.pi_worker.declarations import HOST
from forage.faces.pi_worker.protocol import Request
from forage.runtime import Runtime
from forage.runtime.call import Call
from forage.service.searching import search


@dataclass(frozen=True)
class Typed:
    """A command being answered. `rest` is what followed its word."""

    runtime: Runtime
    call: Call
    request: Request
    rest: str

    def reread(self) -> Call:
        return self.runtime.call(self.call.caller)


async def answer(runtime: Runtime, call: Call, request: Request) -> str:
    word, _, rest = " ".join(request.text("line").split()).partition(" ")
    name = _PREDECESSORS_WORDS.get(word.lower()) or spelled(word, _COMMANDS)
    if name is None:
        known = [command for command in HOST["commands"] if " " not in command]
        raise ForageError("bad_request", f"/web has no {one_line(word, 40)!r}.", suggestion(word, known))
    if rest and name not in ("model", "test", "import"):
        raise ForageError("bad_request", f"/web {name} takes nothing after it.", f"Type /web {name}.")
    return _fitted(await _COMMANDS[name](Typed(runtime, call, request, rest)), request)


def _fitted(text: str, request: Request) -> str:
    width = request.params.get("width")
    return folded(printable(text), width if isinstance(width, int) else 0)


async def _help(_: Typed) -> str:
    commands = {"": "The settings panel, where pi has an interface", **HOST["commands"]}
    return "\n".join(f"/web {word:<14}{help}" for word, help in commands.items())


async def _overview(typed: Typed) -> str:
    return f"{await _status(typed)}\n\n{await _help(typed)}"


async def _status(typed: Typed) -> str:
    return status_text(await typed.call.offload(status, typed.call))


async def _providers(typed: Typed) -> str:
    return providers_text(await typed.call.offload(backend_states, typed.call))


async def _sources(typed: Typed) -> str:
    call = typed.call
    return await call.offload(sources.listing_text, call.store, call.caller.session)


async def _test(typed: Typed) -> str:
    started = time.monotonic()
    found = await search(typed.call, PROBE, backend=typed.rest, limit=3)
    lines = [
        f"{found.backend} answered {PROBE!r} in {time.monotonic() - started:.1f} s "
        f"with {counted(len(found.hits), 'result')}.",
        *(f"  {one_line(hit.title, 70)}  {one_line(hit.url, 120)}" for hit in found.hits),
        *(f"! {f.backend} failed ({f.kind}): {f.message} {f.hint}".rstrip() for f in found.failures),
    ]
    return "\n".join(lines)


async def _model(typed: Typed) -> str:
    if (found := settings.model_in_use(typed.call)) is None:
        if typed.rest:
            raise settings.NO_MODEL
        return str(settings.NO_MODEL)
    id, setting = found
    section, call = f"backends.{id}", typed.call
    if typed.rest:
        if " " in typed.rest:
            raise ForageError("bad_request", "A model's name has no spaces.", "Type /web model NAME.")
        await settings.write(
            call, {f"{section}.model": None if typed.rest.lower() == "reset" else typed.rest}
        )
        call = typed.reread()
    label, model = backends.load(id).label, call.config.get(section, setting)
    lines = [
        f"{label} searches with {model}." if model else f"{label} chooses its search model. {setting.help}",
        settings.overridden(call, f"{section}.model"),
        "" if typed.rest else "/web model NAME sets it; /web model reset undoes that.",
    ]
    return "\n".join(filter(None, lines))


async def _on(typed: Typed) -> str:
    # After /web off, a tool that was off before stays off; a second /web on switches that on too.
    if typed.call.config.get("", sections.MASTER_SWITCH):
        return await _switch(typed, {"search.enabled": None, "fetch.enabled": None})
    return await _switch(typed, {"enabled": True})


async def _off(typed: Typed) -> str:
    return await _switch(typed, {"enabled": False})


async def _switch(typed: Typed, changes: dict[str, object]) -> str:
    await settings.write(typed.call, changes)
    call = typed.reread()
    search, fetch = ("on" if call.is_on(section) else "off" for section in ("search", "fetch"))
    state = (
        f"Web search and fetch are {search}."
        if search == fetch
        else f"Web search is {search}, fetch is {fetch}."
    )
    clashes = (settings.overridden(call, key) for key in ("enabled", "search.enabled", "fetch.enabled"))
    return " ".join([state, *filter(None, clashes)])


async def _import(typed: Typed) -> str:
    if typed.rest.lower() not in ("", "apply"):
        raise ForageError("bad_request", "/web import takes only `apply`.", "Type /web import.")
    call = typed.call
    plan = await call.offload(plan_import, call.config, call.caller.cwd, trusted=call.caller.trusted)
    if not plan.changes:
        return plan.text()
    agreed = typed.rest or await typed.request.ask(
        "confirm", title="Import these settings?", text=_fitted(plan.text(), typed.request)
    )
    if agreed is None:
        return f"{plan.text()}\n/web import apply writes them."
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
    "test": _test,
    "model": _model,
    "on": _on,
    "off": _off,
    "import": _import,
}
_PREDECESSORS_WORDS = {"--show": "status", "config": "status", "doctor": "status"}
