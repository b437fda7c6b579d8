"""Office's equations as one line in TeX's notation."""

from html import escape
from xml.etree.ElementTree import Element

from forage.extraction.office.flow import Run
from forage.extraction.office.package import child

_AROUND = {
    "num": ("\\frac{", "}"), "den": ("{", "}"), "sup": ("^{", "}"), "sub": ("_{", "}"), "lim": ("_{", "}"),
    "deg": ("[", "]"), "m": ("\\begin{matrix}", "\\end{matrix}"), "bar": ("\\overline{", "}"),
}  # fmt: skip


def formula(element: Element) -> Run:
    source = f'<annotation encoding="application/x-tex">{escape(_tex(element))}</annotation>'
    return Run(f"<math><semantics>{source}</semantics></math>", is_markup=True)


def _tex(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    parts = [_tex(inner) for inner in element if not inner.tag.endswith("Pr")]

    def setting(name: str, default: str) -> str:
        return child(element, f"{tag}Pr", name).get("val", default)

    match tag:
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts) + setting("endChr", ")")
        case "nary":
            return setting("chr", "∫") + "".join(parts)
        case "acc":
            return "".join(parts) + setting("chr", "\u0302")
        case "rad":
            return f"\\sqrt{''.join(parts[:-1])}{{{''.join(parts[-1:])}}}"
    text = {"mr": " & ", "m": " \\\\ ", "eqArr": " \\\\ ", "func": " "}.get(tag, "").join(parts)
    opening, closing = _AROUND.get(tag, ("", ""))
    return f"{opening}{text}{closing}" if text else ""
