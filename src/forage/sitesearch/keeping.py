"""Reading all of a site, within limits."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass

from forage.config import sections
from forage.core import ForageError
from forage.core.text import counted
from forage.sitesearch.batching import Batches
from forage.sitesearch.crawl import BATCH_SECONDS
from forage.sitesearch.guest import IN_FLIGHT
from forage.sitesearch.opening import Opened

# More than may be in flight, so that the network works while the cores do.
_VISITORS = IN_FLIGHT + 2
# Where the network is the faster, it may get this far ahead of them, which fills their batches.
_AHEAD_PAGES = 90
_AHEAD_BYTES = 2 << 20
_PROGRESS_SECONDS = 0.2
PROGRESS = "Keeping {address}: {done:,} of {total:,} pages"


@dataclass(frozen=True)
class Run:
    """What one run did. `stopped` says why it ended early; `failures` are addresses with their reasons."""

    changed: int
    unchanged: int
    stopped: str
    failures: tuple[tuple[str, ForageError], ...]


async def read_all(opened: Opened, *, again: bool) -> Run:
    """With `again`, pages that were read are asked about too. A run that was cut short is taken up first."""
    call, crawl, site = opened.call, opened.crawl, opened.site
    await call.offload(site.describe, kept=True, whole=False)
    since = await call.offload(site.index.fact, "refreshing", 0.0) or (time.time() if again else 0.0)
    crawl.changes.facts["refreshing"] = since
    crawl.uses_validators = not since or await call.offload(site.is_current)
    await crawl.save()
    pages = [] if crawl.kind == "texts" else await call.offload(site.index.pages)
    # What failed once, for want of a login perhaps, gets another try.
    due = (page for page in pages if page.state == "unread" or page.note or page.checked < since)
    queue = deque(sorted((page for page in due if not crawl.has_visited(page)), key=lambda page: page.depth))
    crawl.fresh = queue
    done = kept = sum(page.state == "read" for page in pages)
    kept -= crawl.gained
    done -= sum(page.state == "read" for page in queue)
    most_pages = call.config.get("sites", sections.SITE_MAX_PAGES)
    most_mb = call.config.get("sites", sections.SITE_MAX_MB)
    seconds = call.config.get("sites", sections.SITE_MAX_SECONDS)
    stopped, told = "", 0.0
    visits: set[asyncio.Task[None]] = set()
    try:
        async with asyncio.timeout(seconds):
            while True:
                # A wall with status 200 shows only when it is parsed, so the lead has to be earned.
                room = _VISITORS + min(_ahead(crawl.visitor.batches), crawl.streak)
                while queue and len(visits) < room and not crawl.stopped:
                    if crawl.guest.bytes > most_mb * 10**6:
                        stopped = f"It stopped at the limit of {most_mb:,} MB (`sites.max_mb`)."
                        break
                    page = queue.popleft()
                    if page.state != "read" and kept + crawl.gained + len(visits) >= most_pages:
                        if visits:
                            queue.appendleft(page)
                            break
                        stopped = (
                            f"It stopped at the limit of {counted(most_pages, 'page')} (`sites.max_pages`)."
                        )
                        continue
                    visits.add(asyncio.create_task(crawl.visit(page)))
                if not visits:
                    break
                finished, visits = await asyncio.wait(
                    visits, timeout=BATCH_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                if not finished:
                    await crawl.save_if_due()
                done += len(await asyncio.gather(*finished))
                if time.monotonic() - told > _PROGRESS_SECONDS:
                    told, total = time.monotonic(), done + len(visits) + len(queue)
                    call.progress(PROGRESS.format(address=site.address[:120], done=done, total=total))
    except TimeoutError:
        stopped = f"It stopped at the limit of {seconds:g} s (`sites.max_seconds`)."
    finally:
        for visit in visits:
            visit.cancel()
        await asyncio.gather(*visits, return_exceptions=True)
    if crawl.stopped:
        stopped = f"It stopped early: {crawl.stopped.message}"
    if not stopped:
        crawl.changes.facts["refreshing"] = 0.0
    await crawl.save()
    await call.offload(site.finish, whole=not stopped, renewed=bool(since) and not stopped)
    return Run(crawl.changed, crawl.unchanged, stopped, tuple(crawl.failures))


def _ahead(waiting: Batches) -> int:
    """Twice the pages that wait, so that the lead grows for as long as the cores are behind."""
    fitting = _AHEAD_BYTES * waiting.pages // max(waiting.bytes, 1)
    return min(2 * waiting.pages, fitting, _AHEAD_PAGES)
