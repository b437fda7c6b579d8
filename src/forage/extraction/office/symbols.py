"""Characters that Word keeps as a place in a picture font. In a table, a tick is the cell's whole answer."""

_GREEK = dict(zip("abcdefghiklmnopqrstuwxyzDFGLPQSW", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩ", strict=True))
_FONTS = {
    "Symbol": _GREEK | dict(zip("-£¥¬®°±³´·¸¹»ÖÞ", "-≤∞←→°±≥×•÷≠≈√⇒", strict=True)),
    "Wingdings": dict(zip("oqx¨ßàáâçèûüýþ", "☐☐☒☐←→↑↓←→✗✓☒☑", strict=True)),
    "Wingdings 2": dict(zip("OPQRST£", "✗✓☒☑☒☒☐", strict=True)),
}


def symbol(font: str, code: str) -> str:
    """`code` is in hexadecimal, and usually F000 above the place."""
    try:
        place = bytes.fromhex(code[-2:]).decode("latin-1")
    except ValueError:
        place = ""
    return _FONTS.get(font, {}).get(place, "[symbol]")
