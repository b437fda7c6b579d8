"""Steps through the tree that pass over text and comments."""

from collections.abc import Iterable
from itertools import islice

from forage.dom import Element, Node


def elements(nodes: Iterable[Node], most: int | None = None) -> list[Element]:
    """The elements among the first `most` nodes."""
    return [node for node in islice(nodes, most) if isinstance(node, Element)]


def element_before(node: Node) -> Element | None:
    return next(iter(elements(node.previous_siblings, 3)), None)


def element_after(node: Node) -> Element | None:
    return next(iter(elements(node.next_siblings, 3)), None)
