"""A tool's outcome in pi's shape, with its two views: a few rows, and the whole for a person."""

import base64
from collections.abc import Mapping
from typing import Any

from forage.core import one_line
from forage.core.text import counted
from forage.faces.views import View, as_text, blocks, views
from forage.tools import Outcome

SUMMARY_ROWS = 5
Row = dict[str, str]
"""`text` is cut to leave room for `tail`, or with a `tone` wrapped. `reason` is wrapped below it."""


def tool_result(outcome: Outcome, arguments: Mapping[str, Any]) -> dict[str, object]:
    images = [
        {"type": "image", "data": base64.b64encode(image.data).decode(), "mimeType": image.mime_type}
        for image in outcome.images
    ]
    found = outcome.structured
    parts = views(found)
    # A site's notes are in its last row.
    said = () if found.get("backend") == "site" or "results" in found else parts[0].notes or outcome.notes
    notes = [{"text": one_line(note, 200), "tone": "muted"} for note in said]
    whole = blocks(found, parts)
    if str(arguments.get("mode")).lower() == "raw" or arguments.get("raw") is True:
        whole = as_text(whole)
    return {
        "content": [{"type": "text", "text": outcome.text}, *images],
        "structuredContent": found,
        "details": {"summary": [*_summary(found, parts), *_capped(notes)], "view": whole},
    }


def _summary(found: Mapping[str, Any], parts: list[View]) -> list[Row]:
    if "results" in found:
        rows = [_batch_row(part, view) for part, view in zip(found["results"], parts, strict=True)]
        return [*_capped([row for row in rows if "reason" not in row]), *(r for r in rows if "reason" in r)]
    if "sources" not in found:
        return [_page(found, parts[0])]
    if found["backend"] == "site":
        return _site(found["sources"], parts[0])
    failures = [
        {"text": f"! {f['backend']} ({f['kind']}): {one_line(f['message'], 200)}", "tone": "warning"}
        for f in found.get("failures", ())
    ]
    hits = [_hit(n, source, n in parts[0].read) for n, source in enumerate(found["sources"], 1)]
    return [{"text": found["backend"], "tail": _count(found, parts[0])}, *_capped(failures), *_capped(hits)]


def _site(sources: list[Mapping[str, str]], view: View) -> list[Row]:
    """Its pages share a host, so the end of each address is kept. Our words say how much was searched."""
    said = next((block.text for block in reversed(view.blocks) if block.kind == "note"), "")
    pages = [
        {"text": f"{n}. {one_line(source['title'], 200)}", "tail": one_line(_file_name(source["url"]), 28)}
        for n, source in enumerate(sources, 1)
    ]
    return [*_capped(pages), {"text": one_line(said, 400), "tone": "muted"}]


def _file_name(url: str) -> str:
    return url.partition("#")[0].rstrip("/").rpartition("/")[2] or url


def _batch_row(part: Mapping[str, Any], view: View) -> Row:
    if "error" in part:
        subject = part.get("query") or _without_scheme(part.get("url", ""))
        return {"text": f"! {one_line(subject, 200)}", "reason": one_line(part["error"]["message"], 200)}
    if "query" in part:
        return {"text": one_line(part["query"], 200), "tail": f"{part['backend']}: {_count(part, view)}"}
    return _page(part, view)


def _count(found: Mapping[str, Any], view: View) -> str:
    answer = "a summary and " if found.get("answer") else ""
    return answer + counted(len(found["sources"]), "result") + (f", {len(view.read)} read" * bool(view.read))


def _page(found: Mapping[str, Any], view: View) -> Row:
    url = found.get("url", "")
    if not url:
        return {"text": one_line(found["text"], 200), "tone": "muted"}
    if view.pages > 1:
        size = f"{_rounded(view.shown)} from {view.pages} stored pages"
        return {"text": one_line(found.get("title") or _without_scheme(url), 200), "tail": size}
    if not view.size:
        size = f"{_rounded(view.shown or len(found['text']))} from the store"
    elif view.shown < view.size:
        size = f"{_rounded(view.shown)} of {_rounded(view.size)}"
    else:
        size = f"all {_rounded(view.size)}"
    if not found.get("title"):
        return {"text": one_line(_without_scheme(url), 200), "tail": size}
    return {"text": one_line(found["title"], 200), "tail": " · ".join(filter(None, [_host(url), size]))}


def _hit(number: int, source: Mapping[str, str], read: bool) -> Row:
    name = one_line(source.get("title") or _without_scheme(source["url"]), 200)
    tail = [_host(source["url"]) if source.get("title") else "", "read" if read else ""]
    return {"text": f"{number}. {name}", "tail": " · ".join(filter(None, tail))}


def _rounded(size: int) -> str:
    if size < 1000:
        return str(size)
    number, unit = (size / 1000, "k") if size < 999_500 else (size / 10**6, "M")
    return f"{number:.{int(number < 9.95)}f}{unit}"


def _without_scheme(url: str) -> str:
    return url.split("://", 1)[-1].removeprefix("www.")


def _host(url: str) -> str:
    return one_line(_without_scheme(url).partition("/")[0]) if url.startswith("http") else ""


def _capped(rows: list[Row]) -> list[Row]:
    more = len(rows) - SUMMARY_ROWS
    return [*rows[:SUMMARY_ROWS], {"text": f"… and {more} more"}] if more > 1 else rows
