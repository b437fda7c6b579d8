"""The four tools, as every face calls them."""

from collections.abc import Mapping
from typing import Any

from forage.core import ForageError, one_line
from forage.runtime.call import Call
from forage.tools import handlers
from forage.tools.arguments import checked
from forage.tools.outcome import Outcome
from forage.tools.schemas import definitions

__all__ = ["Outcome", "definitions", "fetch_document", "offered", "run"]

_HANDLERS = {
    "web_search": handlers.web_search,
    "web_fetch": handlers.web_fetch,
    "web_read": handlers.web_read,
    "x_search": handlers.x_search,
}


async def run(call: Call, name: str, arguments: Mapping[str, Any]) -> Outcome:
    """`name` is the tool's own, not a configured one. Raises only ForageError, with no secret in it."""
    with call.reporting():
        if name not in _HANDLERS:
            raise ForageError(
                "bad_request",
                f"There is no tool {one_line(name, 40)!r}.",
                f"Use one of: {', '.join(_HANDLERS)}.",
            )
        return await _HANDLERS[name](call, checked(name, arguments))


async def fetch_document(call: Call, arguments: Mapping[str, Any]) -> Outcome:
    """`web_fetch` for one whole document, with no model's reply drawn up around it."""
    with call.reporting():
        return await handlers.web_fetch(call, checked("web_fetch", arguments), bare=True)


def offered(call: Call) -> dict[str, str]:
    """The tools that are switched on, each with the name that it goes by."""
    from forage.service.x_search import x_search_available

    search, fetch = call.is_on("search"), call.is_on("fetch")
    switches = {
        "web_search": search,
        "web_fetch": fetch,
        "web_read": fetch,
        "x_search": search and x_search_available(call),
    }
    return {tool: call.calls.names[tool] for tool, on in switches.items() if on}
