"""Reading what is stored, offline: one snapshot, or a search of them all."""

from dataclasses import dataclass, field, replace

from forage.config import sections
from forage.core import ForageError, Snapshot
from forage.core.routes import anchor_in
from forage.replies.pages import View, check_arguments, render_page
from forage.runtime.call import Call

_PAGES_QUOTED = 5


@dataclass(frozen=True)
class Excerpt:
    """`text` is what a model sees. After a search of the store, the other fields describe its best page."""

    text: str = field(repr=False)
    id: str = ""
    url: str = ""
    title: str = ""
    path: str = ""

    def as_dict(self) -> dict[str, object]:
        return {"id": self.id, "url": self.url, "title": self.title, "path": self.path, "text": self.text}


async def read(
    call: Call,
    *,
    id: str = "",
    focus: str = "",
    find: str = "",
    section: str = "",
    line: int = 0,
    column: int = 0,
    max_chars: int | None = None,
) -> Excerpt:
    budget = call.config.get("fetch", sections.MAX_CHARS) if max_chars is None else max_chars
    if not id.strip():
        return await call.offload(_recall, call, focus.strip(), find.strip(), budget)
    fragment = id.strip().partition("#")[2] if "://" in id else ""
    return await call.offload(_show, call, id, View(focus, find, section, fragment, line, column), budget)


def _show(call: Call, id: str, view: View, budget: int) -> Excerpt:
    snapshot = call.store.load(id)
    call.store.mark_used(snapshot.id, call.caller.session)
    if "#" in snapshot.url:
        view = replace(view, fragment=anchor_in(view.fragment))
    return _excerpt(render_page(snapshot, view, budget=budget, calls=call.calls), snapshot)


def _recall(call: Call, focus: str, find: str, budget: int) -> Excerpt:
    from forage.replies.memory import render_memory

    if not (question := find or focus):
        raise ForageError(
            "bad_request",
            "Nothing says what to read.",
            "Give the `id` of a stored page, or a `focus` to search all of them.",
        )
    check_arguments(focus=focus, find=find)
    pages = call.store.search(question, limit=_PAGES_QUOTED, literal=bool(find), progress=call.progress)
    text, quoted = render_memory(pages, question, literal=bool(find), budget=budget, calls=call.calls)
    if not quoted and find and focus:
        return _recall(call, focus, "", budget)
    return _excerpt(text, quoted[0]) if quoted else Excerpt(text)


def _excerpt(text: str, snapshot: Snapshot) -> Excerpt:
    return Excerpt(text, snapshot.id, snapshot.url, snapshot.document.title, str(snapshot.path))
