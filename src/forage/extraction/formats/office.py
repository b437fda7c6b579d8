"""Word, PowerPoint and Excel files, their OpenDocument counterparts, and EPUB."""

import re

from forage.core import Document, ForageError
from forage.extraction.archives import ZIP_MAGIC, damaged, locked, over_limit
from forage.extraction.body import FILE_LIMIT, Body, Format

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MANIFEST = "META-INF/manifest.xml"


def sniff(body: Body) -> bool:
    return body.binary.startswith(_COMPOUND_FILE) or bool(re.match(ZIP_MAGIC, body.binary))


def convert(body: Body) -> Document | None:
    try:
        document = _old(body.binary) if body.binary.startswith(_COMPOUND_FILE) else _packaged(body.binary)
    except RecursionError:
        raise over_limit("The document's markup is nested hundreds of levels deep") from None
    if document and not document.markdown.strip():
        raise ForageError("unsupported", "The document has no text.", "It may hold only pictures.")
    return document


def _packaged(data: bytes) -> Document | None:
    from forage.extraction.archives.zips import Zip
    from forage.extraction.office.package import Package

    archive = Zip(data)
    package = Package(archive)
    kind = archive.read("mimetype").decode(errors="replace") if "mimetype" in archive else ""
    main = package.related("", "officeDocument") if "[Content_Types].xml" in archive else ""
    if "opendocument" in kind and "content.xml" not in archive:
        raise locked("The document") if "encrypted-package" in archive else damaged("The document")
    # Some manifests are not well-formed, and editors open them all the same.
    if "opendocument" in kind and _MANIFEST in archive and b"encryption-data" in archive.read(_MANIFEST):
        raise locked("The document")
    if "opendocument.spreadsheet" in kind or "workbook" in main:
        from forage.extraction.office.workbooks import packaged_workbook

        return packaged_workbook(package, main)
    if "opendocument" in kind:
        from forage.extraction.office.opendocument import open_document

        return open_document(package)
    if "epub" in kind:
        from forage.extraction.office.epub import epub_document

        return epub_document(package)
    if "presentation" in main:
        from forage.extraction.office.slides import slides_document

        return slides_document(package, main)
    if main.startswith("word/"):
        from forage.extraction.office.word import word_document

        return word_document(package, main)
    return None


def _old(data: bytes) -> Document | None:
    """Office's container from before 2007, which also wraps a newer file that has a password."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise locked("The document")
    if has_stream("WordDocument") or has_stream("PowerPoint Document"):
        kind = "docx" if has_stream("WordDocument") else "pptx"
        message = f"This is an old binary .{kind[:3]} file, which forage does not read."
        raise ForageError("unsupported", message, f"Convert it with `soffice --convert-to {kind} FILE`.")
    if has_stream("Workbook") or has_stream("Book"):
        from forage.extraction.office.workbooks import workbook_document

        return workbook_document(data)
    raise damaged("The file (in Office's old container)", "cut off, or holds no document")


FORMAT = Format("document", sniff, convert, rank=10, binary=True, max_bytes=FILE_LIMIT)
