"""The parts of Markdown that came with no map."""

from forage.core.parts import Part


def parts_of(markdown: str) -> tuple[Part, ...]:
    return ()
