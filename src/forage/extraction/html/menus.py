"""Before the walk: cutting a site's long menus short. They are a third of a page and never its content."""

from forage.dom import Node

_LANDMARKS = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
# An unclosed header or menu swallows the page.
_CONTENT = "main, [role=main], article, h1, pre, p ~ p ~ p"
_MANY_LINKS = 12


def abridge_menus(page: Node) -> bool:
    """Leaves enough of each for it to be known as a menu. True if any was cut."""
    is_cut = False
    for landmark in page.select(_LANDMARKS):
        if (
            len(landmark.select("a")) >= _MANY_LINKS
            and landmark.closest("main, [role=main], article") is None
            and landmark.select_one(_CONTENT) is None
        ):
            landmark.remove("li ul, * + * + * + *")
            is_cut = True
    return is_cut
