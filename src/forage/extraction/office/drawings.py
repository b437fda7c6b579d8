"""What Word and PowerPoint draw from data kept in a part of its own: charts and SmartArt."""

from html import escape
from xml.etree.ElementTree import Element

from forage.extraction.office.flow import Flow, Run, table
from forage.extraction.office.package import Package, child, number

DRAWINGS = ("chart", "relIds")

_MOST_POINTS = 1000
_MOST_SERIES = 50


def write_drawing(package: Package, path: str, drawing: Element, flow: Flow) -> None:
    """`drawing` is one of `DRAWINGS`, in the part at `path`."""
    data = package.optional(package.target(path, drawing.get("r:id") or drawing.get("r:dm")))
    if drawing.tag == "chart":
        _chart(data, flow)
    for paragraph in data.findall("ptLst/pt/t/p"):
        pieces = (" " if one.tag == "br" else one.findtext("t") or "" for one in paragraph)
        flow.item(1, [Run("".join(pieces))])
    flow.block("")


def _chart(chart: Element, flow: Flow) -> None:
    """As the table of the values that it draws."""
    title = "".join(text.text or "" for text in child(chart, "chart", "title").iter("t"))
    flow.paragraph([Run(f"Chart: {title}" if title else "Chart:")])
    if not (series := list(chart.iter("ser"))):
        return
    # The series of a scatter or bubble chart each have their own x values.
    named = [("", _points(series[0], "cat"))] + [
        (f"{one.findtext('tx//v') or ''}{suffix}", _points(one, holder))
        for one in series[:_MOST_SERIES]
        for holder, suffix in (("val", ""), ("xVal", " x"), ("yVal", " y"), ("bubbleSize", " size"))
    ]
    columns = [(name, points) for name, points in named if points]
    places = sorted({at for _, points in columns for at in points})
    if len(places) > _MOST_POINTS or len(series) > _MOST_SERIES:
        flow.paragraph([Run(f"(At most {_MOST_POINTS:,} points of {_MOST_SERIES} series.)")])
    rows = [[name for name, _ in columns]]
    rows += ([points.get(at, "") for _, points in columns] for at in places[:_MOST_POINTS])
    flow.block(table([(escape(cell), 1, 1) for cell in row] for row in rows))


def _points(series: Element, holder: str) -> dict[int, str]:
    points = child(series, holder).iter("pt")
    whole = "" if holder == "cat" else ".0"
    return {number(point.get("idx")): (point.findtext("v") or "").removesuffix(whole) for point in points}
