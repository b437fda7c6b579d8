"""How a benchmark reports on a target."""


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
