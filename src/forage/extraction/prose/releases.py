"""What changelogs share, whichever markup they are written in."""

import re
from dataclasses import replace

from forage.core import Document, Part
from forage.extraction.body import Body

VERSION = r"\d+(?:\.\d+)+(?:[-+~.:]?[A-Za-z0-9]+)*+"

_NAME = r"(?i)(?:.*[-_.])?(?:change-?logs?|changes|news|history|release[-_]?notes|releases)(?:[-_.].*)?"


def is_changelog(body: Body) -> bool:
    return bool(re.fullmatch(_NAME, body.file_name))


def with_versions(document: Document, body: Body) -> Document:
    """In a changelog, a heading answers to its exact version: `7.0.0` is not `7.0.0-rc.3`."""
    if body.mode == "raw" or not is_changelog(body):
        return document
    from forage.markdown.parsing import parts_of

    parts = parts_of(document.markdown) if document.parts is None else document.parts
    return replace(document, parts=tuple(map(_anchored, parts)))


def _anchored(part: Part) -> Part:
    if part.kind != "heading" or not (version := re.search(VERSION, part.title)):
        return part
    return part._replace(anchors=(*part.anchors, version[0], f"v{version[0]}"))
