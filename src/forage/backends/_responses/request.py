"""What a search asks of the Responses API."""

from collections.abc import Mapping
from typing import Any

from forage.backends._answers import instructions
from forage.core import Context, Query, Setting

CONTEXT_SIZE = Setting(
    "search_context_size",
    "medium",
    choices=("low", "medium", "high"),
    help="How much of each page the model reads. More is slower and costs more.",
    project=True,
)
_MOST_DOMAINS = 100


def search_body(query: Query, model: str, tool: Mapping[str, Any]) -> dict[str, Any]:
    """A request that carries the search tool and nothing of the user's conversation."""
    return {
        "model": model,
        "instructions": instructions(query),
        "input": [{"role": "user", "content": [{"type": "input_text", "text": query.text}]}],
        "tools": [{"type": "web_search", **tool}],
        "store": False,
        "stream": True,
    }


def openai_body(query: Query, ctx: Context, model: str, **options: bool) -> dict[str, Any]:
    tool: dict[str, Any] = {
        "search_context_size": ctx.setting(CONTEXT_SIZE),
        # Without this, results are ranked for a user in the United States.
        "user_location": {"type": "approximate"},
        **options,
    }
    if 0 < len(query.include) <= _MOST_DOMAINS:
        tool["filters"] = {"allowed_domains": list(query.include)}
    return {
        **search_body(query, model, tool),
        "tool_choice": "required",
        "parallel_tool_calls": True,
        # The first lists addresses alone; the second has their titles and snippets.
        "include": ["web_search_call.action.sources", "web_search_call.results"],
    }


def openai_takes_domains(query: Query) -> bool:
    return not query.exclude and len(query.include) <= _MOST_DOMAINS


def codex_root(root: str) -> str:
    """The host's base URL may end at `/backend-api`, `/codex` or `/responses`."""
    return root.removesuffix("/responses").removesuffix("/codex") + "/codex"
