"""The four tools as commands."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forage.core import Image
from forage.faces.cli import output
from forage.faces.cli.parts import Count, budget_option, complete_backend, examples, json_flag
from forage.faces.cli.store import complete_id

if TYPE_CHECKING:
    from forage.runtime.call import Call
    from forage.service.fetching import Obtained
    from forage.tools import Outcome

MOST_AT_ONCE = 10


def _commas(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [word.strip() for words in given for word in words.split(",") if word.strip()]


def _batch(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    if len(given) > MOST_AT_ONCE:
        raise click.BadParameter(f"at most {MOST_AT_ONCE} at once. Put one with spaces in quotes.")
    if not all(text.strip() for text in given):
        raise click.BadParameter("it is empty.")
    return given


@click.command(
    epilog=examples(
        'forage search "asyncio timeout"',
        'forage search "rust async traits" --read 3 --domains docs.rs',
        'forage search "vite 8 breaking changes" "vitest 4 migration" --recency month',
        'forage search "retry a failed task" --site pypi:celery',
        'forage search "sqlite wal" --backend duckduckgo,bing --json',
    )
)
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True, callback=_batch)
@click.option(
    "-b",
    "--backend",
    metavar="IDS",
    shell_complete=complete_backend,
    help="Ask only this backend, or merge several: a,b. Default: auto.",
)
@click.option(
    "-n", "--limit", type=Count(1, 20), metavar="N", help="Results for each query, up to 20. Default: 5."
)
@click.option(
    "--recency",
    type=click.Choice(["day", "week", "month", "year"], case_sensitive=False),
    help="At most this old.",
)
@click.option(
    "-d",
    "--domains",
    multiple=True,
    metavar="LIST",
    callback=_commas,
    help="Only these: a.com,b.org. -a.com excludes.",
)
@click.option(
    "--read", type=Count(0, 5), metavar="N", help="Also get the best passages of the top N hits, up to 5."
)
@click.option(
    "-s",
    "--site",
    metavar="URL|PACKAGE",
    help="Ask this documentation site itself: an address, or pypi:NAME[@VERSION], npm:, crates:, go:.",
)
@budget_option
@json_flag
def search(queries: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the web.

    Each QUERY is a search of its own, and up to 10 run at once, so put a query of several words in quotes.
    """
    if len(queries) > 1 and not any(" " in query for query in queries) and not as_json:
        output.note(f"Running {len(queries)} searches. For one search of all the words, put them in quotes.")
    arguments = {"queries": list(queries)} if len(queries) > 1 else {"query": queries[0]}
    _show(_run("web_search", arguments | options, "Searching"), as_json)


@click.command(
    epilog=examples(
        "forage fetch https://peps.python.org/pep-0008/ > pep8.md",
        'forage fetch https://nodejs.org/api/fs.html --focus "watch a folder recursively"',
        "forage fetch https://arxiv.org/pdf/1706.03762 --pages 1-3",
        "forage fetch talk.mp4 --timestamp 1:00-2:30 --frames 4 --images frames/",
    )
)
@click.argument("urls", metavar="URL...", nargs=-1, required=True, callback=_batch)
@click.option("-f", "--focus", metavar="QUESTION", help="Print only the passages on this question.")
@click.option(
    "-m",
    "--mode",
    type=click.Choice(["main", "full", "raw", "rendered"], case_sensitive=False),
    help="The main content (default), the whole page, its source, or the main content after its scripts ran.",
)
@budget_option
@click.option("-r", "--refresh", is_flag=True, help="Fetch again, even if the stored copy is recent.")
@click.option("--pages", metavar="LIST", help="PDF pages: 1-5,9.")
@click.option("--timestamp", metavar="TIME", help="A video's time or range: 1:00-2:30.")
@click.option("--frames", type=Count(1, 12), metavar="N", help="Save N frames of a video, up to 12.")
@click.option("--question", metavar="TEXT", help="Ask Gemini about a video.")
@click.option(
    "--images",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where pictures and frames go. Default: a new temporary folder.",
)
@json_flag
def fetch(urls: tuple[str, ...], images: Path | None, as_json: bool, **options: Any) -> None:
    """Read addresses as Markdown, and store them.

    Pages, PDFs, GitHub, YouTube, threads, feeds and images; also a local PDF or video. One URL without
    --focus or --max-chars prints the whole document and nothing else, so it can go straight to a file.
    """
    from forage.faces.cli.pictures import save_images

    if len(urls) == 1 and not (as_json or options["focus"] or options["max_chars"]):
        _show_images(save_images(_show_document({"url": urls[0]} | options), images))
        return
    arguments = {"urls": list(urls)} if len(urls) > 1 else {"url": urls[0]}
    outcome = _run("web_fetch", arguments | options, "Reading")
    saved = save_images(outcome.images, images)
    if as_json:
        output.show_json(outcome.structured | ({"images": saved} if saved else {}))
    else:
        _show(outcome, as_json)
        _show_images(saved)


