"""The best parts of several pages under one budget, word for word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from forage.core import Snapshot, one_line
from forage.core.patterns import regex
from forage.core.search import Source
from forage.passages.partmap import PartMap
from forage.passages.units import Unit, cut_point, units_of
from forage.passages.words import fold, visible
from forage.replies.excerpts import Excerpts
from forage.sitesearch.asking import Answer
from forage.sitesearch.entries import SURE, Entry
from forage.sitesearch.pieces import unit_at
from forage.sitesearch.ranking import Hit
from forage.store.site_index import Page
from forage.store.sites import Site

# The shares of the best score that are worth quoting and worth naming, and the share of the room for names.
_QUOTABLE, _NAMABLE, _FOR_NAMES = 0.3, 0.1, 0.1
_CONSIDERED = 40
_ENTRIES = 3
# Beside a symbol's own entry, other passages only show it in use.
_BESIDE_ENTRY = 3
_AS_GOOD = 0.85
_ROOMY = 2000
_SAME = 0.8
_SMALLEST = 150
_SITE_NAME = regex(r"(?<=..) [—–|·-] [^—–|·]*(?:(?i:doc(?:s|umentation)|manual)|\d\.\d+)$")
_IN_FRAGMENT = "/?:@!$&'()*+,;="
_MARKUP = regex(r"[\[\]*`]|^#+ ", re.M)


@dataclass
class Quoted:
    """One page's share of the reply. `units` are in the order of their rank."""

    snapshot: Snapshot
    partmap: PartMap
    units: list[Unit] = field(default_factory=list)
    size: int = 0
    number: int = 0

    @property
    def title(self) -> str:
        return one_line(_SITE_NAME.sub("", self.snapshot.document.title), 80)

    @property
    def url(self) -> str:
        """With the anchor of its best part."""
        url, heading = self.snapshot.url, self.units[0].heading
        # The top of a page needs no anchor, and has inherited those of the menus above it.
        named = (h.part.anchors for h in (heading.lineage[::-1] if heading else ()) if h.start or h.is_entry)
        anchors = next(filter(None, named), ())
        if not anchors or "#" in url:
            return url
        # Generated ids, such as `id-1.6.7`, change with every build.
        anchor = min(anchors, key=lambda anchor: bool(re.fullmatch(r"(?:id|index)[-\d.]+", anchor)))
        return f"{url}#{quote(anchor, safe=_IN_FRAGMENT)}"

    @property
    def line(self) -> int:
        return self.snapshot.first_line + self.units[0].start

    def source(self) -> Source:
        snippet = one_line(_MARKUP.sub("", visible(self.units[0].text(self.partmap))), 200)
        return Source(self.url, self.title, snippet, id=self.snapshot.id)

    def text(self, room: int) -> str:
        excerpts = Excerpts(self.partmap, self.snapshot.first_line, room)
        head = f"[{self.number}] {self.title or self.url} (id {self.snapshot.id})"
        return "\n".join([head, *([self.url] if self.title else []), excerpts.text(self._runs())])

    def _runs(self) -> list[Unit]:
        """Neighbours are joined, and each run stands where its best unit would."""
        runs: list[tuple[int, Unit]] = []
        for place, unit in sorted(enumerate(self.units), key=lambda pair: (pair[1].start, pair[1].columns)):
            if runs and self._meet(runs[-1][1], unit):
                best, run = runs.pop()
                runs.append((min(best, place), replace(run, end=max(run.end, unit.end))))
            else:
                runs.append((place, unit))
        return [run for _, run in sorted(runs, key=lambda pair: pair[0])]

    def _meet(self, first: Unit, second: Unit) -> bool:
        inside = first.heading and first.heading.start <= second.start < first.heading.end
        plain = not (first.columns or second.columns)
        return bool(plain and inside and self.partmap.next_text(first.end) >= second.start)


