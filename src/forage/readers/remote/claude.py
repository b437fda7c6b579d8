"""Claude Code's WebFetch. It gives a model's digest of a page, never the page itself."""

from forage.core import Context, Document, ForageError, Reading, RemoteReader, Target, one_line
from forage.vendors import claude

DIGEST = "This is a model's digest of the page, not its own words: code and quotes may differ."
_WALL = "NO_CONTENT"
_PAGE_PROMPT = (
    "Reproduce the main content as Markdown, as fully and exactly as you can, with all code and tables. "
    f"If the page is only a bot check, a login wall or a request to enable JavaScript, reply {_WALL}."
)
_SYSTEM_PROMPT = f"Call WebFetch once on the user's URL, with exactly this prompt: {_PAGE_PROMPT}"
_HINT = "Try another source for this page."


async def read(target: Target, ctx: Context) -> Reading:
    # One turn: a model that had seen the page could be told by it to fetch an address that nobody checked.
    run = await claude.run(ctx, "WebFetch", _SYSTEM_PROMPT, f"URL: {target.url}", turns=1, page=target.url)
    match run.outputs:
        case [{"code": int(code), "result": str(digest)}, *_]:
            if not 200 <= code < 300:
                message = f"{claude.LABEL} could not fetch the page (HTTP {code})."
                raise ForageError("not_found" if code in (404, 410) else "blocked", message, hint=_HINT)
            if not digest.strip() or _WALL in digest[:100]:
                raise ForageError("blocked", f"{claude.LABEL} met a wall in place of the page.", hint=_HINT)
            return Reading(Document(digest.strip() + "\n", notes=(DIGEST,)), url=target.url, via=READER.label)
        case [str(said), *_]:
            raise ForageError(
                "blocked", f"{claude.LABEL} could not fetch the page: {one_line(said)}", hint=_HINT
            )
    raise run.failure or ForageError(
        "transient", f"{claude.LABEL} answered without fetching the page.", hint=_HINT
    )


READER = RemoteReader(label="Claude Code's WebFetch", section="backends.claude-bridge", read=read)
