"""Formulas as TeX, once each, however many copies the page draws."""

from itertools import islice

from forage.dom import Element, Node, Text

TAG = "forage-math"
_SOURCES = "math, script[type^='math/tex'], img.math, img.latex, .math > img, img.formulaInl, img.formulaDsp"
_WRAPPERS = ".katex, .katex-display, .mwe-math-element, mjx-container, .MathJax, .MathJax_SVG, .MathJax_CHTML"
_DRAWINGS = ".MathJax_Preview, .MathJax_Display, .MathJax_SVG_Display, .MathJax, .MathJax_SVG, .MathJax_CHTML"
_FORMS = {
    "mfrac": "\\frac{{{}}}{{{}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "mover": "\\overset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
}
_DEEPEST = 40


def replace_formulas(page: Node) -> None:
    sources = page.select(_SOURCES)
    if any(source.tag == "script" for source in sources):
        page.remove(_DRAWINGS)
    for source in sources:
        whole = source
        for outer in islice(source.ancestors, 4):
            if isinstance(outer, Element) and outer.matches(_WRAPPERS):
                whole = outer
        tex = " ".join(_tex(source).split())
        if not tex or whole.parent is None:
            continue
        display = (
            source.attr("display") == "block"
            or "mode=display" in (source.attr("type") or "")
            or whole.has_class("katex-display")
        )
        fence = "$$" if display else "$"
        whole.replace_with(Element(TAG, None, [Text(f"{fence}{tex.strip('$')}{fence}")]))


def _tex(source: Element) -> str:
    if source.tag == "script":
        return source.text
    if source.tag == "img":
        return source.attr("alt") or ""
    annotation = source.select_one("annotation[encoding*=tex i]")
    tex = (annotation.text if annotation else source.attr("alttext") or _from_mathml(source, 0)).strip()
    for style in ("{\\displaystyle", "{\\textstyle"):
        if tex.startswith(style) and tex.endswith("}"):
            return tex[len(style) : -1]
    return tex


def _from_mathml(element: Element, depth: int) -> str:
    tag = element.tag
    if tag.startswith("annotation"):
        return ""
    children = [child for child in element if isinstance(child, Element)]
    if not children or depth > _DEEPEST:
        text = element.text.strip().strip("\u2061\u2062\u2063")
        return f"\\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag in _FORMS and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return _FORMS[tag].format(*parts)
    if tag == "msqrt":
        return f"\\sqrt{{{' '.join(parts)}}}"
    if tag == "mtable":
        return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
    return (" & " if tag == "mtr" else " ").join(parts)
