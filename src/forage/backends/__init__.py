"""One file per search service. Each exposes `BACKEND`."""

from functools import cache
from typing import TYPE_CHECKING

from forage.core import Setting
from forage.core.discovery import declared, ids_in
from forage.core.settings import Value

if TYPE_CHECKING:
    from forage.core import Backend


@cache
def ids() -> tuple[str, ...]:
    return ids_in(__name__)


def load(id: str) -> "Backend":
    backend: Backend = declared(__name__, id, "BACKEND")
    return backend


def catalog() -> dict[str, "Backend"]:
    return {id: load(id) for id in ids()}


def settings(id: str) -> tuple[Setting[Value], ...]:
    backend = load(id)
    return (*backend.settings, backend.endpoint)
