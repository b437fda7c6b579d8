"""`forage site`: whole documentation sites, kept for use offline."""

import time
from typing import TYPE_CHECKING

import click

from forage.core.errors import ForageError
from forage.core.text import byte_size, counted
from forage.faces.cli import output
from forage.faces.cli.parts import Group, examples, json_flag, starting_with

if TYPE_CHECKING:
    from forage.service.site_keeping import Kept


def _complete_site(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from forage.faces.cli.running import offline_call

    try:
        sites = list(offline_call(warn=False).store.sites())
    except ForageError:
        return []
    return starting_with(typed, dict.fromkeys(name for each in sites for name in (each.address, *each.names)))


@click.group(cls=Group)
def site() -> None:
    """Keep documentation sites, to ask them offline.

    `forage search QUESTION --site SITE` works on any site at once, from the few pages that it needs. On a
    kept site it searches every page.
    """


@site.command(
    epilog=examples(
        "forage site add https://docs.python.org/3.13/",
        "forage site add pypi:celery@5.2",
        "forage site add ./docs",
    )
)
@click.argument("name", metavar="SITE")
@json_flag
def add(name: str, as_json: bool) -> None:
    """Read all of SITE: an address, a package or a local folder.

    A run that was interrupted, or that stopped at a limit, goes on from where it was.
    """
    from forage.faces.cli.running import run
    from forage.service.site_keeping import keep

    kept = run(lambda call: keep(call, name, folders=True), f"Keeping {name}")
    output.show_json(kept.as_dict()) if as_json else _show(kept, kept.text)


@site.command("list")
@click.option("-a", "--all", "asked", is_flag=True, help="Also the sites that questions have read a part of.")
@json_flag
def list_(asked: bool, as_json: bool) -> None:
    """List the kept sites."""
    from forage.faces.cli.running import offline_call
    from forage.service.site_keeping import kept_sites

    sites = kept_sites(offline_call(), asked=asked)
    if as_json:
        output.show_json({"sites": [each.as_dict() for each in sites]})
    elif not sites:
        output.note("No site is kept. `forage site add` keeps one.")
    else:
        rows = [
            (
                each.address,
                f"{each.pages:,} of {each.pages + each.unread:,}" if each.unread else f"{each.pages:,}",
                byte_size(each.size),
                time.strftime("%Y-%m-%d", time.localtime(each.updated)) if each.kept else "not kept",
                " ".join(name for name in each.names if "://" not in name),
            )
            for each in sites
        ]
        output.show_table(("SITE", "PAGES", "SIZE", "UPDATED", "PACKAGE"), rows)


@site.command(epilog=examples("forage site refresh", "forage site refresh pypi:celery"))
@click.argument("names", metavar="[SITE]...", nargs=-1, shell_complete=_complete_site)
@json_flag
def refresh(names: tuple[str, ...], as_json: bool) -> None:
    """Bring kept sites up to date; without SITE, all of them.

    Only pages that have changed are downloaded.
    """
    from functools import partial

    from forage.faces.cli.running import offline_call, run
    from forage.service import site_keeping

    names = names or tuple(each.address for each in offline_call(warn=False).store.sites() if each.kept)
    results, errors = [], []
    for name in names:
        try:
            kept = run(partial(site_keeping.refresh, typed=name), f"Refreshing {name}")
        except ForageError as error:
            errors.append(error)
            results.append({"address": name, "error": error.as_dict()})
            if len(errors) == len(names):
                raise
            output.warn(f"{name} was not refreshed: {error}")
            continue
        results.append(kept.as_dict())
        if not as_json:
            _show(kept, f"{kept.text} {counted(kept.changed, 'page')} changed.")
    if as_json:
        output.show_json({"sites": results})
    elif not names:
        output.note("No site is kept.")
    if errors:
        raise click.exceptions.Exit(1)


@site.command()
@click.argument("names", metavar="SITE...", nargs=-1, required=True, shell_complete=_complete_site)
@json_flag
def rm(names: tuple[str, ...], as_json: bool) -> None:
    """Remove sites from the store. A local folder's own files stay."""
    from forage.faces.cli.running import offline_call
    from forage.service.site_keeping import remove

    call, removed = offline_call(), []
    for name in names:
        removed.append(gone := remove(call, name))
        if not as_json:
            output.show(f"Removed {gone.address}: {counted(gone.pages, 'page')}, {byte_size(gone.size)}.")
    if as_json:
        output.show_json({"removed": [gone.as_dict() for gone in removed]})


def _show(kept: "Kept", text: str) -> None:
    output.show(text)
    for note in kept.notes:
        output.note(note)
    if kept.stopped:
        output.warn(f"{kept.stopped} The same command goes on from there.")
