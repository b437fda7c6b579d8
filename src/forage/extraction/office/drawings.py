"""What Word and PowerPoint draw from data kept in a part of its own: charts and SmartArt."""

import re
from datetime import datetime, timedelta
from html import escape
from xml.etree.ElementTree import Element

from forage.extraction.office.flow import Flow, Run, table
from forage.extraction.office.package import Package, child, drawn_lines, number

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
    axes = ", ".join(filter(None, (_title(one) for one in child(chart, "chart", "plotArea"))))
    flow.paragraph([Run(f"Chart: {_title(child(chart, 'chart'))}".strip() + f" (axes: {axes})" * bool(axes))])
    epoch = datetime(1904, 1, 1) if _is_on(chart.find("date1904")) else datetime(1899, 12, 30)
    if not (series := list(chart.iter("ser"))):
        return
    # The series of a scatter or bubble chart each have their own x values.
    named = [("", _points(child(series[0], "cat"), epoch))] + [
        (f"{one.findtext('tx//v') or ''}{suffix}", _points(child(one, holder), epoch))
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


def _title(holder: Element) -> str:
    """Typed into the chart, or taken from a cell."""
    title = child(holder, "title")
    return " ".join([*drawn_lines(title), title.findtext(".//v") or ""]).strip()


def _is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get("val") not in ("0", "false")


def _points(values: Element, epoch: datetime) -> dict[int, str]:
    code = values.findtext(".//formatCode") or ("" if values.tag == "cat" else "General")
    # Categories can stand in groups, innermost first. A group is named only at its first point.
    own, *groups = (
        {
            number(point.get("idx")): _shown(point.findtext("v") or "", code, epoch)
            for point in level.iter("pt")
        }
        for level in values.findall(".//lvl") or [values]
    )
    for group in groups:
        name = ""
        for at in sorted({*own, *group}):
            name = group.get(at, name)
            own[at] = " / ".join(filter(None, (name, own.get(at))))
    return own


def _shown(value: str, code: str, epoch: datetime) -> str:
    """`code` is a number's format. Text has none."""
    marks = re.sub(r'"[^"]*"|\[[^\]]*\]|\\.|general', "", code.lower())
    try:
        if re.search("[dyhms]", marks):
            moment = epoch + timedelta(seconds=round(float(value) * 86_400))
            return str(moment.time() if float(value) < 1 else moment).removesuffix(" 00:00:00")
        return f"{float(value) * 100:.13g}%" if "%" in marks else f"{float(value):.15g}" if code else value
    except (ValueError, OverflowError):
        return value
