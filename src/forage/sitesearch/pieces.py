"""Cutting a page into the pieces that are ranked, and finding the names that they define."""

from collections.abc import Iterator

from forage.core.patterns import regex
from forage.passages.indexing import index_text
from forage.passages.partmap import Heading, PartMap
from forage.passages.units import Unit, units_of
from forage.passages.words import fold, visible
from forage.sitesearch import symbols
from forage.store.site_index import FIELD_BITS, Name, Piece

_LONGEST = 1000
# Paragraphs of a section are joined while the piece is shorter than the first, and stays within the second.
_SHORT, _JOINED = 300, 700
_LINK = regex(r"\[([^\[\]]*)\]\([^)]*\)")
_LINK_ROW = regex(r" *(?:-|\d+\.) \[")
_NOT_LETTERS = regex(r"[\W\d_]+")
_LISTING = regex(r"(?i)\b(?:index|contents)$")
_BARE_ROWS = regex(r"(?m)(?:^ *[-|] .*\n){4}")
_PROSE = regex(r"[a-z]{2}\.\s|```")
_FOREIGN = regex(r"[^\x00-\x7f](?<=\w)")
# A camelCase name is found whole, and by the words inside it.
_LATER_HUMPS = regex(r"[A-Z](?<=[A-Za-z]{2})[a-z]++")
_NUMBERING = regex(r"^(?:[A-Z]?[\d.]+|[◆§])\s+")
_KIND = regex(r"(?i)^(?:class|struct|enum|trait|interface|function|macro|module|type|event|method):? +")
_TITLED_AS = regex(r"\s+(?:[—–-]+\s.*|(?i:directive|class|method|function|option|setting))$")


def pieces_of(partmap: PartMap, title: str) -> tuple[list[Piece], list[Name]]:
    pieces: list[Piece] = []
    names: list[Name] = []
    folded: dict[int, tuple[str, str]] = {}
    page = searchable(title)

    def words(heading: Heading | None) -> tuple[str, str]:
        if heading is None:
            return "", page
        if id(heading) not in folded:
            name, path = words(heading.parent)
            own = " ".join(heading.part.names) if heading.is_entry else heading.title
            folded[id(heading)] = searchable(own), path if name.strip() in page else f"{path} {name}"
        return folded[id(heading)]

    starting = iter(partmap.headings)
    upcoming = next(starting, None)
    section, last = 0, None
    (own, path), titled, is_listing = words(None), "", False
    for unit in _joined(partmap):
        if unit.heading is not last:
            section, last = section + 1, unit.heading
            (own, path), titled = words(last), last.title if last else ""
            is_listing = bool(_LISTING.search(titled))
        text = unit.text(partmap)
        number = section << FIELD_BITS | len(pieces)
        defined = len(names)
        while upcoming and upcoming.start < unit.end:
            names += (Name(number, symbols.leaf(name), name, strength) for name, strength in _names(upcoming))
            upcoming = next(starting, None)
        if not (is_menu := _is_menu(text, is_listing)) or defined < len(names):
            span = f"{unit.start},{unit.end}"
            if unit.columns:
                span += f",{unit.columns[0]},{unit.columns[1]}"
            pieces.append(Piece(number, own, path, "" if is_menu else searchable(text), span, titled[:80]))
    # A command of several words, such as ALTER TABLE, has a page by that name.
    if pieces and 1 < len((whole := fold(symbols.bare(title) or _NUMBERING.sub("", title))).split()) <= 4:
        names.append(Name(pieces[0].number, whole, "", 1.0))
    return pieces, names


def searchable(markdown: str) -> str:
    """English stays as it is written, since the index folds it by itself, and faster."""
    text = visible(markdown)
    if not text.isascii():
        if _FOREIGN.search(text):
            return index_text(text)
        text = text.encode("ascii", "replace").decode()
    return " ".join([text, *_LATER_HUMPS.findall(text)])


def unit_at(partmap: PartMap, span: str) -> Unit:
    start, end, *columns = map(int, span.split(","))
    return Unit(start, end, partmap.heading_over(start), (columns[0], columns[1]) if columns else None)


def _joined(partmap: PartMap) -> Iterator[Unit]:
    held: Unit | None = None
    for unit in units_of(partmap, 0, len(partmap.lines), _LONGEST):
        if (
            held
            and held.heading is unit.heading
            and not (held.columns or unit.columns)
            and partmap.size(held.start, held.end) < _SHORT
            and partmap.size(held.start, unit.end) <= _JOINED
        ):
            held.end = unit.end
            continue
        if held:
            yield held
        held = unit
    if held:
        yield held


def _is_menu(text: str, is_listing: bool) -> bool:
    """A list of links holds the words of every answer, and none of the answers."""
    # Links within a page are not kept, so its own index is known by its title and its bare rows.
    if is_listing and _BARE_ROWS.search(text) and not _PROSE.search(text):
        return True
    if not (links := text.count("](")) or (links < 3 and not _LINK_ROW.match(text)):
        return False
    outside = _NOT_LETTERS.sub("", _LINK.sub("", text))
    return len(outside) < 0.3 * sum(map(len, _LINK.findall(text))) if links >= 3 else not outside


def _names(heading: Heading) -> Iterator[tuple[str, float]]:
    part = heading.part
    # One that says nothing of its own is a line in a summary, or a parameter's bare name.
    strength = 1.0 if heading.end > heading.body or part.body == part.start else 0.7
    found: dict[str, float] = {}
    for written in part.names:
        if not heading.is_entry:
            written = _TITLED_AS.sub("", _KIND.sub("", _NUMBERING.sub("", written)))
        if name := symbols.bare(written):
            found[name] = 1.0 if heading.is_entry or symbols.looks_like_code(name) else 0.95
    # A heading whose anchor is the name itself is the place that links to the name mean.
    found |= {name: 1.05 for name in part.anchors if name in found and not heading.is_entry}
    # Sphinx gives an entry its whole name as an anchor.
    for anchor in part.anchors:
        if "." in anchor and anchor.rpartition(".")[2] in found and symbols.bare(anchor) == anchor:
            found.setdefault(anchor, 1.0)
    # A heading such as "func (*Client) Do" has its name as an anchor too.
    for anchor in () if found else part.anchors:
        if part.title.endswith(f" {anchor.rpartition('.')[2]}") and symbols.bare(anchor) == anchor:
            found[anchor] = 0.95
    # What can be linked to is documented for its own sake; a function's parameters cannot.
    strength *= 1.0 if part.anchors or not heading.is_entry else 0.8
    return ((name, share * strength) for name, share in found.items())
