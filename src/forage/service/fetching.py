"""A fetch: reuse a recent snapshot or read anew, store it, and show what was asked for."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from forage.config import sections
from forage.core import (
    Document,
    ForageError,
    Image,
    Mode,
    NotModified,
    Reader,
    Reading,
    Snapshot,
    Target,
    one_line,
)
from forage.core.redaction import SHORTEST_IN_CONTENT
from forage.core.routes import anchor_in, is_route
from forage.core.text import counted
from forage.extraction import archives
from forage.runtime.call import Call
from forage.service.reader_chain import choose_reader, read_target
from forage.service.targets import locate, not_media
from forage.store import Latest, count_changes

_UNCHANGED = "The page is unchanged since it was last fetched."


@dataclass(frozen=True)
class Obtained:
    """A snapshot with no id could not be stored; a note says why. `question` is one that no reader heard."""

    snapshot: Snapshot
    fragment: str = ""
    question: str = ""
    images: tuple[Image, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Page:
    """`text` is the bounded reply that a model sees; `markdown` is the whole document, stored at `path`."""

    id: str
    url: str
    title: str
    path: str
    text: str = field(repr=False)
    markdown: str = field(repr=False)
    images: tuple[Image, ...] = ()
    notes: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, object]:
        return {"id": self.id, "url": self.url, "title": self.title, "path": self.path, "text": self.text}


async def present(call: Call, obtained: Obtained, *, focus: str = "", budget: int | None) -> Page:
    """A `budget` of None shows the whole document."""
    from forage.replies.pages import View, render_page

    snapshot = obtained.snapshot
    view = View(focus=focus or obtained.question, fragment=obtained.fragment)
    text = await call.offload(
        render_page, snapshot, view, budget=budget, calls=call.calls, notes=obtained.notes
    )
    return Page(
        snapshot.id,
        snapshot.url,
        snapshot.document.title,
        str(snapshot.path) if snapshot.id else "",
        text,
        snapshot.document.markdown,
        obtained.images,
        (*obtained.notes, *snapshot.document.notes),
    )


def set_aside(obtained: Obtained) -> Obtained:
    """Without the text and the map, if the store has them."""
    return _with_text(obtained, Document("")) if obtained.snapshot.id else obtained


async def taken_back(call: Call, obtained: Obtained) -> Obtained:
    if not obtained.snapshot.id:
        return obtained
    return _with_text(obtained, (await call.offload(call.store.load, obtained.snapshot.id)).document)


def _with_text(obtained: Obtained, source: Document) -> Obtained:
    document = replace(
        obtained.snapshot.document, markdown=source.markdown, parts=source.parts, anchors=source.anchors
    )
    return replace(obtained, snapshot=replace(obtained.snapshot, document=document))


async def obtain(
    call: Call,
    url: str,
    *,
    mode: Mode = "main",
    refresh: bool = False,
    pages: str = "",
    timestamp: str = "",
    frames: int = 0,
    question: str = "",
) -> Obtained:
    call.require("fetch")
    target = replace(
        locate(call, url),
        mode=mode,
        refresh=refresh,
        pages=pages,
        timestamp=timestamp,
        frames=frames,
        question=question,
    )
    # Without these the variant is the same whichever reader is chosen, and a reuse need load none of them.
    is_plain = not (target.fragment or timestamp or frames or question or refresh or target.path)
    latest = await _latest(call, target, f"{mode}|{pages}".rstrip("|")) if is_plain else None
    if latest and _still_good(call, latest, target):
        return await _reuse(call, latest)
    special = choose_reader(call, target)
    if target.path and special is None:
        raise not_media(target.path)
    reader = special[1] if special else None
    if not (reader and reader.watches_video):
        target = replace(target, timestamp="", frames=0, question="")
    reads_fragment = bool(reader and reader.reads_fragment and reader.reads_fragment(target))
    video = (target.timestamp, str(target.frames or ""), target.question)
    # A page's scripts may show something else for each fragment.
    names_content = reads_fragment or is_route(target.fragment) or mode == "rendered"
    variant = "|".join((mode, pages, *video, target.fragment if names_content else "")).rstrip("|")

    limit = call.time_limit("fetch", slow=bool(reader and reader.slow))
    what = f"Reading {one_line(target.url, 200)}"
    hint = f"Try again, or the user can raise `fetch.{limit.name}`."
    async with call.deadline(call.config.get("fetch", limit), what, hint) as timed:
        if not is_plain:
            latest = await _latest(timed, target, variant)
        obtained = await _reuse_or_read(timed, target, variant, special, latest)
        if target.fragment and obtained.snapshot.via == archives.VIA:
            return replace(await _member(timed, target, obtained), question=question)
    fragment = "" if reads_fragment else target.fragment or obtained.fragment
    fragment = unquote(anchor_in(fragment) if "#" in obtained.snapshot.url else fragment)
    return replace(obtained, fragment=fragment, question="" if target.question else question)


async def _member(call: Call, target: Target, archive: Obtained) -> Obtained:
    """In an archive, the fragment is a member's path. A second `#` names a place in that member."""
    from forage.readers._content import read_member

    path, _, place = target.fragment.partition("#")
    reading = await read_member(archive.snapshot, replace(target, fragment=path), call.context("fetch"))
    variant = f"{target.mode}|{target.pages}|member|{path}"
    obtained = await call.offload(_keep, call, target, variant, reading, None)
    return replace(obtained, fragment=unquote(place))


