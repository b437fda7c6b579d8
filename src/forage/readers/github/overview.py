"""A repository or folder as a document: its tree, then its README."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from forage.core import Document
from forage.core.patterns import regex
from forage.markdown.fences import fenced, language
from forage.markdown.posts import nested
from forage.markdown.spans import code_line, facts
from forage.markdown.writer import Writer
from forage.readers.github import tree
from forage.readers.github.address import Address
from forage.readers.github.contents import MARKDOWN, decode
from forage.readers.github.refs import Place

MAX_README = 1 << 20
_README = regex(r"readme(\.(?:md|markdown|mdx|rst|adoc|org|txt|rdoc|pod|textile))?", re.I)


def readme_in(folder: str, paths: Iterable[str]) -> str:
    """The README that GitHub would show for `folder`, or ""."""
    homes = [folder] if folder else [".github", "", "docs"]
    found = [
        (homes.index(home), not MARKDOWN.search(name), path)
        for path in paths
        for home, name in [posixpath.split(path)]
        if home in homes and _README.fullmatch(name)
    ]
    return min(found)[2] if found else ""


def overview(
    address: Address,
    place: Place,
    description: str,
    paths: Sequence[str],
    readme: tuple[str, bytes] | None,
    notes: Iterable[str] = (),
) -> Document:
    """`paths` are relative to the repository's root, and all inside `place.path`."""
    title = posixpath.join(address.name, place.path).rstrip("/")
    page = Writer()
    page.heading(1, title)
    named = place.ref not in (place.commit, "HEAD")
    page.add(
        facts(description, named and code_line(place.ref), place.commit and f"commit {place.commit[:12]}")
    )
    page.heading(2, "Files")
    page.add(fenced(tree.draw(path[len(place.path) :].lstrip("/") for path in paths)))
    if readme:
        name, data = readme
        page.heading(2, name, "readme", "readme-ov-file")
        text = decode(data[:MAX_README])
        page.add(nested(text, 2) if MARKDOWN.search(name) else fenced(text, language(name)))
        if len(data) > MAX_README:
            notes = (*notes, "The README was cut at 1 MB.")
    return page.document(title, notes=notes)
