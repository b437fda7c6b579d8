"""`forage store`."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from forage.core import ForageError, one_line
from forage.core.text import byte_size, counted
from forage.faces.cli import output
from forage.faces.cli.parts import Count, Group, examples, json_flag

if TYPE_CHECKING:
    from forage.store import Entry, EntryKind, Store

_KINDS: tuple["EntryKind", ...] = ("page", "search", "clone")
_SECONDS = {
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1),
    **dict.fromkeys(("min", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days", ""), 86_400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86_400),
    **dict.fromkeys(("month", "months"), 30 * 86_400),
    **dict.fromkeys(("y", "year", "years"), 365 * 86_400),
}
_BYTES = {"b": 1} | {
    prefix + ending: base**power
    for power, prefix in enumerate("kmgt", 1)
    for ending, base in (("", 1000), ("b", 1000), ("ib", 1024))
}


def _amount(units: Mapping[str, int], example: str) -> Callable[[str], float]:
    """A number with a unit. What could mean two things, such as `5m` or `1,5`, is refused."""

    def amount(typed: str) -> float:
        parts = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?)\s*([a-z]*)", typed.strip().lower())
        if not parts or (parts[2] not in units and float(parts[1])):
            raise click.BadParameter(f"write it like {example}.")
        return float(parts[1]) * units.get(parts[2], 0)

    return amount


def complete_id(ctx: click.Context, param: click.Parameter, typed: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    try:
        entries = _store().entries()
    except ForageError:
        return []
    return [
        CompletionItem(e.id, help=one_line(e.title or e.url, 60)) for e in entries if e.id.startswith(typed)
    ]


kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice((*_KINDS, "site"), case_sensitive=False),
    help="Only this kind.",
)


@click.group(cls=Group)
def store() -> None:
    """Manage stored pages, searches and clones.

    Nothing is removed unless you ask. An ID may be cut short, or be the page's URL or path.
    """


@store.command("list", epilog=examples("forage store list --kind page --limit 20"))
@kind_option
@click.option("-n", "--limit", type=Count(1), metavar="N", help="Only the newest N.")
@json_flag
def list_(kinds: tuple["EntryKind", ...], limit: int | None, as_json: bool) -> None:
    """List what is stored, newest first."""
    opened = _store()
    entries = opened.entries(kinds=kinds or _KINDS)
    if as_json:
        output.show_json(
            {"path": str(opened.root), "entries": [entry.as_dict() for entry in entries[:limit]]}
        )
        return
    _table(entries[:limit])
    output.note(f"{_tally(entries)} in {opened.root}")


@store.command()
@click.argument("id", shell_complete=complete_id)
@json_flag
def show(id: str, as_json: bool) -> None:
    """Print a stored page or search whole, or where a clone is."""
    opened = _store()
    entry = opened.entry(id)
    text = "" if entry.kind == "clone" else opened.load(entry.id).document.markdown
    if as_json:
        output.show_json(entry.as_dict() | {"text": text})
    elif entry.kind == "clone":
        output.show(str(entry.path))
    else:
        output.show(text, "markdown")
        output.note(f"{entry.url or entry.title}, stored {_when(entry)} as {entry.path}")


@store.command(
    epilog=examples("forage fetch --refresh https://example.com/", "forage store diff https://example.com/")
)
@click.argument("old", shell_complete=complete_id)
@click.argument("new", default="", shell_complete=complete_id)
@json_flag
def diff(old: str, new: str, as_json: bool) -> None:
    """Show how two snapshots differ.

    Given one, it shows how that differs from the version before it.
    """
    changes = _store().diff(old, new)
    if as_json:
        output.show_json(changes.as_dict())
        return
    output.show(changes.text, "diff")
    added = f"{counted(changes.added, 'line')} added"
    output.note(f"{changes.old.id} to {changes.new.id}: {added}, {changes.removed:,} removed.")


@store.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id)
@json_flag
def rm(ids: tuple[str, ...], as_json: bool) -> None:
    """Remove pages, searches or clones. If one ID is wrong, nothing is removed."""
    opened = _store()
    doomed = dict.fromkeys(opened.entry(id).id for id in ids)
    _removed([opened.remove(id) for id in doomed], as_json)


@store.command(
    epilog=examples(
        "forage store prune --older-than 30d --dry-run", "forage store prune --max-size 1GB --kind clone"
    )
)
@click.option(
    "--older-than",
    type=_amount(_SECONDS, "30d, 12h, 45min or 2w"),
    metavar="AGE",
    help="Unused for so long: 30d, 12h.",
)
@click.option(
    "--max-size",
    type=_amount(_BYTES, "500MB or 2GiB"),
    metavar="SIZE",
    help="The least recently used, until the rest fits: 500MB.",
)
@click.option("--all", "everything", is_flag=True, help="Everything.")
@kind_option
@click.option("-n", "--dry-run", is_flag=True, help="List it, and remove nothing.")
@json_flag
def prune(
    older_than: float | None,
    max_size: float | None,
    everything: bool,
    kinds: tuple["EntryKind", ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Remove what is old or over a size.

    With no limit, only the leavings of interrupted writes go. Sites that you keep go only with --kind site
    or --all.
    """
    limited = older_than is not None or max_size is not None
    if everything and limited:
        raise click.UsageError("--all cannot be combined with a limit.", click.get_current_context())
    max_bytes = -1 if everything else None if max_size is None else int(max_size)
    doomed = _store().prune(
        older_than=older_than,
        max_bytes=max_bytes,
        kinds=kinds or ((*_KINDS, "site") if everything else None),
        dry_run=dry_run,
    )
    _removed(doomed, as_json, dry_run=dry_run)
    if not (limited or everything):
        output.note("Say what may go with --older-than, --max-size or --all.")


def _store() -> "Store":
    from forage.faces.cli.running import offline_call

    return offline_call().store


def _removed(entries: Sequence["Entry"], as_json: bool, *, dry_run: bool = False) -> None:
    if as_json:
        output.show_json({"removed": [entry.as_dict() for entry in entries], "dry_run": dry_run})
        return
    _table(entries)
    output.note(f"{'Would remove' if dry_run else 'Removed'} {_tally(entries)}.")


def _table(entries: Sequence["Entry"]) -> None:
    rows = [(e.id, e.kind, _when(e), byte_size(e.size), one_line(e.title, 50), e.url) for e in entries]
    if rows:
        output.show_table(("ID", "KIND", "STORED", "SIZE", "TITLE", "URL"), rows)


def _tally(entries: Sequence["Entry"]) -> str:
    size = byte_size(sum(entry.size for entry in entries))
    return f"{counted(len(entries), 'entry', 'entries')}, {size}"


def _when(entry: "Entry") -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time))