async def _latest(call: Call, target: Target, variant: str) -> Latest | None:
    with suppress(ForageError):  # If the store is at fault, saving will say so.
        return await call.offload(call.store.latest, target.url, variant)
    return None


async def _reuse(call: Call, latest: Latest) -> Obtained:
    await call.offload(call.store.mark_used, latest.snapshot.id, call.caller.session)
    minutes = int(time.time() - latest.checked) // 60
    notes = (f"Stored copy, {minutes} min old; `refresh` fetches it again.",) if minutes else ()
    return Obtained(latest.snapshot, notes=notes)


async def _reuse_or_read(
    call: Call, target: Target, variant: str, special: tuple[str, Reader] | None, latest: Latest | None
) -> Obtained:
    store, session = call.store, call.caller.session
    if latest and _still_good(call, latest, target):
        return await _reuse(call, latest)

    call.progress(f"Reading {target.url}")
    if variant == "main" and special is None:
        with suppress(ForageError):
            target = replace(target, template=await call.offload(store.template, target.url))
    known = latest.validators if latest and latest.reusable else None
    try:
        reading = await read_target(call, replace(target, known=known), special)
    except NotModified:
        assert latest is not None, "only a stored copy has validators"
        if latest.is_outdated:
            return await _read_again(call, target, variant, special, latest)
        with suppress(ForageError):
            await call.offload(store.confirm, target.url, variant, session=session)
        return Obtained(latest.snapshot, notes=(_UNCHANGED,))
    except ForageError as error:
        if error.kind == "not_found" and special is None and not latest:
            from forage.sitesearch.suggestions import nearest_pages

            if nearest := await nearest_pages(call, target.url):
                hint = f"The site's nearest pages: {' '.join(nearest)}"
                raise ForageError(error.kind, error.message, hint) from None
        if latest and error.kind == "not_found":
            with suppress(ForageError):
                await call.offload(store.retire, target.url, variant)
        if latest and error.kind != "refused":
            earlier = call.calls.spell("web_read", id=latest.snapshot.id)
            raise ForageError(
                error.kind, error.message, f"{error.hint} An earlier copy: {earlier}", error.retry_after
            ) from None
        raise
    return await call.offload(_keep, call, target, variant, reading, latest)


async def _read_again(
    call: Call, target: Target, variant: str, special: tuple[str, Reader] | None, latest: Latest
) -> Obtained:
    """The page is the same, but another edition of forage read it, and this one may read it better."""
    try:
        reading = await read_target(call, target, special)
    except (NotModified, ForageError):
        return Obtained(latest.snapshot, notes=(_UNCHANGED,))
    obtained = await call.offload(_keep, call, target, variant, reading, None)
    note = _UNCHANGED
    if obtained.snapshot.id != latest.snapshot.id:
        note = f"The page is unchanged, but read anew: another version of forage made {latest.snapshot.id}."
    return replace(obtained, notes=(*obtained.notes, note))


def _still_good(call: Call, latest: Latest, target: Target) -> bool:
    age = time.time() - latest.checked
    fresh = -60 < age < call.config.get("fetch", sections.REUSE_SECONDS)
    return fresh and latest.reusable and not target.refresh and target.path is None


def _keep(call: Call, target: Target, variant: str, reading: Reading, latest: Latest | None) -> Obtained:
    # A private site may show the token that it was sent.
    markdown = call.redactor.text(reading.document.markdown, SHORTEST_IN_CONTENT)
    notes = tuple(map(call.redact, reading.document.notes))
    document = replace(reading.document, markdown=markdown, notes=notes)
    try:
        snapshot = call.store.save(
            target.url, variant, replace(reading, document=document), session=call.caller.session
        )
    except ForageError as error:
        unsaved = Snapshot("", reading.url or target.url, Path(), time.time(), document, 1, reading.via)
        return Obtained(
            unsaved, reading.fragment, images=reading.images, notes=(f"Not stored ({error.kind}): {error}",)
        )
    # A snapshot keeps the notes of its first reading, but these are about this one.
    snapshot = replace(snapshot, document=replace(snapshot.document, notes=document.notes), via=reading.via)
    return Obtained(
        snapshot, reading.fragment, images=reading.images, notes=_change_notes(latest, snapshot, target)
    )


def _change_notes(latest: Latest | None, snapshot: Snapshot, target: Target) -> tuple[str, ...]:
    if latest is None:
        return ()
    if latest.snapshot.document.markdown == snapshot.document.markdown:
        return (_UNCHANGED,) if target.refresh else ()
    added, removed = count_changes(latest.snapshot, snapshot)
    lines = counted(added, "line")
    what = "The page, or how forage reads it," if latest.is_outdated else "The page"
    return (f"{what} changed since snapshot {latest.snapshot.id}: {lines} added, {removed:,} removed.",)
