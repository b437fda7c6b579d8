"""A Claude subscription's search, through the user's own `claude` command."""

from forage.backends._answers import INCOMPLETE, TASK, Answer, today, wishes
from forage.backends._citations import unmark
from forage.backends.anthropic import FAULTS
from forage.core import Availability, Backend, Citation, Context, Findings, ForageError, Query
from forage.core.patterns import regex
from forage.core.programs import CLAUDE
from forage.vendors import api, claude
from forage.vendors.faults import TRY_AGAIN, no_search
from forage.vendors.queries import unapplied

PROVIDER = "claude-bridge"
_SYSTEM_PROMPT = f"{TASK} Put a Markdown link in parentheses after each claim. Add no list of sources."
_SEARCH_ERROR = regex(r"Web search error: (\w+)")
# Claude Code's tool tells the model to end with one, whatever we ask.
_SOURCE_LIST = regex(r"\n[#* ]*+Sources[:* ]*+(?:\n++ *+(?:[-*]|[0-9]+\.) \[[^\n]*+)++\s*+\Z")


def availability(ctx: Context) -> Availability | None:
    path = ctx.which(CLAUDE)
    if path is None:
        return None
    # An installed program is not consent to spend its plan; pi's bridge to it is.
    return Availability("subscription" if PROVIDER in ctx.host.logins else "vendor", path)


async def search(query: Query, ctx: Context) -> Findings:
    model = ctx.setting(claude.MODEL)
    ctx.progress(f"Asking Claude Code ({model})")
    prompt = f"{' '.join([today(), *wishes(query)])}\n\nQuery: {query.text}"
    run = await claude.run(ctx, "WebSearch", _SYSTEM_PROMPT, prompt, turns=4)
    return parse(run).findings(model, unapplied(query))


def parse(run: claude.Run) -> Answer:
    answer = Answer()
    searched, error = False, ""
    for results in (api.field(output, "results") for output in run.outputs):
        for result in results if isinstance(results, list) else ():
            match result:
                case {"content": list(links)}:
                    searched = True
                    for link in links:
                        if isinstance(link, dict):
                            answer.add_source(str(link.get("url")), str(link.get("title") or ""))
                case str() if found := _SEARCH_ERROR.match(result):
                    error = found[1]
    if run.failure and not answer.urls:
        raise run.failure
    if error and not searched:
        kind = FAULTS.codes.get(error, "transient")
        raise ForageError(kind, f"{claude.LABEL}'s search failed: {error}.", hint=TRY_AGAIN)
    if not searched:
        raise no_search(claude.LABEL)
    if run.failure:
        answer.notes.append(f"{INCOMPLETE} {run.failure.message}")
    listed = _SOURCE_LIST.search(run.answer)
    text, citations = unmark(run.answer[: listed.start() if listed else None], (), answer.urls)
    if listed and not citations:
        citations = [Citation(len(text), found.url) for found in unmark(listed[0], (), answer.urls)[1]]
    answer.add_text(text, citations)
    return answer


BACKEND = Backend(
    label=claude.LABEL,
    access="subscription",
    endpoint=claude.ENDPOINT,
    search=search,
    settings=(claude.MODEL,),
    availability=availability,
    setup=f"Install Claude Code with `{CLAUDE.install}`, then run `claude` and sign in.",
    providers=(PROVIDER,),
    programs=(CLAUDE,),
    rank=40,
    slow=True,
)
