"""Rendering one page in the user's installed Chromium, with a profile that is thrown away."""

import os
from urllib.parse import urlsplit

from forage.core import Context, ForageError
from forage.core.http import TEXT_LIMIT
from forage.core.programs import CHROMIUM

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-pings",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-features=AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints,Translate",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    # Otherwise it asks the desktop's keyring for a key to the empty profile.
    "--password-store=basic",
    "--use-mock-keychain",
    "--virtual-time-budget=8000",
    "--dump-dom",
)


async def render(ctx: Context, url: str, companions: tuple[str, ...] = ()) -> str:
    """The page's HTML after its scripts have run. `companions` are the other hosts that it may look up."""
    network = _network_flags(await ctx.route(url), (urlsplit(url).hostname or "", *companions))
    # Chromium will not start as root with its sandbox on.
    sandbox = ("--no-sandbox",) if hasattr(os, "geteuid") and os.geteuid() == 0 else ()
    with ctx.scratch() as folder:
        done = await ctx.run(
            CHROMIUM,
            [*_FLAGS, *network, *sandbox, f"--user-data-dir={folder / 'profile'}", url],
            # Killed, it leaves a socket in TMPDIR. That path is relative, since a long one stops it.
            env={"XDG_CONFIG_HOME": str(folder), "XDG_CACHE_HOME": str(folder), "TMPDIR": "."},
            cwd=folder,
            max_bytes=TEXT_LIMIT,
        )
    html = done.stdout.decode(errors="replace")
    if done.code:
        raise ForageError(
            "transient",
            f"Chromium could not render the page (exit code {done.code}).",
            hint="Check that it starts, or name another browser in `programs.chromium`.",
        )
    if not html.strip() or 'id="main-frame-error"' in html:
        raise ForageError("network", "Chromium could not load the page.", hint="Check the network and proxy.")
    return html


def _network_flags(proxy: str, hosts: tuple[str, ...]) -> list[str]:
    if not proxy:
        return ["--no-proxy-server", _resolve_only(hosts)]
    address = urlsplit(proxy)
    if "@" in address.netloc:
        raise ForageError(
            "unsupported",
            "Google needs a browser for this search, and Chromium cannot be given a proxy's password.",
            hint="Use a proxy without credentials, such as a local one that forwards, or another backend.",
        )
    # Chromium's socks5 always lets the proxy resolve names.
    scheme = address.scheme.replace("socks5h", "socks5")
    return [
        f"--proxy-server={scheme}://{address.netloc}",
        "--proxy-bypass-list=<-loopback>",
        _resolve_only((address.hostname or "",)),
    ]


def _resolve_only(hosts: tuple[str, ...]) -> str:
    return "--host-resolver-rules=MAP * ~NOTFOUND" + "".join(f", EXCLUDE {host}" for host in hosts)
