"""What pi's status bar says once Python runs."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from forage.config import sections
from forage.config.files import read_text
from forage.config.salvage import mistakes_in
from forage.core import ForageError
from forage.faces.pi_worker.declarations import HOST
from forage.runtime.call import Call
from forage.service.searching import chooser, resting


class Badge(TypedDict):
    text: str
    tone: Literal["dim", "warning", "error"]


@dataclass(frozen=True)
class LastSearch:
    """Who answered it, or the `kind` of its failure. It says nothing once `setup` has changed."""

    setup: object
    backend: str = ""
    kind: str = ""


def setup(call: Call) -> object:
    """The backends in use, and the config's text: an account does not tell two short keys apart."""
    choices = chooser(call)
    names = set(call.config.get("search", sections.SEARCH_BACKEND).split(",")) - {"auto"}
    chain = filter(None, map(choices.candidate, sorted(names))) if names else choices.auto()
    return [found.account for found in chain], hash(read_text(call.config.user_path))


def badge(call: Call, last: LastSearch | None = None) -> Badge:
    search, fetch = call.is_on("search"), call.is_on("fetch")
    if not (search or fetch):
        return {"text": HOST["switch"]["status"]["text"], "tone": "dim"}
    if mistakes_in(call.config):
        return {"text": "web: config error", "tone": "error"}
    if not search:
        return {"text": "web: fetch only", "tone": "dim"}
    try:
        text, healthy = _search(call, last)
    except ForageError:
        return {"text": "web: config error", "tone": "error"}
    return {
        "text": f"web: {text}" + ("" if fetch else ", fetch off"),
        "tone": "dim" if healthy else "warning",
    }


def _search(call: Call, last: LastSearch | None) -> tuple[str, bool]:
    choices = chooser(call)
    names = choices.names("")
    if unset := next((id for id in names if not choices.candidate(id)), None):
        return f"{unset} {'has no key' if choices.unusable(unset).kind == 'auth' else 'is not set up'}", False
    chain = list(filter(None, map(choices.candidate, names))) or choices.auto()
    if not chain:
        return "no backend is set up", False
    chosen = call.config.get("search", sections.SEARCH_BACKEND)
    last = last if last and last.setup == setup(call) else None
    if last and last.kind:
        return f"{chosen} failed ({last.kind})", False
    ready = [found.id for found in chain if not resting(call, found).startswith(("cooling", "a last"))]
    if not ready:
        return f"{chosen} is resting", False
    if names:
        return chosen, True
    shown = f"{last.backend if last else ready[0]} (auto)"
    lacking = next(choices.lacking_variables(), None)
    return (f"{shown}, {lacking.backend} has no key", False) if lacking else (shown, True)
