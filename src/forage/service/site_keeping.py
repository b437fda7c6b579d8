"""Keeping whole sites for use offline."""

from dataclasses import dataclass
from typing import Any

from forage.config import sections
from forage.core import ForageError, one_line, remedies
from forage.core.text import byte_size, counted
from forage.runtime.call import Call
from forage.service.site_names import site_name
from forage.store.sites import Site, SiteSummary

__all__ = ["Kept", "SiteSummary", "keep", "kept_sites", "prepare_model", "refresh", "remove"]

_FAILURES_NAMED = 3


@dataclass(frozen=True)
class Kept:
    """`changed` counts pages that are new, different or gone. `stopped` says why the run ended early."""

    site: SiteSummary
    changed: int
    stopped: str
    notes: tuple[str, ...]

    @property
    def text(self) -> str:
        site = self.site
        rest = f", {site.unread:,} still unread" if site.unread else ""
        return f"Kept {site.address}: {counted(site.pages, 'page')}{rest}, {byte_size(site.size)}."

    def as_dict(self) -> dict[str, Any]:
        return self.site.as_dict() | {"changed": self.changed, "stopped": self.stopped, "notes": self.notes}


def kept_sites(call: Call, *, asked: bool = False) -> list[SiteSummary]:
    """With `asked`, also those of which questions have read a part. Blocks."""
    sites = (site.summary() for site in call.store.sites() if site.kept or asked)
    return sorted(sites, key=lambda site: (not site.kept, site.address))


async def keep(call: Call, typed: str, *, folders: bool = False) -> Kept:
    """Goes on from whatever has been read. Only the command line sets `folders`."""
    name = await call.offload(site_name, call, typed, new_folders=folders)
    return await _read_all(call, name, again=name.startswith("file:"))


async def refresh(call: Call, typed: str) -> Kept:
    site = await call.offload(_named, call, typed)
    # A package or a redirect may lead to a newer version by now.
    name = next(iter(site.names), site.address)
    kept = await _read_all(call, name, again=True)
    if kept.site.id != site.id and not kept.stopped:
        others = {other: facts for other, facts in site.names.items() if other != name}
        await (call.offload(site.describe, names=others) if others else call.offload(site.remove))
    return kept


async def prepare_model(call: Call) -> None:
    """Install the extra and download the model, so that no question waits for them."""
    from forage.sitesearch import meaning

    await meaning.prepare(call)


def remove(call: Call, typed: str) -> SiteSummary:
    """Blocks."""
    site = _named(call, typed)
    summary = site.summary()
    site.remove()
    return summary


def _named(call: Call, typed: str) -> Site:
    sites = sorted(call.store.sites(), key=lambda site: not site.kept)

    def called(name: str) -> Site | None:
        return next((s for s in sites if name in (s.id, *s.names) or s.address in (name, f"{name}/")), None)

    if site := called(typed.strip()) or called(site_name(call, typed)):
        return site
    raise ForageError(
        "not_found", f"No site {one_line(typed, 200)} is stored.", f"{remedies.command('sites')} lists them."
    )


async def _read_all(call: Call, name: str, *, again: bool) -> Kept:
    from forage.sitesearch.keeping import read_all
    from forage.sitesearch.opening import opened

    call.require("fetch")
    async with opened(call, name, keeping=True) as site:
        run = await read_all(site, again=again)
        notes = list(site.notes)
    summary = await call.offload(site.site.summary)
    if not summary.pages and not summary.unread:
        await call.offload(site.site.remove)
        nothing = ForageError(
            "not_found", f"No page of {summary.address} has any text.", "Check the address."
        )
        raise site.missing or (run.failures[0][1] if run.failures else nothing)
    if call.config.get("sites", sections.SITE_MODEL):
        try:
            await prepare_model(call)  # The site is kept for when there is no network.
        except ForageError as error:
            notes.append(f"It will be ranked by words alone: {error}")
    # Links that lead nowhere are the site's own fault, and so come last.
    failures = sorted(run.failures, key=lambda failure: failure[1].kind == "not_found")
    if failures:
        notes.append(f"{counted(len(failures), 'page')} could not be read:")
        notes += (f"  {one_line(url, 200)}: {error.message}" for url, error in failures[:_FAILURES_NAMED])
    return Kept(summary, run.changed, call.redact(run.stopped), tuple(map(call.redact, notes)))
