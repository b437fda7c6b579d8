"""A question to one documentation site, from its arguments to its result."""

from contextlib import suppress
from dataclasses import replace

from forage.core import ForageError, one_line
from forage.core.redaction import SHORTEST_IN_CONTENT
from forage.core.text import counted
from forage.replies.budget import fit
from forage.replies.frame import FENCE_COST, fence
from forage.routing.queries import build_query
from forage.runtime.call import Call
from forage.service.search_results import SearchResult
from forage.service.site_names import site_name
from forage.sitesearch.asking import Answer, ask
from forage.sitesearch.opening import Opened, opened
from forage.sitesearch.quoting import Quotation
from forage.store.site_index import Changes, Damaged

BUDGET = 6000
BACKEND = "site"


async def search_site(
    call: Call, query: str, site: str, *, limit: int = 5, max_chars: int | None = None, **others: object
) -> SearchResult:
    """`others` are arguments of a web search, which mean nothing here."""
    call.require("search")
    call.require("fetch")
    question = build_query(query, limit, None, ()).text
    name = await call.offload(site_name, call, site)
    unused = [f"`{key}`" for key, value in others.items() if value and value != "auto" and key != "read"]
    notes = [f"{' and '.join(unused)} had no effect: `site` asks the site itself."] if unused else []
    setting = call.time_limit("search", slow=False)
    what, hint = f"Asking {one_line(name, 200)}", f"Ask again, or the user can raise `search.{setting.name}`."
    async with call.deadline(call.config.get("search", setting), what, hint) as timed:
        with suppress(Damaged):  # The index was dropped, and the second attempt makes it again.
            return await _search(timed, name, question, notes, limit, max_chars or BUDGET)
        return await _search(timed, name, question, notes, limit, max_chars or BUDGET)


async def _search(
    call: Call, name: str, question: str, notes: list[str], limit: int, budget: int
) -> SearchResult:
    async with opened(call, name) as site:
        site.notes += notes
        for _attempt in ("as stored", "with lost pages read again"):
            answer = await ask(site, question)
            result, quotation = await call.offload(_conclude, site, question, answer, limit, budget)
            if not quotation.lost:
                break
            unread = [(page._replace(state="unread"), None) for page in quotation.lost]
            await call.offload(site.site.save, Changes(visits=list(unread)), {})
            await call.offload(site.site.describe, whole=False)
    with suppress(ForageError):  # The answer is worth more than its record.
        record = result.as_dict() | {"limit": limit, "site": name}
        path = await call.offload(call.store.record_search, record, session=call.caller.session)
        result = replace(result, id=path.stem)
    return result


def _conclude(
    site: Opened, question: str, answer: Answer, limit: int, budget: int
) -> tuple[SearchResult, Quotation]:
    call, counts = site.call, site.site.index.counts()
    if not counts["read"]:
        failures = site.crawl.failures if site.has_crawled else []
        nothing = ForageError(
            "not_found", f"No page of {site.site.address} has any text.", "Check the address."
        )
        raise site.missing or (failures[0][1] if failures else nothing)
    notes = tuple(dict.fromkeys(map(call.redact, site.notes)))
    seen = " ".join([_seen(site, counts["read"], counts["unread"]), *notes])
    quotations: list[Quotation] = []

    def build(room: int) -> str:
        status = one_line(seen, room // 3)
        spare = room - FENCE_COST - len(status) - len(_onward(call, "0" * 12, 10**5)) - 2
        quotations.append(quotation := Quotation(site.site, answer, spare, limit))
        if not quotation.pages:
            return f'Nothing matches "{one_line(question, 80)}". Try the docs\' own words.\n{status}'
        best = quotation.pages[0]
        return "\n".join([fence(quotation.text()), status, _onward(call, best.snapshot.id, best.line)])

    text = fit(build, budget)
    sources = tuple(page.source() for page in quotations[-1].pages)
    asked = call.redactor.text(question, SHORTEST_IN_CONTENT)
    return SearchResult(asked, text, BACKEND, sources, notes=notes), quotations[-1]


def _seen(site: Opened, read: int, unread: int) -> str:
    address = site.site.address
    if unread and site.site.is_whole:
        return f"Searched {counted(read, 'page')} of {address}; {unread:,} more wait for a refresh."
    if not unread:
        return (
            f"Searched all {counted(read, 'page')} of {address}"
            + (site.within and f", in {site.within}")
            + "."
        )
    return (
        f"Read {read:,} of the {read + unread:,} pages known of {address} so far; another question reads on."
    )


def _onward(call: Call, id: str, line: int) -> str:
    return f"Read on: {call.calls.spell('web_read', id=id, line=line)}"
