"""Which tools pi should offer, and what its status bar says."""

from dataclasses import replace

from forage import tools
from forage.config import sections
from forage.core import ForageError, Host
from forage.core.host import Login
from forage.faces.pi_worker.declarations import HOST
from forage.runtime import Runtime
from forage.runtime.call import Call, Caller

DEFAULT = HOST["profile"]["default"]


class _LoggedIn(Host):
    def __init__(self, providers: list[str]) -> None:
        self._providers = providers

    @property
    def logins(self) -> dict[str, Login]:
        return dict.fromkeys(self._providers, "oauth")


def profile(runtime: Runtime, caller: Caller) -> dict[str, object]:
    """The extension caches this, so it must not depend on pi's model, logins or tool names."""
    try:
        call = runtime.call(replace(caller, host=Host(), names={}))
        always = tools.offered(call)
        described = {}
        for tool, name in sections.TOOL_NAMES.items():
            offered: bool | list[str] = tool in always
            logins = DEFAULT["tools"][tool]["offered"]
            if not offered and isinstance(logins, list):
                logged_in = runtime.call(replace(caller, host=_LoggedIn(logins)))
                offered = logins if tool in tools.offered(logged_in) else False
            described[tool] = {"name": call.config.get("tools.names", name), "offered": offered}
        return {"tools": described, "status": badge(call), "warnings": call.config.warnings}
    except ForageError as error:
        # The tools stay, so that a call says what is wrong instead of the model finding no tool.
        return {**DEFAULT, "status": "web: config error", "warnings": [str(error)], "failed": True}


def badge(call: Call, backend: str = "") -> str:
    """`backend` is the one in use, when that is known."""
    search, fetch = call.is_on("search"), call.is_on("fetch")
    if not search:
        return "web: fetch only" if fetch else str(HOST["switch"]["status"])
    chosen = call.config.get("search", sections.SEARCH_BACKEND)
    shown = f"{backend} (auto)" if backend and chosen == "auto" else backend or chosen
    return f"web: {shown}" + ("" if fetch else ", fetch off")


def live_badge(call: Call) -> str:
    """With the backend that the next search would try first."""
    from forage.service.searching import route

    if call.config.get("search", sections.SEARCH_BACKEND) != "auto":
        return badge(call)
    return badge(call, next((step.backend for step in route(call) if not step.resting), ""))
