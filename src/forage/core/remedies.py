"""The commands that a message may tell the user to run, worded for the face that shows it.

pi installs no `forage` command, so there every remedy is a `/web` command. A process serves one face.
"""

from typing import Literal

Action = Literal["set", "status", "backends", "test", "import", "prune", "sites", "extract"]

_COMMANDS: dict[Action, tuple[str, str]] = {
    "set": ("forage config set", "/web set"),
    "status": ("forage doctor", "/web status"),
    "backends": ("forage doctor --backends", "/web providers"),
    "test": ("forage doctor --live --backend", "/web test"),
    "import": ("forage config import", "/web import"),
    "prune": ("forage store prune", "/web sources"),
    "sites": ("forage site list", "/web sites"),
    "extract": ("forage extract", ""),
}
_in_pi = False


def word_for_pi() -> None:
    """Called before the rest of forage is imported, so that a remedy may be a module's constant."""
    global _in_pi
    _in_pi = True


def in_pi() -> bool:
    return _in_pi


def command(action: Action, *words: str) -> str:
    """In backticks, such as `/web set fetch.timeout 60`. Empty where the face has no such command."""
    start = _COMMANDS[action][_in_pi]
    return start and f"`{' '.join([start, *words])}`"
