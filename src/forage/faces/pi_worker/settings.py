"""Changing a setting, from the panel or `/web set`. All that it needs is asked for before any write."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Literal, TypedDict, cast

from forage import backends
from forage.config import sections
from forage.config.salvage import Salvaged, mistakes_in
from forage.config.schema import Mistake, dotted
from forage.config.values import clean
from forage.config.writing import replace_lines, set_values
from forage.core import ForageError, Setting, one_line, remedies
from forage.core.settings import Value
from forage.diagnosis.status import status
from forage.faces.pi_worker import rows
from forage.faces.pi_worker.protocol import Request
from forage.faces.pi_worker.rows import Row
from forage.runtime import Runtime
from forage.runtime.call import Call
from forage.service.searching import chooser


class Notice(TypedDict):
    text: str
    tone: Literal["muted", "success", "warning"]


UNCHANGED: Notice = {"text": "Nothing was changed.", "tone": "muted"}


@dataclass(frozen=True)
class Dialogue:
    """A request from the person at pi, who may be asked back."""

    runtime: Runtime
    call: Call
    request: Request

    def reread(self) -> Call:
        return self.runtime.call(self.call.caller, Salvaged)

    def strictly(self) -> Call:
        """For whatever sends a request. `call` itself passes over mistakes in the config."""
        return self.runtime.call(self.call.caller)

    async def ask(self, question: Row) -> str | None:
        """None after Escape, and where pi has no interface."""
        answer = await self.request.ask("question", **asdict(question))
        return answer if isinstance(answer, str) else None

    async def choose(self, label: str, help: str, **choices: str) -> str | None:
        listed = tuple({"value": value, "description": meaning} for value, meaning in choices.items())
        return await self.ask(Row("", label, help, "choice", choices=listed))

    async def write(self, changes: Mapping[str, object]) -> None:
        config = self.call.config
        await self.call.offload(set_values, config.user_path, config.schema, changes)


def find(call: Call, key: str) -> tuple[str, Setting[Value]]:
    if key == rows.SEARCH_MODEL:
        if found := rows.model_in_use(call):
            return f"backends.{found[0]}", found[1]
        raise rows.NO_MODEL
    try:
        return call.config.schema.find(key)
    except Mistake as mistake:
        raise _refusal(key, mistake) from None


async def save(dialogue: Dialogue, key: str, typed: str) -> Notice:
    """`key` is a row's. An empty value, or `-`, brings the default back."""
    call, text = dialogue.call, typed.strip()
    if key.startswith("line "):
        return await _mend(dialogue, key, text)
    section, setting = find(call, key)
    key = dotted(section, setting.name)
    if not text and rows.is_hidden(call, section, setting):
        return UNCHANGED
    changes = {key: _value(call, key, text)}
    for id in _backends_lacking(call, setting, changes[key]):
        if (needed := await _set_up(dialogue, id)) is None:
            return {"text": f"Nothing was changed: {chooser(call).unusable(id)}", "tone": "warning"}
        changes |= needed
    if setting is sections.SITE_MODEL and changes[key]:
        await _get_model(dialogue.strictly())
    await dialogue.write(changes)
    verb = "Reset" if changes[key] is None else "Saved"
    return await _outcome(dialogue, section, setting, f"{verb} {' and '.join(f'`{k}`' for k in changes)}.")


def _value(call: Call, key: str, text: str) -> Value | None:
    setting = call.config.schema.find(key)[1]
    if text in ("", rows.REMOVE):
        return None
    if setting is sections.PROXY and text.lower() == rows.DIRECT:
        return ""
    try:
        value = clean(call.config.schema, setting, text)
    except Mistake as mistake:
        raise _refusal(key, mistake) from None
    if setting is sections.SEARCH_BACKEND:
        chooser(call).names(str(value))
    return value


def _refusal(key: str, mistake: Mistake) -> ForageError:
    return ForageError("config", f"`{one_line(key, 80)}` {mistake.problem}.", mistake.remedy)


def _backends_lacking(call: Call, setting: Setting[Value], value: Value | None) -> list[str]:
    """Those that must be set up for a search to work under this value."""
    usable = chooser(call).candidate
    if value and setting is sections.SEARCH_BACKEND:
        return [id for id in dict.fromkeys(str(value).split(",")) if id != "auto" and not usable(id)]
    order = cast(sections.Names, value) if value and setting is sections.SEARCH_ORDER else ()
    return [] if any(map(usable, order)) else list(order[:1])


