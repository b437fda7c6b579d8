"""Before the walk: footnotes that are laid out as a term or a row, each beside its number, become notes."""

from forage.dom import Element, Node
from forage.extraction.html.siblings import element_after


def is_notes(grid: Element) -> bool:
    return grid.has_class("footnote") or grid.has_class("citation")


def as_notes(page: Node, grids: list[Element]) -> None:
    """A note that nothing cites, or that is cited by a name, keeps its label as text."""
    marks: dict[str | None, list[Element]] = {}
    for mark in page.select("a[href^='#']"):
        if mark.text.strip().strip("[]").isdecimal():
            marks.setdefault(mark.attr("href"), []).append(mark)
    for grid in grids:
        grid.remove("span.fn-backref, em:has(> a.fn-backref)")
        for label in grid.select("dt.label, td.label"):
            name, text = label.attr("id") or grid.attr("id"), element_after(label)
            if text is None or not (citing := marks.get(f"#{name}")):
                continue
            for mark in citing:
                mark.set_text(f"[{mark.text.strip().strip('[]')}]")
            text.tag, text.attrs["role"], text.attrs["id"] = "div", "doc-footnote", name or ""
            label.extract()
            if grid.tag == "table":
                grid.replace_with(text)
