"""Rust crates, whose documentation is built for every version."""

from contextlib import suppress
from typing import Any

from forage.config.sections import CRATE_DOCS, CRATES
from forage.core import ForageError, Reply
from forage.runtime.call import Call
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place, text_reply
from forage.sitesearch.packages._releases import SECTION, Release, choose, documentation, metadata


async def find(call: Call, guest: Guest, name: str, version: str) -> Place:
    ctx, label, api = call.context(SECTION), f"crates:{name}", f"{CRATES.origins[0]}/api/v1/crates/{name}"

    def parse(body: Any) -> tuple[str, str, bool, str, str]:
        crate = body["crate"]
        newest = str(crate.get("max_stable_version") or crate["max_version"])
        chosen = choose(label, version, [row["num"] for row in body["versions"]]) if version else newest
        own, source = str(crate.get("documentation") or ""), str(crate.get("repository") or "")
        return str(crate.get("name", name)), chosen, chosen == newest, own, source

    name, chosen, is_newest, own, source = await metadata(call, api, label, parse)
    built = ctx.endpoint(f"{CRATE_DOCS.origins[0]}/{name}/{chosen}/")
    # The second leads to the library's folder, whatever that is called, or away if the build failed.
    for address in (f"{built}{name.replace('-', '_')}/", built):
        reply = await guest.get(address)
        if reply.status == 200 and reply.url.startswith(built):
            return Place(reply.url, notes=(f"The docs of {label} {chosen}.",))

    async def readme() -> Reply | None:
        with suppress(ForageError):
            page = await ctx.http.get(f"{api}/{chosen}/readme")
            return text_reply(f"{CRATES.origins[0]}/crates/{name}/{chosen}", page.body, "text/html")
        return None

    sites = [] if own.startswith(CRATE_DOCS.origins[0]) else [own]
    return await documentation(call, guest, Release(label, chosen, is_newest, sites, [source], readme))
