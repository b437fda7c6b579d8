"""Before the walk: the words in a drawing become a line of text."""

from forage.dom import Element, Node, Text

TAG = "forage-diagram"
_LABELS = "text, foreignObject"
_NOT_DRAWN = (
    "defs, symbol, mask, clipPath, pattern, desc, metadata, [display=none], [visibility=hidden],"
    " [opacity='0'], [fill-opacity='0'], [font-size='0']"
)
_FEWEST, _MOST = 3, 400


def set_aside(page: Node) -> list[Element]:
    """The drawings that have labels, renamed so that they outlive the icons and hidden labels can go."""
    drawings = [
        drawing
        for drawing in dict.fromkeys(label.closest("svg") for label in page.select(_LABELS))
        if drawing is not None and not drawing.closest("a, button, [aria-hidden=true]")
    ]
    for drawing in drawings:
        drawing.tag = TAG
    return drawings


def spell_labels(drawing: Element) -> None:
    drawing.remove(_NOT_DRAWN)
    labels = [" ".join(" ".join(label.strings).split()) for label in drawing.select(_LABELS)]
    labels = list(filter(None, labels))
    # A chart's labels are mostly figures, which say nothing away from their axes.
    wordy = sum(any(map(str.isalpha, label)) for label in labels)
    if wordy < _FEWEST or 2 * sum(any(map(str.isdigit, label)) for label in labels) > len(labels):
        drawing.extract()
        return
    more = " · …" if len(labels) > _MOST else ""
    drawing.clear()
    drawing.append(Text(f"Diagram (labels only): {' · '.join(labels[:_MOST])}{more}"))
