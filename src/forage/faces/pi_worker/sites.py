"""`/web sites`: the documentation sites that are kept whole, and the model that ranks by meaning."""

import time

from forage.config import sections
from forage.config.schema import spelled
from forage.core import ForageError, one_line
from forage.core.text import byte_size, counted
from forage.faces.pi_worker import settings
from forage.faces.pi_worker.settings import Dialogue
from forage.faces.pi_worker.sources import ago
from forage.runtime.call import Call
from forage.service import site_keeping
from forage.service.site_keeping import Kept, SiteSummary

_USAGE = """\
  /web sites add SITE        Keep an address or a package, such as pypi:celery
  /web sites refresh [SITE]  Download the pages that have changed
  /web sites remove SITE     Delete it from the store
  /web sites model on|off    Rank by meaning too, with a small local model"""
_FORMS = "Type /web sites add SITE, refresh [SITE], remove SITE or model on|off."


async def answer(dialogue: Dialogue, typed: str) -> str:
    word, name, *_ = *typed.split(maxsplit=1), "", ""
    action, name = spelled(word, ("", "list", "add", "refresh", "remove", "rm", "model")), name.strip("\"'")
    call = dialogue.call
    if action in ("", "list"):
        return await call.offload(_listing, call)
    if action == "refresh":
        return await _refresh(dialogue.strictly(), name)
    if not (action and name):
        raise ForageError("bad_request", f"/web sites {one_line(typed, 60)} is not a command.", _FORMS)
    if action == "model":
        return (await settings.save(dialogue, "sites.model", name))["text"]
    if action == "add":
        strict = dialogue.strictly()
        with strict.reporting():
            return _report(await site_keeping.keep(strict, name, folders=True))
    gone = await call.offload(site_keeping.remove, call, name)
    return f"Removed {gone.address}: {counted(gone.pages, 'page')}, {byte_size(gone.size)}."


def _listing(call: Call) -> str:
    sites = site_keeping.kept_sites(call, asked=True)
    model = "on" if call.config.get("sites", sections.SITE_MODEL) else "off"
    kept, asked = ([_row(site) for site in sites if site.kept == wanted] for wanted in (True, False))
    return "\n".join(
        [
            *(["Kept, and searched whole", *kept] if kept else ["No site is kept."]),
            *(["", "Read in part, for questions", *asked] if asked else []),
            f"\nRanking by meaning is {model}.",
            _USAGE,
        ]
    )


def _row(site: SiteSummary) -> str:
    pages = (
        f"{site.pages:,} of {site.pages + site.unread:,} pages"
        if site.unread
        else counted(site.pages, "page")
    )
    packages = (name for name in site.names if "://" not in name)
    facts = [pages, byte_size(site.size), ago(time.time() - site.updated), *packages]
    return f"  {one_line(site.address, 200)}\n    {one_line(' · '.join(facts))}"


async def _refresh(call: Call, name: str) -> str:
    names = [name] if name else [site.address for site in await call.offload(site_keeping.kept_sites, call)]
    lines = []
    for each in names:
        try:
            with call.reporting():
                kept = await site_keeping.refresh(call, each)
        except ForageError as error:
            if name:
                raise
            lines.append(f"! {each} was not refreshed: {error}")
        else:
            lines.append(_report(kept, f" {counted(kept.changed, 'page')} changed."))
    return "\n".join(lines) or "No site is kept."


def _report(kept: Kept, changes: str = "") -> str:
    stopped = [f"! {kept.stopped} The same command goes on from there."] if kept.stopped else []
    return "\n".join([kept.text + changes, *kept.notes, *stopped])