async def _set_up(dialogue: Dialogue, id: str) -> dict[str, Value | None] | None:
    """Its key or address, if typing one is what it takes and the user does."""
    if not (needed := rows.essential(backends.load(id))):
        return None
    row = rows.row_of(dialogue.call, f"backends.{id}", needed)
    value = _value(dialogue.call, row.key, (await dialogue.ask(replace(row, hint="")) or "").strip())
    return {row.key: value} if value else None


async def _get_model(call: Call) -> None:
    from forage.service.site_keeping import prepare_model

    try:
        with call.reporting():
            await prepare_model(call)
    except ForageError as error:
        raise ForageError(error.kind, f"Nothing was changed: {error.message}", error.hint) from None


async def _outcome(dialogue: Dialogue, section: str, setting: Setting[Value], done: str) -> Notice:
    call = dialogue.reread()
    if clash := rows.overridden(call, dotted(section, setting.name)):
        return {"text": f"Saved, but {clash}", "tone": "warning"}
    group, _, id = section.partition(".")
    if group != "search":
        named_first = f"`{dotted(section, setting.name)}` "
        warnings = (await call.offload(status, call)).warnings
        if warning := next((text for text in warnings if text.startswith(named_first)), None):
            return {"text": f"Saved, but {warning}", "tone": "warning"}
    choices = chooser(call)
    named = [name for name in call.config.get("search", sections.SEARCH_BACKEND).split(",") if name != "auto"]
    if group in ("search", "backends") and (unset := [name for name in named if not choices.candidate(name)]):
        problem = f"Search is set to {unset[0]}. {choices.unusable(unset[0])}"
        return {"text": f"{done} {problem}", "tone": "warning"}
    if group != "backends" or setting is not rows.essential(backends.load(id)):
        return {"text": done, "tone": "success"}
    chain = [found.id for found in choices.auto()]
    if not call.config.get(section, setting) or id in (named or chain):
        return {"text": done, "tone": "success"}
    if named:
        remedy = remedies.command("set", "search.backend", "auto" if id in chain else id)
        problem = f"Search is set to {', '.join(named)}, so {id} is not used; {remedy} changes that."
        return {"text": f"{done} {problem}", "tone": "warning"}
    return await _offer_order(dialogue, call, id, chain, done)


async def _offer_order(dialogue: Dialogue, call: Call, id: str, chain: list[str], done: str) -> Notice:
    order = call.config.get("search", sections.SEARCH_ORDER)
    if order:
        why = f"auto will not use {id}: it is not in `search.order`."
    elif backends.load(id).named_only:
        why = f"auto will not use {id} unless `search.order` lists it."
    else:
        why = f"auto will not use {id}: a vendor's key is spent only while its model is the active one."
    others = list(order or chain)
    fixed = "" if order else " With an order, auto no longer follows the active model."
    answer = await dialogue.choose(
        f"Add {id} to the search order?",
        f"{done} {why}{fixed}",
        no="only when a search names it",
        first="try it before the others",
        last="try it when the others fail",
    )
    if answer not in ("first", "last"):
        remedy = remedies.command("set", "search.order", ",".join([id, *others]))
        return {"text": f"{done} {why}" + ("" if answer else f" {remedy} adds it."), "tone": "warning"}
    changed = [id, *others] if answer == "first" else [*others, id]
    await dialogue.write({"search.order": changed})
    return await _outcome(
        dialogue, "search", sections.SEARCH_ORDER, f"{done} auto tries {', '.join(changed)}."
    )


async def _mend(dialogue: Dialogue, key: str, text: str) -> Notice:
    call = dialogue.call
    found = next((pair for pair in rows.mistake_rows(call) if pair[0].key == key), None)
    if found is None or (not text and found[0].kind == "secret"):
        return UNCHANGED
    path, lines = found[1].path, found[1].lines
    await call.offload(replace_lines, path, lines, "" if text == rows.REMOVE else text)
    left = mistakes_in(dialogue.reread().config)
    if left:
        return {"text": f"Saved, but: {left[0]}", "tone": "warning"}
    return {"text": "The config has no mistake now.", "tone": "success"}
