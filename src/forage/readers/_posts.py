"""The posts of a thread as parts of its map: each answers to its writer's name and to the site's links."""

from contextlib import AbstractContextManager

from forage.core import one_line
from forage.markdown.spans import plain_title
from forage.markdown.writer import Writer


def opening(page: Writer, facts: str, writer: str, noun: str) -> AbstractContextManager[None]:
    """The post under the title. A link to it means the whole thread, so its anchors are the title's."""
    return page.part("post", one_line(facts, 5000), writer, noun, shown_as=f"{noun} by {one_line(writer)}")


def post(page: Writer, heading: str, writer: str, *anchors: str) -> AbstractContextManager[None]:
    return reply(page, f"## {heading}", writer, *anchors)


def reply(page: Writer, byline: str, writer: str, *anchors: str) -> AbstractContextManager[None]:
    """A post with no heading, inside the one that it answers."""
    byline = one_line(byline, 1000)
    shown = plain_title(byline.removeprefix("## ")).removesuffix(":")
    return page.part("post", byline, writer, anchors=anchors, shown_as=shown)
