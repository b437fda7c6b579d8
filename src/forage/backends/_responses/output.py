"""Reading a response's items: whether a search ran, its sources, and the cited answer."""

from typing import Any

from forage.backends._answers import INCOMPLETE, Answer
from forage.backends._citations import Span, unmark
from forage.core import ForageError
from forage.vendors.faults import TRY_AGAIN, declined, no_search

_X_TOOLS = ("x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch")


def read(response: Any, label: str, *, citations_prove: bool) -> Answer:
    items = response["output"]
    parts = [part for item in items for part in _parts(item)]
    reason = (response.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
        raise declined(
            label, next((part["refusal"] for part in parts if "refusal" in part), "content filter")
        )
    cited = bool(response.get("citations") or any(map(_annotations, parts)))
    if not _searched(response, citations_prove and cited):
        raise no_search(label)

    answer = Answer()
    for item in items:
        _add_sources(answer, item)
    for url in response.get("citations") or ():
        answer.add_source(url if isinstance(url, str) else url["url"])
    sources = answer.urls
    for item in items:
        if _parts(item) and item.get("phase") != "commentary":
            answer.break_paragraph()
            for part in _parts(item):
                if part["type"] == "output_text":
                    answer.add_text(*unmark(part["text"], _spans(part), sources))
    if response.get("status") == "incomplete":
        answer.notes.append(INCOMPLETE)
    if not answer.text.strip() and not answer.urls:
        raise ForageError("transient", f"{label} searched but sent no answer.", hint=TRY_AGAIN)
    return answer


def _searched(response: Any, other_proof: bool) -> bool:
    used = (response.get("usage") or {}).get("num_server_side_tools_used")
    if used is not None:
        return bool(used > 0)
    return other_proof or any(
        _is_search(item) and item.get("status") != "failed" for item in response["output"]
    )


def _parts(item: Any) -> Any:
    return (item.get("content") or ()) if item["type"] == "message" else ()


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
        for note in (note for part in _parts(item) for note in _annotations(part)):
            title = str(note.get("title") or "")
            # xAI's title is only the marker's number.
            answer.add_source(note["url"], "" if title.isdigit() else title, note.get("cited_text"))
    elif _is_search(item):
        action = item.get("action") or {}
        for row in (*(item.get("results") or ()), *(action.get("sources") or ()), action):
            answer.add_source(row.get("url") or "", row.get("title"), row.get("snippet"))
