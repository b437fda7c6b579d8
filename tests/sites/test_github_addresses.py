"""Properties of the parser of GitHub's addresses, whose parts go into API routes, git commands and paths."""

from pathlib import Path
from urllib.parse import quote, unquote

from hypothesis import given, settings
from hypothesis import strategies as st

from forage.readers.github.address import Address, line_range, parse
from forage.readers.github.clones import folder_for
from forage.system.urls import parse_url

NAMES = st.text(st.characters(categories=("L", "N", "P", "S", "Zs"), exclude_characters="/\\"), min_size=1)
PATHS = st.lists(NAMES.filter(lambda name: name.strip(".") and name[0] != "-"), min_size=1, max_size=4)
AWKWARD = [
    "/",
    "/",
    ".",
    "..",
    "%2e",
    "%2F",
    "%252e",
    "%5C",
    "%00",
    "%0a",
    "%ff",
    "-",
    "?",
    "#",
    "@",
    "é",
    "a",
    "7",
]
STARTS = ["", "o/r", "o/r/tree/", "o/r/blob/main/", "o/r/compare/a...", "o/r/releases/tag/", "o/r/pull/"]


@settings(max_examples=60)
@given(parts=PATHS, spelled=st.sampled_from([("tree", "tree"), ("blob", "file")]))
def test_any_ref_and_path_survive_their_encoding(parts, spelled):
    rest = "/".join(parts)
    url = parse_url(f"https://github.com/o/r/{spelled[0]}/{quote(rest)}?tab=readme").href
    assert parse(url) == Address(spelled[1], "o", "r", rest)


@settings(max_examples=400)
@given(start=st.sampled_from(STARTS), tail=st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join))
def test_no_address_leads_out_of_its_repository_or_its_folder(start, tail):
    if address := parse(parse_url(f"https://github.com/{start}{tail}").href):
        route = address.route("contents", address.rest)
        assert parse_url(f"https://api.github.com{route}").href == f"https://api.github.com{route}"
        assert unquote(route).startswith(f"/repos/{address.name}/contents")
        assert not any(part.startswith("-") for part in (address.owner, address.repository, address.rest))
        folder = folder_for(Path("clones"), address, address.rest)
        assert folder.parent == Path("clones", "github.com", address.owner.lower())


@given(first=st.integers(0, 10**8), last=st.integers(0, 10**8))
def test_a_line_range_is_ordered_and_starts_at_one(first, last):
    low, high = line_range(f"L{first}-L{last}")
    assert 1 <= low <= high == max(first, last, 1)
