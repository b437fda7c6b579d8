"""arXiv papers: the HTML edition, which keeps formulas as TeX, and else the PDF."""

from dataclasses import replace
from urllib.parse import unquote, urlsplit

from forage.core import Context, Endpoint, ForageError, Reader, Reading, Target, one_line
from forage.core.patterns import regex

SITE = "https://arxiv.org"

_HOSTS = ("arxiv.org", "www.arxiv.org", "export.arxiv.org")
_PAPER = regex(
    r"/(?:abs|html|pdf)/((?:[0-9]{4}\.[0-9]{4,5}|[a-z-]+(?:\.[A-Z]{2})?/[0-9]{7})(?:v[0-9]{1,3})?)(?:\.pdf)?/?"
)
# A failed conversion is served with status 200, as a notice or as a title without a body.
_LEAST_PAPER = 2000


def _paper(target: Target) -> str:
    parts = urlsplit(target.url)
    found = parts.netloc in _HOSTS and _PAPER.fullmatch(unquote(parts.path))
    return found[1] if found else ""


def _names_a_page(target: Target) -> bool:
    return target.fragment.startswith("page=")


async def read(target: Target, ctx: Context) -> Reading:
    from forage.readers.page import read_page

    paper = _paper(target)

    async def edition(kind: str) -> Reading:
        # The stored copy's validators may belong to the other edition.
        reading = await read_page(replace(target, url=f"{SITE}/{kind}/{paper}", known=None), ctx)
        if kind == "pdf" and reading.original_suffix != ".pdf":
            # A withdrawn paper's notice comes with status 200. The abstract page gives the reason.
            said = one_line(reading.document.markdown, 200)
            raise ForageError("not_found", f"arXiv sent a notice in place of the PDF: {said!r}.")
        return replace(reading, via=f"arXiv {kind.upper()}", validators=None)

    if target.pages or _names_a_page(target):
        return await edition("pdf")
    short = None
    try:
        html = await edition("html")
    except ForageError as error:
        if error.kind == "refused":
            raise
        absent = error.kind == "not_found"
        reason = "It has no HTML edition" if absent else f"Its HTML edition could not be read ({error.kind})"
    else:
        if len(html.document.markdown) >= _LEAST_PAPER and "/abs/" not in html.url:
            return html
        short, reason = html, "Its HTML edition is incomplete"
    try:
        return _noted(await edition("pdf"), f"{reason}, so this is the paper's PDF.")
    except ForageError as error:
        if short is None or error.kind == "not_found":
            raise
        note = f"This is probably not the whole paper, and its PDF could not be read. {error}"
        return replace(_noted(short, note), reusable=False)


def _noted(reading: Reading, note: str) -> Reading:
    return replace(reading, document=replace(reading.document, notes=(note, *reading.document.notes)))


READER = Reader(
    label="arXiv",
    accepts=lambda target: bool(_paper(target)),
    read=read,
    settings=(Endpoint(SITE),),
    reads_fragment=_names_a_page,
    slow=True,
)