@click.command(
    epilog=examples(
        "forage read 3f9a1c --line 240",
        'forage read 3f9a1c --section "Timeouts"',
        "forage read 3f9a1c --find wait_for",
        'forage read --focus "cancel a task group"',
    )
)
@click.argument("id", required=False, shell_complete=complete_id)
@click.option("-f", "--focus", metavar="QUESTION", help="The passages on this question.")
@click.option("--find", metavar="TEXT", help="Literal matches, with context.")
@click.option("-s", "--section", metavar="NAME", help="One section or entry, by heading, name or anchor.")
@click.option("-l", "--line", type=Count(1), metavar="N", help="Start at this line.")
@click.option("--column", type=Count(0), metavar="N", help="Start here within a very long line.")
@budget_option
@json_flag
def read(as_json: bool, **options: Any) -> None:
    """Read part of a stored page, or search all of them. Offline.

    ID is what `fetch` or `store list` gave, or the page's URL. Without it, --focus searches the whole store.
    """
    if not (options["id"] or options["focus"] or options["find"]):
        raise click.UsageError(
            "Give an ID, or --focus to search everything stored.", click.get_current_context()
        )
    _show(_run("web_read", options, "Reading the store"), as_json)


@click.command(epilog=examples('forage x "bun 2.0" --from-date 2026-01-01 --handles bunjavascript'))
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--from-date", metavar="YYYY-MM-DD", help="Posted on or after this day.")
@click.option("--to-date", metavar="YYYY-MM-DD", help="Posted on or before this day.")
@click.option(
    "--handles", multiple=True, metavar="LIST", callback=_commas, help="Only these: a,b. -a excludes."
)
@json_flag
def x(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search posts on X. Needs XAI_API_KEY."""
    _show(_run("x_search", {"query": " ".join(words)} | options, "Searching X"), as_json)


def _run(tool: str, arguments: dict[str, Any], doing: str) -> "Outcome":
    from forage import tools
    from forage.faces.cli.running import run

    async def work(call: "Call") -> "Outcome":
        return await tools.run(call, tool, arguments)

    return run(work, doing)


def _show(outcome: "Outcome", as_json: bool) -> None:
    if as_json:
        output.show_json(outcome.structured)
        return
    output.show_reply(outcome.structured)
    failed = sum("error" in result for result in outcome.structured.get("results", ()))
    if failed:
        output.warn(f"{failed} of {len(outcome.structured['results'])} failed; the output says why.")


def _show_document(arguments: dict[str, Any]) -> Sequence[Image]:
    """The bare document, for which no model's reply is drawn up. Gives the images that came with it."""
    from forage import tools
    from forage.faces.cli.running import run

    obtained: Obtained = run(lambda call: tools.fetch_document(call, arguments), "Reading").result
    snapshot = obtained.snapshot
    output.show(snapshot.document.markdown, "markdown")
    for note in (*obtained.notes, *snapshot.document.notes):
        output.note(note)
    if snapshot.via:
        output.note(f"Read via {snapshot.via}.")
    if snapshot.id:
        output.note(f"Stored as {snapshot.id}: {snapshot.path}")
    return obtained.images


def _show_images(saved: Sequence[Mapping[str, str]]) -> None:
    for image in saved:
        output.show(f"Image{image['caption'] and ' ' + image['caption']}: {image['path']}")
