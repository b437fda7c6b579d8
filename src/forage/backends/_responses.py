"""The Responses API, which OpenAI, Codex, xAI and CLIProxyAPI all speak."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from forage.backends._answers import INCOMPLETE, Answer, instructions
from forage.backends._citations import Span, unmark
from forage.backends._faults import TRY_AGAIN, Faults, declined, no_search
from forage.backends._vendor import Connection
from forage.core import Context, ForageError, Query, Reply, Setting, one_line

CONTEXT_SIZE = Setting(
    "search_context_size",
    "medium",
    choices=("low", "medium", "high"),
    help="How much of each page the model reads. More is slower and costs more.",
    project=True,
)
FAULTS = Faults(
    codes={
        "invalid_api_key": "auth",
        "token_expired": "auth",
        "rate_limit_exceeded": "quota",
        "insufficient_quota": "quota",
        "usage_limit_reached": "quota",
        "usage_not_included": "quota",
        "model_cooldown": "quota",
        "server_error": "transient",
        "server_is_overloaded": "transient",
        "auth_unavailable": "transient",
        "invalid_prompt": "bad_request",
        "model_not_found": "bad_request",
        "cyber_policy": "blocked",
        "bio_policy": "blocked",
        "misalignment_policy_violation": "blocked",
    },
    phrases={"usage_limit_exceeded": "quota", "at capacity": "transient", "auth_unavailable": "transient"},
)
_MOST_DOMAINS = 100
_LAST_EVENTS = ("response.completed", "response.done", "response.incomplete")
_X_TOOLS = ("x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch")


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
        "include": ["web_search_call.action.sources"],
    }


def openai_takes_domains(query: Query) -> bool:
    return not query.exclude and len(query.include) <= _MOST_DOMAINS


def codex_root(root: str) -> str:
    """The host's base URL may end at `/backend-api`, `/codex` or `/responses`."""
    return root.removesuffix("/responses").removesuffix("/codex") + "/codex"


@dataclass(frozen=True)
class Responses:
    """One service. With `citations_prove`, a citation shows that a search ran, as no call may be reported."""

    faults: Faults = FAULTS
    citations_prove: bool = False

    async def ask(
        self,
        ctx: Context,
        connection: Connection,
        url: str,
        body: Mapping[str, Any],
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        ctx.progress(f"Asking {connection.label} ({body['model']})")
        accept = "text/event-stream" if body.get("stream") else "application/json"
        reply = await connection.http.post(
            url,
            json=body,
            headers=connection.headers({"accept": accept, **(headers or {})}),
            redirects=False,
            classify=self.faults.classifier(connection),
            on_chunk=_Progress(ctx.progress).feed,
        )
        return await ctx.offload(reply.parse, lambda reply: self._answer(reply, connection))

    def _answer(self, reply: Reply, connection: Connection) -> Answer:
        plain = reply.text.lstrip().startswith("{")
        response = json.loads(reply.text) if plain else self._gather(reply, connection)
        if response.get("error") or response.get("status") == "failed":
            raise self.faults.error(connection, response)
        items = response["output"]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        reason = (response.get("incomplete_details") or {}).get("reason")
        if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
            raise declined(
                connection.label, next((p["refusal"] for p in parts if "refusal" in p), "content filter")
            )
        if not self._searched(response, parts):
            raise no_search(connection.label)

        answer = Answer()
        for item in items:
            _add_sources(answer, item)
        for url in response.get("citations") or ():
            answer.add_source(url if isinstance(url, str) else url["url"])
        sources = answer.urls
        for item in items:
            if item["type"] == "message" and item.get("phase") != "commentary":
                answer.break_paragraph()
                for part in item["content"]:
                    if part["type"] == "output_text":
                        answer.add_text(*unmark(part["text"], _spans(part), sources))
        if response.get("status") == "incomplete":
            answer.notes.append(INCOMPLETE)
        if not answer.text.strip() and not answer.urls:
            raise ForageError("transient", f"{connection.label} searched but sent no answer.", hint=TRY_AGAIN)
        return answer

    def _gather(self, reply: Reply, connection: Connection) -> Any:
        """The stream as one response. Its last event can lack the items that came before it."""
        items = []
        for data in reply.events():
            event = _event(data)
            kind = event.get("type")
            if kind == "response.output_item.done":
                items.append(event["item"])
            elif kind in ("response.failed", "error") or event.get("error"):
                failed = event.get("response") or {}
                raise self.faults.error(connection, failed if failed.get("error") else event)
            elif kind in _LAST_EVENTS:
                response = event.get("response") or {}
                status = {"status": "incomplete"} if kind == "response.incomplete" else {}
                return {**response, **status, "output": max(items, response.get("output") or [], key=len)}
        if reply.media_type != "text/event-stream" and not any(reply.events()):
            raise ValueError("neither JSON nor events")
        raise ForageError(
            "transient", f"{connection.label}'s reply was cut off before its end.", hint=TRY_AGAIN
        )

    def _searched(self, response: Any, parts: list[Any]) -> bool:
        used = (response.get("usage") or {}).get("num_server_side_tools_used")
        if used is not None:
            return bool(used > 0)
        if any(_is_search(item) and item.get("status") != "failed" for item in response["output"]):
            return True
        return self.citations_prove and bool(response.get("citations") or any(map(_annotations, parts)))


def _is_search(item: Any) -> bool:
    return item["type"] in ("web_search_call", "x_search_call") or item.get("name") in _X_TOOLS


def _annotations(part: Any) -> list[Any]:
    return [note for note in part.get("annotations") or () if note.get("url")]


def _spans(part: Any) -> list[Span]:
    spans = []
    for note in _annotations(part):
        # Anthropic's citations, passed through by a gateway, stand for the whole part.
        whole = len(part["text"]) if "cited_text" in note else 0
        spans.append(Span(note["url"], note.get("start_index") or 0, note.get("end_index") or whole))
    return spans


def _add_sources(answer: Answer, item: Any) -> None:
    if item["type"] == "message":
        for note in (note for part in item["content"] for note in _annotations(part)):
            title = str(note.get("title") or "")
            # xAI's title is only the marker's number.
            answer.add_source(note["url"], "" if title.isdigit() else title, note.get("cited_text"))
    elif _is_search(item):
        action = item.get("action") or {}
        for row in (*(item.get("results") or ()), *(action.get("sources") or ()), action):
            answer.add_source(row.get("url") or "", row.get("title"), row.get("snippet"))


def _event(data: str | bytes) -> dict[str, Any]:
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


class _Progress:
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
