"""A tool's outcome in pi's shape, with the few lines that its collapsed view shows."""

import base64
from collections.abc import Mapping
from typing import Any

from forage.core import one_line
from forage.core.text import counted
from forage.faces.pi_worker.profile import badge
from forage.runtime.call import Call
from forage.tools import Outcome

SUMMARY_ROWS = 5


def tool_result(call: Call, tool: str, outcome: Outcome, arguments: Mapping[str, Any]) -> dict[str, object]:
    images = [
        {"type": "image", "data": base64.b64encode(image.data).decode(), "mimeType": image.mime_type}
        for image in outcome.images
    ]
    notes = [f"Note: {note}" for note in outcome.notes]
    summary = [*_summary(outcome.structured), *_capped(notes)]
    result = {
        "content": [{"type": "text", "text": outcome.text}, *images],
        "structuredContent": outcome.structured,
        "details": {"summary": [one_line(line, 200) for line in summary]},
    }
    # A backend that the model named for one call is not the one in use.
    named = any(arguments.get(word) not in (None, "", "auto") for word in ("backend", "provider", "engine"))
    backend = outcome.structured.get("backend") if tool == "web_search" else None
    return result | ({"status": badge(call, backend)} if backend and not named else {})


def _summary(found: Mapping[str, Any]) -> list[str]:
    if "results" in found:
        return _capped([_batch_row(part) for part in found["results"]])
    if "sources" not in found:
        return [_headline(found)]
    failures = [f"! {f['backend']} failed ({f['kind']}): {f['message']}" for f in found.get("failures", ())]
    hits = [f"{n}. {_hit(source)}" for n, source in enumerate(found["sources"], 1)]
    return [_headline(found), *_capped(failures), *_capped(hits)]


def _headline(found: Mapping[str, Any]) -> str:
    if "sources" in found:
        answer = "a summary and " if found.get("answer") else ""
        return f"{found['backend']}: {answer}{counted(len(found['sources']), 'result')}"
    size = f"{len(found['text']):,} characters"
    return f"{one_line(name, 80)} · {size}" if (name := found.get("title") or found.get("url")) else size


def _batch_row(part: Mapping[str, Any]) -> str:
    if "error" in part:
        return f"! {one_line(part.get('query') or part.get('url', ''), 60)}: {part['error']['message']}"
    return f"{one_line(part['query'], 60)} · {_headline(part)}" if "query" in part else _headline(part)


def _hit(source: Mapping[str, str]) -> str:
    host = source["url"].partition("://")[2].partition("/")[0].removeprefix("www.")
    return f"{one_line(source['title'], 80)} · {host}" if source.get("title") else source["url"]


def _capped(rows: list[str]) -> list[str]:
    more = len(rows) - SUMMARY_ROWS
    return [*rows[:SUMMARY_ROWS], f"… and {more} more"] if more > 1 else rows
