"""Link targets: absolute, free of tracking, and in prose spelled out only once."""

import re
from urllib.parse import unquote, urljoin

from forage.core.patterns import regex
from forage.core.routes import is_route

_TRACKER = regex(
    r"(?:utm_\w+|[fgd]clid|fbclid|gclsrc|[gw]braid|msclkid|yclid|twclid|ttclid|igshid|mc_[ce]id|mkt_tok|_ga|_gl"
    r"|_hs(?:enc|mi)|__hs\w+|hsCtaTracking|ref_src|ref_url|srsltid|spm|scm|vero_\w+|oly_\w+|s_cid|WT\.mc_id"
    r"|pk_(?:campaign|kwd|source|medium)|ascsubtag|trk|trackingId)(?:=|$)",
    re.I,
)
_SCHEME = regex(r"([a-z][a-z\d+.-]*):", re.I)
_ORIGIN = regex(r"https?://[\w.:-]+(?=[/?#]|$)")
_FROM_THE_ROOT = regex(r"(?:/[\w%-][\w%.-]*+)*+/?")
_SCHEMES = frozenset({"http", "https", "ftp", "mailto", "file"})
_UNSAFE = str.maketrans(
    {" ": "%20", "<": "%3C", ">": "%3E", "`": "%60", "|": "%7C", "\n": "", "\t": "", "\r": ""}
)
_LONGEST = 600


class Links:
    """The links of one page. `base` resolves them; `url` is the page itself.

    Where links `are_content`, as in an index, those within the page are given too.
    """

    def __init__(self, url: str = "", base: str = "") -> None:
        self._page, _, self._route = url.partition("#")
        self._base = base or url
        self._origin = origin[0] if (origin := _ORIGIN.match(self._base)) else ""
        self._known: dict[str, str | None] = {}
        self._seen: dict[str, int] = {}  # The block that last gave each address.
        self._block, self._horizon = 2, 0
        self.are_content = False

    def fragment(self, target: str) -> str | None:
        """The id that `target` names on this page; None if it leads elsewhere."""
        address, mark, fragment = target.partition("#")
        return unquote(fragment) if mark and address in ("", self._page) and not is_route(fragment) else None

    def absolute(self, target: str) -> str:
        """Empty for a target that is of no use to a reader: a script, inline data, this very page."""
        address = self._resolved(target)
        fragment = target.strip().partition("#")[2]
        if address is None and is_route(fragment) and fragment != "!" and fragment != self._route:
            address = self._page
        if not address:
            return ""
        return f"{address}#{_escaped(fragment)}" if fragment and not fragment.startswith(":~:") else address

    def _resolved(self, target: str) -> str | None:
        """Without its fragment, and None for this page."""
        if len(target) > _LONGEST:
            return ""
        written = target.partition("#")[0].strip()
        if written not in self._known:
            self._known[written] = self._resolve(written) if written else None
        return self._known[written]

    def _resolve(self, address: str) -> str | None:
        if self._origin and _FROM_THE_ROOT.fullmatch(address):
            address = self._origin + address  # The commonest kind, at a tenth of the cost.
        elif not address.startswith(("https://", "http://")):
            scheme = _SCHEME.match(address)
            if scheme and scheme[1].lower() not in _SCHEMES:
                return ""
            try:
                address = urljoin(self._base, address)
            except ValueError:
                return ""
        if "?" in address:
            address, _, query = address.partition("?")
            query = "&".join(pair for pair in query.split("&") if pair and not _TRACKER.match(pair))
            address = f"{address}?{query}" if query else address
        return None if address == self._page else _escaped(address)

    def begin(self, reach: int = 0) -> None:
        """Starts a block. One with a `reach` stands alone: it repeats any address given further back."""
        self._block += 1
        self._horizon = max(1, self._block - reach) if reach else 0

    def first_use(self, target: str) -> str:
        """As `absolute`, but empty for an address that the reader has been given already."""
        address = self.absolute(target)
        if not address and self.are_content and self._horizon and "#" in target[:-1]:
            address = _escaped(target[target.index("#") :]) if self._resolved(target) is None else ""
        if self._seen.get(address, 0) > self._horizon:
            return ""
        self._seen[address] = self._block
        return address


def _escaped(address: str) -> str:
    address = address.translate(_UNSAFE)
    if address.count("(") != address.count(")"):
        address = address.replace("(", "%28").replace(")", "%29")
    return address
