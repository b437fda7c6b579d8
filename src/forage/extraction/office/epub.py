"""EPUB books: the chapters in their reading order."""

from forage import dom
from forage.core import Document, ForageError, Part, one_line
from forage.core.parts import arranged
from forage.core.patterns import regex
from forage.extraction import html
from forage.extraction.body import Body
from forage.extraction.office.package import Package, beside, child
from forage.markdown.parsing import parts_of

_XHTML = "application/xhtml+xml; charset=utf-8"
# No address leads into a book, so its own links are given this one, and then dropped.
_INSIDE = "https://epub.invalid/"
_INNER_LINK = regex(r"(!?)\[((?:[^\[\]\\\n]|\\.|\[[^\[\]\n]*\])*)\]\(https://epub\.invalid/[^()\s]*\)")


def epub_document(package: Package) -> Document:
    path = child(package.xml("META-INF/container.xml"), "rootfiles", "rootfile").get("full-path", "")
    book = package.xml(path)
    files = {item.get("id"): beside(path, item.get("href", "")) for item in book.iter("item")}
    spine = list(
        dict.fromkeys(files[id] for ref in book.iter("itemref") if (id := ref.get("idref")) in files)
    )
    # Fonts are often scrambled, and that alone is no lock.
    ciphers = package.optional("META-INF/encryption.xml").iter("CipherReference")
    if any(beside("", cipher.get("URI", "")) in spine for cipher in ciphers):
        raise ForageError("unsupported", "The book is encrypted (DRM).", "Look for a copy without DRM.")
    contents = next((item for item in book.iter("item") if "nav" in item.get("properties", "").split()), None)
    titles = _titles(
        package, files.get(child(book, "spine").get("toc") if contents is None else contents.get("id"), "")
    )
    blocks: list[str] = []
    parts: list[Part] = []
    line = 0
    for file in spine:
        markdown, own = _chapter(package, file, titles.get(file, ""))
        if markdown:
            blocks.append(markdown)
            parts += (part.shifted(line) for part in own)
            line += markdown.count("\n") + 2
    title, author, date, language = (
        one_line(book.findtext(f"metadata//{name}") or "")
        for name in ("title", "creator", "date", "language")
    )
    return Document("\n\n".join(blocks), title, author, date[:10], language, parts=arranged(parts, line - 1))


def _titles(package: Package, path: str) -> dict[str, str]:
    """What the table of contents, in either of its forms, calls each file."""
    if path not in package.archive:
        return {}
    if path.endswith(".ncx"):
        points = package.xml(path).iter("navPoint")
        links = [
            (child(one, "content").get("src", ""), one.findtext("navLabel/text") or "") for one in points
        ]
    else:
        page = dom.parse(Body(package.archive.read(path)).text)
        links = [(link.attr("href") or "", link.text) for link in page.select("nav li a")]
    return {beside(path, link.partition("#")[0]): one_line(title) for link, title in reversed(links)}


def _chapter(package: Package, path: str, title: str) -> tuple[str, tuple[Part, ...]]:
    data = package.archive.read(path)
    try:
        page = html.convert(Body(data).text, url=_INSIDE + path, content_type=_XHTML, mode="full")
    except ForageError:  # It looks like an empty shell or a wall, which no page of a book is.
        page = Document(html.fragment_markdown(Body(data).text, _INSIDE + path))
    markdown = _INNER_LINK.sub(lambda link: f"[image: {link[2]}]" if link[1] else link[2], page.markdown)
    markdown = markdown.rstrip("\n")
    parts = parts_of(markdown) if page.parts is None else page.parts
    first = next((part for part in parts if part.kind == "heading" and part.start < 6), None)
    if first and title and title not in first.names:
        named = first._replace(names=(*first.names, title), shown_as=first.title)
        parts = tuple(named if part is first else part for part in parts)
    elif title and markdown and not first:
        return f"# {title}\n\n{markdown}", (
            Part("heading", 1, 2, 1, (title,), level=1),
            *(p.shifted(2) for p in parts),
        )
    return markdown, parts
