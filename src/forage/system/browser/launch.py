"""Starting an installed browser so that it can reach nothing but its DevTools pipes."""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from forage.core import ForageError
from forage.system import processes
from forage.system.browser.devtools import DevTools
from forage.system.proxies import PROXY_VARIABLES

SCRIPT_HEAP_MB = 768

# Either of the first two would do. No name and no address resolves, and whatever is left goes to a proxy
# whose name cannot.
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_UNWANTED_FEATURES = (
    # These use the local network, or work in the background.
    *("MediaRouter", "DialMediaRouteProvider", "WebRtcHideLocalIpsWithMdns", "NetworkTimeServiceQuerying"),
    *("AutofillServerCommunication", "OptimizationHints", "Translate", "Prerender2"),
    # It cannot tell where a reply came from, so the transport keeps public pages from private addresses.
    *("LocalNetworkAccessChecks", "HttpsUpgrades"),
    # Each of these costs a process for every page.
    *("SpareRendererForSitePerProcess", "BackForwardCache", "RenderDocument", "IsolateSandboxedIframes"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "PaintHolding"),
)
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-pings",
    "--mute-audio",
    "--deny-permission-prompts",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-remote-fonts",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    f"--js-flags=--max-old-space-size={SCRIPT_HEAP_MB}",
    # Otherwise it asks the desktop's keyring for a key to the empty profile.
    "--password-store=basic",
    "--use-mock-keychain",
)
# It takes commands on descriptor 3 and answers on 4, which Popen has no way to assign.
_MOVE_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'


def arguments(profile: Path) -> list[str]:
    # Chromium will not start as root with its sandbox on.
    sandbox = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    return [*_FLAGS, *NO_NETWORK, *sandbox, f"--user-data-dir={profile}"]


class Process:
    """A running browser with a profile of its own. Closing it leaves no process and no file."""

    def __init__(self, program: str) -> None:
        self.program = program
        with ExitStack() as stack:
            folder = stack.enter_context(processes.scratch())
            self._log = folder / "log"
            with ExitStack() as unless_started:
                its_input, commands = os.pipe()
                answers, its_output = os.pipe()
                unless_started.callback(os.close, commands)
                unless_started.callback(os.close, answers)
                try:
                    self._child = self._start(folder, its_input, its_output)
                except OSError as error:
                    raise ForageError(
                        "missing_tool",
                        f"The browser could not be started: {error.strerror}.",
                        "Check that it runs.",
                    ) from None
                finally:
                    os.close(its_input)
                    os.close(its_output)
                unless_started.pop_all()
            self.pid = self._child.pid
            self.devtools = DevTools(answers, commands)
            stack.callback(self.devtools.close)
            stack.enter_context(processes.ends_with_us(self.pid))
            stack.callback(self._kill)
            self._cleanup = stack.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    def last_words(self) -> str:
        """The line of its log that best says why it ended."""
        with suppress(OSError):
            lines = self._log.read_bytes()[-8192:].decode(errors="replace").strip().splitlines()
            fatal = [line for line in lines if "FATAL" in line]
            return (fatal or lines or [""])[-1].rpartition("] ")[2]
        return ""

    def _kill(self) -> None:
        processes.end_group(self.pid)
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(2)

    def _start(self, folder: Path, its_input: int, its_output: int) -> "subprocess.Popen[bytes]":
        command = [self.program, *arguments(folder / "profile")]
        env = {name: value for name, value in os.environ.items() if name not in PROXY_VARIABLES}
        # Killed, it leaves a socket in TMPDIR. That path is relative, since a long one stops it.
        env |= {"XDG_CONFIG_HOME": str(folder), "XDG_CACHE_HOME": str(folder), "TMPDIR": "."}
        with self._log.open("wb") as log:
            if sys.platform == "win32":
                import msvcrt

                handles = [msvcrt.get_osfhandle(its_input), msvcrt.get_osfhandle(its_output)]
                for handle in handles:
                    os.set_handle_inheritable(handle, True)
                return subprocess.Popen(
                    [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=env,
                    cwd=folder,
                    startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                    creationflags=subprocess.CREATE_NO_WINDOW,
                )
            return subprocess.Popen(
                ["/bin/sh", "-c", _MOVE_PIPES, "forage-browser", *command],
                stdin=its_input,
                stdout=its_output,
                stderr=log,
                env=env,
                cwd=folder,
                start_new_session=True,
            )
