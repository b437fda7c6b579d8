"""Rust crates, whose documentation is built for every version by a site that also resolves versions."""

from forage.config.sections import CRATE_DOCS
from forage.core import ForageError
from forage.runtime.call import Call
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place
from forage.sitesearch.packages._releases import SECTION, bare_version


async def find(call: Call, guest: Guest, name: str, version: str) -> Place:
    label, root = f"crates:{name}", call.context(SECTION).endpoint(f"{CRATE_DOCS.origins[0]}/")
    number = bare_version(version)
    # By Cargo's rules a bare 1.2 would admit 1.9.
    wanted = f"~{number}" if number and number.count(".") < 2 else number or "latest"
    reply = await guest.get(f"{root}{name}/{wanted}/")
    if reply.status in (404, 410):
        missing = f"{label}@{version}" if version else label
        raise ForageError("not_found", f"There is no {missing}.", "Check the name and the version.")
    if reply.status != 200:
        raise ForageError("transient", f"{reply.service} answered HTTP {reply.status}.", "Try again later.")
    folders = reply.url.removeprefix(root).split("/")
    if folders[0] != "crate":
        return Place(reply.url, notes=(f"The docs of {label} {''.join(folders[1:2])}.",))
    # A program, or a library that failed to build, leads to the page with its README.
    notes = (f"The README of {label} {''.join(folders[2:3])}, for which no API docs were built.",)
    return Place(reply.url.removesuffix("/") + "/", "texts", texts={reply.url: reply}, notes=notes)
