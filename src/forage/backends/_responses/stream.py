"""A streamed response: progress while it arrives, and the whole once it has."""

import json
from collections.abc import Callable
from typing import Any

from forage.core import ForageError, Reply, one_line
from forage.vendors.faults import TRY_AGAIN

_LAST_EVENTS = ("response.completed", "response.done", "response.incomplete")


def gather(reply: Reply, label: str) -> Any:
    """The stream as one response, which may be a failed one. The last event can lack earlier items."""
    items = []
    for data in reply.events():
        event = _event(data)
        kind = event.get("type")
        response = event.get("response") or {}
        if kind == "response.output_item.done":
            items.append(event["item"])
        elif kind in ("response.failed", "error") or event.get("error"):
            return {**(response if response.get("error") else event), "status": "failed"}
        elif kind in _LAST_EVENTS:
            status = {"status": "incomplete"} if kind == "response.incomplete" else {}
            return {**response, **status, "output": max(items, response.get("output") or [], key=len)}
    if reply.media_type != "text/event-stream" and not any(reply.events()):
        raise ValueError("neither JSON nor events")
    raise ForageError("transient", f"{label}'s reply was cut off before its end.", hint=TRY_AGAIN)


def _event(data: str | bytes) -> dict[str, Any]:
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


class Progress:
    """Says what the model is doing, from a stream that arrives in arbitrary pieces."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._pending = bytearray()
        self._last = ""

    def feed(self, chunk: bytes) -> None:
        self._pending += chunk
        if b"\n" not in chunk:
            return
        *lines, self._pending = self._pending.split(b"\n")
        for line in lines:
            step = self._step(_event(bytes(line[5:]))) if line.startswith(b"data:") else ""
            if step and step != self._last:
                self._last = step
                self._report(step)

    @staticmethod
    def _step(event: dict[str, Any]) -> str:
        match event:
            case {"type": "response.web_search_call.in_progress" | "response.web_search_call.searching"}:
                return "Searching the web"
            case {"type": "response.output_item.done", "item": {"action": {"query": str(query)}}}:
                return f"Searched for {one_line(query, 100)}"
            case {"type": "response.output_item.done", "item": {"action": {"url": str(url)}}}:
                return f"Read {one_line(url, 100)}"
            case {"type": "response.output_text.delta"}:
                return "Writing the answer"
        return ""
