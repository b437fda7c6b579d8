"""Reddit has no route without a login. The page is still tried, and the wall named when it comes."""

from dataclasses import replace
from urllib.parse import urlsplit

from forage.core import Context, Endpoint, ForageError, Reader, Reading, Target
from forage.core.patterns import regex

_HOSTS = (*(f"{prefix}reddit.com" for prefix in ("", "www.", "old.", "new.", "np.", "m.", "sh.")), "redd.it")
_LOGIN = regex(r"/(?:account/)?(?:login|register|over18)\b")


async def read(target: Target, ctx: Context) -> Reading:
    from forage.readers.page import read_page

    path = urlsplit(target.url).path.rstrip("/")
    try:
        reading = await read_page(target, ctx)
    except ForageError as error:
        closed_feed = error.kind == "not_found" and path.endswith(".rss")
        if closed_feed or error.kind in ("blocked", "auth"):
            raise _wall() from None
        raise
    if _LOGIN.match(urlsplit(reading.url).path) and not _LOGIN.match(path):
        raise _wall()
    document = reading.document
    is_thread = "/comments/" in reading.url and "." not in path.rpartition("/")[2] and target.mode == "main"
    if is_thread and not any(part.kind == "post" for part in document.parts or ()):
        note = "The comments may be missing: Reddit's newer pages load them by script."
        return replace(reading, document=replace(document, notes=(*document.notes, note)))
    return reading


def _wall() -> ForageError:
    return ForageError(
        "blocked",
        "Reddit answered with its login wall. It has closed its pages, JSON and feeds to programs without "
        "an account, and remote readers are refused too.",
        hint="Search for the thread's title: a search engine's excerpt may be all there is.",
    )


READER = Reader(
    label="Reddit",
    accepts=lambda target: urlsplit(target.url).netloc in _HOSTS,
    read=read,
    settings=(Endpoint(*(f"https://{host}" for host in _HOSTS)),),
    fallback=False,
)
