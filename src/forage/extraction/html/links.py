"""Link targets: absolute, free of tracking, and each spelled out only once."""

import re
from urllib.parse import unquote, urljoin

_TRACKER = re.compile(
    r"(?:utm_\w+|[fgd]clid|fbclid|gclsrc|[gw]braid|msclkid|yclid|twclid|ttclid|igshid|mc_[ce]id|mkt_tok|_ga|_gl"
    r"|_hs(?:enc|mi)|__hs\w+|hsCtaTracking|ref_src|ref_url|srsltid|spm|scm|vero_\w+|oly_\w+|s_cid|WT\.mc_id"
    r"|pk_(?:campaign|kwd|source|medium)|ascsubtag|trk|trackingId)(?:=|$)",
    re.I,
)
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*):", re.I)
_SCHEMES = frozenset({"http", "https", "ftp", "mailto", "file"})
_UNSAFE = str.maketrans(
    {" ": "%20", "<": "%3C", ">": "%3E", "`": "%60", "|": "%7C", "\n": "", "\t": "", "\r": ""}
)
_LONGEST = 600


class Links:
    """The links of one page. `base` resolves them; `url` is the page itself."""

    def __init__(self, url: str = "", base: str = "") -> None:
        self._page = url.partition("#")[0]
        self._base = base or url
        self._seen: set[str] = set()

    def fragment(self, target: str) -> str | None:
        """The id that `target` names on this page; None if it leads elsewhere."""
        address, mark, fragment = target.partition("#")
        return unquote(fragment) if mark and address in ("", self._page) else None

    def absolute(self, target: str) -> str:
        """Empty for a target that is of no use to a reader: a script, inline data, this very page."""
        target = target.strip()
        if not target or target[0] == "#" or len(target) > _LONGEST:
            return ""
        if not target.startswith(("https://", "http://")):
            scheme = _SCHEME.match(target)
            if scheme and scheme[1].lower() not in _SCHEMES:
                return ""
            try:
                target = urljoin(self._base, target)
            except ValueError:
                return ""
        address, mark, fragment = target.partition("#")
        if "?" in address:
            address, _, query = address.partition("?")
            query = "&".join(pair for pair in query.split("&") if pair and not _TRACKER.match(pair))
            address = f"{address}?{query}" if query else address
        if address == self._page:
            return ""
        if fragment and not fragment.startswith(":~:"):
            address += mark + fragment
        address = address.translate(_UNSAFE)
        if address.count("(") != address.count(")"):
            address = address.replace("(", "%28").replace(")", "%29")
        return address

    def first_use(self, target: str) -> str:
        """As `absolute`, but empty for an address that the reader has been given already."""
        address = self.absolute(target)
        if address in self._seen:
            return ""
        self._seen.add(address)
        return address
