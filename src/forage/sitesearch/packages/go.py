"""Go packages, each of which has one page, with the packages in its folders below it."""

import re

from forage.config.sections import GO_DOCS
from forage.runtime.call import Call
from forage.sitesearch.guest import Guest
from forage.sitesearch.origins import Place
from forage.sitesearch.packages._releases import SECTION


async def find(call: Call, guest: Guest, name: str, version: str) -> Place:
    name = name.strip("/")
    if number := re.fullmatch(r"(?:v|go)?(\d.*)", version):
        is_standard = "." not in name.partition("/")[0]
        version = f"{'go' if is_standard else 'v'}{number[1]}"
    address = f"{GO_DOCS.origins[0]}/{name}{version and '@'}{version}"
    return Place(call.context(SECTION).endpoint(address), whole=True)
