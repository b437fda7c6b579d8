"""Tab groups: every panel is shown, under its own label."""

import re
from itertools import islice

from forage.core.patterns import regex
from forage.dom import Element, Node, Text
from forage.extraction.html.siblings import element_after, elements

LABEL = "forage-label"
PANEL = "data-forage-panel"

_STRIPS = "[role=tablist], [class*=tab i]"
# A label that follows its radio button, or an element that carries its own label.
_SELF_LABELLED = "input[type=radio] + label, [label]:not(option, optgroup, track), [header]"
_STRIP_NAME = regex(
    r"(?:^|[\s_-])(?:tabs|tab(?:s|bed)?[-_]*(?:list|labels|nav|navigation|bar|buttons|headers?|titles|menu|links))"
    r"(?:$|[\s_])",
    re.I,
)
_PANEL_NAME = regex(r"(?:^|[\s_-])tab(?:s|bed)?[-_]*(?:pane|panel|content|block|item)?(?:$|[\s_])", re.I)
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_TITLES = ("data-title", "data-label", "data-tab-title", "data-tab-name", "data-name", "tab-title")
_LONGEST_LABEL = 80
_MOST_TABS = 40


def label_panels(page: Node) -> None:
    candidates = page.select(_STRIPS)
    by_id: dict[str, Element] | None = None
    for strip in candidates:
        if strip.attr("role") != "tablist" and not _STRIP_NAME.search(strip.attr("class") or ""):
            continue
        if len(strip) > 4 * _MOST_TABS or strip.select_one("pre, table, [role=tabpanel], [role=tablist]"):
            continue
        tabs = next(filter(None, map(strip.select, ("[role=tab]", "label", "button", "a", "li"))), None)
        tabs = tabs or elements(strip, 4 * _MOST_TABS)
        labels = [" ".join(tab.text.split()) for tab in tabs]
        if not 0 < len(tabs) <= _MOST_TABS or max(map(len, labels)) > _LONGEST_LABEL:
            continue
        if len("".join(strip.text.split())) > sum(map(len, labels)) + 20:
            continue
        if by_id is None:
            by_id = {element.attr("id") or "": element for element in page.select("[id]")}
            by_id |= {
                f"of {e.attr('aria-labelledby')}": e for e in page.select("[role=tabpanel][aria-labelledby]")
            }
            by_id.pop("", None)
        panels = [_named_panel(tab, by_id) for tab in tabs]
        if not any(panels):
            panels = _panels_in_order(strip, tabs)
        for label, panel in zip(labels, panels, strict=False):
            if panel is not None:
                _label(panel, label)
        if any(panels):
            strip.extract()
    for panel in candidates:
        title = next(filter(None, map(panel.attr, _TITLES)), None)
        if title and panel.tag in ("div", "section") and _PANEL_NAME.search(panel.attr("class") or ""):
            _label(panel, title[:_LONGEST_LABEL])
    _label_unnamed_groups(page)


def _label_unnamed_groups(page: Node) -> None:
    """Tab groups that no class or role gives away are known by their shape."""
    for mark in page.select(_SELF_LABELLED):
        if mark.tag != "label":
            if "-" in mark.tag and mark.select_one("pre"):
                _label(mark, (mark.attr("label") or mark.attr("header") or "")[:_LONGEST_LABEL])
        elif (
            (panel := element_after(mark)) and panel.tag in ("div", "section") and panel.select_one("p, pre")
        ):
            _label(panel, " ".join(mark.text.split())[:_LONGEST_LABEL])
            mark.extract()
    if page.select_one("pre") is None:
        return
    for strip in dict.fromkeys(button.parent for button in page.select("button + button, [slot=nav]")):
        if not isinstance(strip, Element) or len(tabs := elements(strip, 4 * _MOST_TABS)) > _MOST_TABS:
            continue
        if slotted := [tab for tab in tabs if tab.attr("slot") == "nav"]:
            tabs, panels = slotted, [panel for panel in tabs if panel not in slotted]
        elif all(tab.tag == "button" for tab in tabs):
            panels = list(filter(None, _panels_in_order(strip, tabs)))
        else:
            continue
        labels = [" ".join(tab.text.split()) for tab in tabs]
        if len(panels) == len(tabs) and all(labels) and all(map(_is_listing_panel, panels)):
            for tab, label, panel in zip(tabs, labels, panels, strict=True):
                _label(panel, label[:_LONGEST_LABEL])
                tab.extract()


def _is_listing_panel(panel: Element) -> bool:
    return panel.tag == "pre" or panel.select_one("pre") is not None


def _label(panel: Element, label: str) -> None:
    if panel.attr(PANEL) is not None:
        return
    panel.attrs[PANEL] = ""
    if not label or not (text := panel.text.strip()):
        return
    first = panel.select_one("h2, h3, h4")
    if first and first.text.strip() == label and text.startswith(label):
        return
    heading = Element(LABEL, None, [Text(label)])
    if panel.tag in ("pre", "code", "table"):
        panel.insert_before(heading)
    else:
        panel.insert(0, heading)


def _named_panel(tab: Element, by_id: dict[str, Element]) -> Element | None:
    for source in (tab, tab.select_one("a")):
        for attribute in _TARGETS:
            target = source and source.attr(attribute)
            if target and (panel := by_id.get(target.removeprefix("#"))) and panel not in tab.ancestors:
                return panel if panel.tag not in ("a", "h1", "h2", "h3", "h4", "span") else None
    return by_id.get(f"of {tab.attr('id')}")


def _panels_in_order(strip: Element, tabs: list[Element]) -> list[Element | None]:
    """The panels that follow the strip, or one of its wrappers, when nothing links them by id."""
    if any((tab.attr("href") or "#")[0] != "#" for tab in tabs) or strip.select_one("a[href*='/']"):
        return []
    for level in (strip, *islice(strip.ancestors, 3)):
        after = elements(level.next_siblings, 4 * _MOST_TABS)
        for _ in range(3):
            marked = [e for e in after if e.attr("role") == "tabpanel"]
            if len(marked) == 1 < len(tabs):
                # Only the open tab was sent.
                return [marked[0] if tab.attr("aria-selected") == "true" else None for tab in tabs]
            group = marked or after
            if len(group) == len(tabs) and (marked or (len(tabs) > 1 and len({e.tag for e in group}) == 1)):
                return list(group)
            if not after:
                break
            after = elements(next((e for e in after if len(e)), after[0]), 4 * _MOST_TABS)
        else:
            return []
    return []