class Quotation:
    """`lost` are pages whose files were removed or edited."""

    def __init__(self, site: Site, answer: Answer, room: int, most_pages: int) -> None:
        self.pages: list[Quoted] = []
        self.lost: list[Page] = []
        self._site = site
        self._room = room
        self._left = room - (kept_back := int(room * _FOR_NAMES) if room > _ROOMY else 0)
        self._most_pages = most_pages
        self._loaded: dict[str, Quoted | None] = {}
        self._said: list[frozenset[str]] = []
        entries = [entry for entry in answer.entries if entry.fit >= _AS_GOOD * answer.entries[0].fit]
        shown, share = 0, room * 2 // 3
        for entry in entries[: 3 * _ENTRIES]:
            shown += shown < _ENTRIES and self._add_entry(entry, share if not shown else room // 5)
        quoted: set[tuple[str, str]] = set()
        more = _BESIDE_ENTRY if shown and entries[0].fit >= SURE else _CONSIDERED
        for hit in answer.hits[:_CONSIDERED]:
            if hit.score < _QUOTABLE * answer.hits[0].score or self._left < _SMALLEST or not more:
                break
            words = frozenset(fold(hit.piece.body).split())
            if any(len(words & said) > _SAME * len(words | said) for said in self._said) or not words:
                continue
            # Its folded words are shorter than its text, so this spares loading a page in vain.
            if self.pages and len(hit.piece.body) > 1.3 * self._left:
                continue
            if (page := self._load(hit.page)) and self._add(page, unit_at(page.partmap, hit.piece.span)):
                self._said.append(words)
                quoted.add((hit.page.key, hit.piece.title))
                more -= 1
        others = (hit for hit in answer.hits if hit.score >= _NAMABLE * answer.hits[0].score)
        self._mentions = (
            "" if shown else _mentions(others, quoted, min(self._left + kept_back, 2 * kept_back))
        )

    def text(self) -> str:
        return "\n\n".join(filter(None, [*(page.text(self._room) for page in self.pages), self._mentions]))

    def _load(self, page: Page) -> Quoted | None:
        known = self._loaded.get(page.key)
        if len(self.pages) >= self._most_pages and not (known and known.units):
            return None
        if page.key not in self._loaded:
            if snapshot := self._site.snapshot(page):
                known = Quoted(snapshot, PartMap(snapshot.document))
            else:
                self.lost.append(page)
            self._loaded[page.key] = known
        return known

    def _add(self, page: Quoted, unit: Unit) -> bool:
        if any(_overlap(unit, other) for other in page.units):
            return False
        page.number = page.number if page.units else len(self.pages) + 1
        # In a small budget, the start of the best passage is better than a weaker one that fits.
        for option in (unit,) if self.pages else _shortened(page.partmap, unit):
            page.units.append(option)
            size = len(page.text(self._room)) + 2
            if size - page.size <= self._left:
                self.pages += [page] if len(page.units) == 1 else []
                self._left, page.size = self._left - (size - page.size), size
                return True
            page.units.pop()
        return False

    def _add_entry(self, entry: Entry, share: int) -> bool:
        if not (page := self._load(entry.page)):
            return False
        partmap = page.partmap
        if entry.span:
            start = unit_at(partmap, entry.span).start
        elif not entry.anchor or entry.anchor in partmap.anchors:
            start = partmap.next_text(partmap.anchors.get(entry.anchor, 1) - 1)
        else:
            return False
        heading = partmap.heading_over(start)
        if heading and (heading.is_entry or start < heading.body):
            start = heading.start if start < heading.body else start
        end = heading.end if heading else len(partmap.lines)
        added, used = False, 0
        for unit in units_of(
            partmap, start, min(end, partmap.reach(start, 2 * share) + 1), max(share, _SMALLEST)
        ):
            used += len(unit.text(partmap))
            if (added and used > share) or not self._add(page, replace(unit, heading=unit.heading)):
                break
            added = True
        return added


def _mentions(hits: Iterable[Hit], quoted: set[tuple[str, str]], room: int) -> str:
    """The names of the next best sections, which cost a tenth of what quoting them would."""
    by_page: dict[str, list[str]] = {}
    text = ""
    for hit in hits:
        if hit.piece.title and (hit.page.key, hit.piece.title) not in quoted:
            quoted.add((hit.page.key, hit.piece.title))
            by_page.setdefault(hit.page.snapshot, []).append(one_line(hit.piece.title, 60))
            rows = (f"id {id}: {'; '.join(titles)}" for id, titles in by_page.items())
            if len(longer := "\n".join(["Other sections that match:", *rows])) + 2 > room:
                break
            text = longer
    return text


def _overlap(first: Unit, second: Unit) -> bool:
    if first.columns and second.columns and first.start == second.start:
        return first.columns[0] < second.columns[1] and second.columns[0] < first.columns[1]
    return first.start < second.end and second.start < first.end


def _shortened(partmap: PartMap, unit: Unit) -> Iterator[Unit]:
    """The unit, and then ever less of it, but never its title alone."""
    yield unit
    lines = [
        at for at in range(unit.start, unit.end) if partmap.lines[at].strip() and not partmap.is_head(at)
    ]
    yield from (replace(unit, end=at + 1) for at in reversed(lines[:-1]))
    line = lines[0] if lines else unit.start
    first, last = unit.columns or (0, len(partmap.lines[line]))
    for size in (600, 300, 150, 60):
        stop = min(last, cut_point(partmap.lines[line], first, size))
        yield Unit(line, line + 1, unit.heading, (first, stop))
