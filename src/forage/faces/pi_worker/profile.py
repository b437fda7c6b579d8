"""Which tools pi should offer, and what its status bar says until Python starts."""

from dataclasses import replace

from forage import tools
from forage.config import sections
from forage.config.salvage import Salvaged, mistakes_in
from forage.core import Host
from forage.core.host import Login
from forage.faces.pi_worker.badge import badge
from forage.faces.pi_worker.declarations import HOST
from forage.runtime import Runtime
from forage.runtime.call import Caller

DEFAULT = HOST["profile"]["default"]


class _LoggedIn(Host):
    def __init__(self, providers: list[str]) -> None:
        self._providers = providers

    @property
    def logins(self) -> dict[str, Login]:
        return dict.fromkeys(self._providers, "oauth")


def profile(runtime: Runtime, caller: Caller) -> dict[str, object]:
    """The extension caches a sound one, whose tools must not depend on pi's model, logins or tool names.

    A mistake leaves the tools on, so that a call says what is wrong instead of the model finding no tool.
    """
    call = runtime.call(replace(caller, host=Host(), names={}), Salvaged)
    always = tools.offered(call)
    described = {}
    for tool, name in sections.TOOL_NAMES.items():
        offered: bool | list[str] = tool in always
        logins = DEFAULT["tools"][tool]["offered"]
        if not offered and isinstance(logins, list):
            logged_in = runtime.call(replace(caller, host=_LoggedIn(logins)), Salvaged)
            offered = logins if tool in tools.offered(logged_in) else False
        described[tool] = {"name": call.config.get("tools.names", name), "offered": offered}
    now, mistakes = badge(runtime.call(caller, Salvaged)), mistakes_in(call.config)
    failed = now["tone"] != "dim" or bool(mistakes)
    return {
        "tools": described,
        "status": now if failed or not always else DEFAULT["status"],
        "warnings": [
            *(f"{mistake} Type /web to mend it." for mistake in mistakes[:1]),
            *call.config.warnings,
        ],
        **({"failed": True} if failed else {}),
    }
