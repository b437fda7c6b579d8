"""One page, in a browser context that no other page shares."""

from functools import cache
from pathlib import Path
from typing import Any

from forage.core import ForageError
from forage.system.browser.devtools import DevTools, Disconnected, Message
from forage.system.browser.traffic import Access, Traffic
from forage.system.urls import Url

_SCRIPTS = ("watch", "timers", "editors", "markup", "explore")


@cache
def _page_script() -> str:
    folder = Path(__file__).with_name("page")
    return "(() => {\n" + "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS) + "})();"


class Tab:
    def __init__(self, devtools: DevTools, context: str, target: str, session: str) -> None:
        self._devtools, self._context, self._target, self._session = devtools, context, target, session
        self._traffic: Traffic | None = None
        self.has_crashed = False
        devtools.listeners[session] = self._hear

    @classmethod
    async def open(cls, devtools: DevTools) -> "Tab":
        context = (await devtools.ask("Target.createBrowserContext"))["browserContextId"]
        devtools.post("Browser.setDownloadBehavior", behavior="deny", browserContextId=context)
        created = await devtools.ask(
            "Target.createTarget", url="about:blank", browserContextId=context, width=1280, height=1100
        )
        attached = await devtools.ask("Target.attachToTarget", targetId=created["targetId"], flatten=True)
        session = attached["sessionId"]
        tab = cls(devtools, context, created["targetId"], session)
        devtools.post("Inspector.enable", session)
        devtools.post("Page.enable", session)
        devtools.post(
            "Network.enable", session, maxTotalBufferSize=1, maxResourceBufferSize=1, maxPostDataSize=1
        )
        devtools.post("Network.setBypassServiceWorker", session, bypass=True)
        devtools.post("Emulation.setFocusEmulationEnabled", session, enabled=True)
        devtools.post("Page.addScriptToEvaluateOnNewDocument", session, source=_page_script())
        await devtools.ask("Fetch.enable", session, patterns=[{"urlPattern": "*"}])
        return tab

    async def visit(self, url: Url) -> None:
        """Returns once the page has replaced the blank one."""
        address = f"{url.href}#{url.fragment}" if url.fragment else url.href
        answer = await self._devtools.ask("Page.navigate", self._session, url=address)
        if fault := answer.get("errorText"):
            raise ForageError(
                "bad_reply", f"The browser could not open the page ({fault}).", "Check the URL."
            )

    def serve(self, url: Url, access: Access) -> Traffic:
        self._traffic = Traffic(self._devtools, self._session, self._target, url, access)
        return self._traffic

    async def call(self, function: str, *args: float) -> Any:
        """One of the functions in `page/`. Raises Refusal if the document is replaced meanwhile."""
        answer = await self._devtools.ask(
            "Runtime.evaluate",
            self._session,
            expression=f"__forage.{function}({', '.join(map(str, args))})",
            awaitPromise=True,
            returnByValue=True,
        )
        if "exceptionDetails" in answer:
            raise ForageError(
                "bad_reply",
                "The page's scripts left it in a state that cannot be read.",
                "Try `mode: raw` for its source.",
            )
        return answer["result"].get("value")

    def close(self) -> None:
        del self._devtools.listeners[self._session]
        if self._traffic:
            self._traffic.close()
        self._devtools.post("Target.disposeBrowserContext", browserContextId=self._context)

    def _hear(self, event: str, params: Message) -> None:
        self.has_crashed |= event == "Inspector.targetCrashed"
        if self._traffic is None:
            return
        if event == "Page.javascriptDialogOpening":
            self._devtools.post("Page.handleJavaScriptDialog", self._session, accept=False)
        elif event == "Inspector.targetCrashed":
            self._traffic.fail(
                ForageError(
                    "too_large",
                    "The page ran out of memory in the browser, or crashed it.",
                    "Look for a lighter version of it, or try `mode: raw` for its source.",
                )
            )
        elif event == "disconnected":
            self._traffic.fail(Disconnected())
        else:
            self._traffic.hear(event, params)
