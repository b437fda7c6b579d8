"""Running git so that only forage decides where it connects and what it runs."""

import base64
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from forage.core import Completed, ForageError, one_line
from forage.core.patterns import regex
from forage.core.programs import GIT
from forage.readers.github.address import Address
from forage.readers.github.api import Api, not_found
from forage.readers.github.settings import API_URL, GIT_URL, SITE

# Every other GIT_* variable can name another repository, config, program or trace file.
_KEPT_VARIABLES = ("GIT_EXEC_PATH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH")
_CONFIG = (
    "core.symlinks=false",
    "core.protectNTFS=true",
    "core.protectHFS=true",
    "core.longpaths=true",
    f"core.hooksPath={os.devnull}",
    "http.followRedirects=false",
    "protocol.version=2",
    "gc.auto=0",
    "maintenance.auto=false",
)
_CHECK_GIT = "Check the free space in the store, and that git is up to date."
_WANTS_LOGIN = regex(r"could not read Username|Authentication failed|not found|returned error: 40[134]")


class Moved(Exception):
    """The remote answered with a redirect, which git is not allowed to follow."""


class Git:
    """git for one repository. `home` is an empty folder that stands in for the user's own."""

    def __init__(self, api: Api, address: Address, home: Path) -> None:
        self.address = address
        self._api = api
        self._home = home
        self._login: dict[str, str] = {}

    @property
    def url(self) -> str:
        return self._api.ctx.endpoint(f"{SITE}/{self.address.name}.git")

    async def local(self, folder: Path, *args: str) -> bytes:
        done = await self._api.ctx.run(GIT, _arguments(args), env=self._environment({}), cwd=folder)
        if done.code:
            raise ForageError("unsupported", f"git {args[0]} failed: {_complaint(done)}", _CHECK_GIT)
        return done.stdout

    async def remote(self, args: Sequence[str], folder: Path | None = None) -> bytes:
        """Contact the remote. The token is offered only once the remote has asked for a login."""
        ctx = self._api.ctx
        done = await ctx.run(
            GIT,
            _arguments(args),
            env=self._environment(self._login),
            cwd=folder or self._home,
            reaches=self.url,
        )
        if not done.code:
            return done.stdout
        if re.search(r"returned error: 30[1278]", done.stderr):
            raise Moved
        if "not our ref" in done.stderr or "couldn't find remote ref" in done.stderr:
            raise ForageError("not_found", f"{self.address.name} has no such commit.", "Check the address.")
        if not _WANTS_LOGIN.search(done.stderr) or "CONNECT" in done.stderr:
            message = f"git could not read {self.address.name}: {_complaint(done)}"
            raise ForageError("network", message, "Check the network and the proxy.")
        if not self._login and await self._log_in():
            return await self.remote(args, folder)
        raise not_found(f"repository {self.address.name}", has_token=bool(self._login))

    async def _log_in(self) -> bool:
        ctx = self._api.ctx
        # A mirror that stands in for git alone is not the service that issued the token.
        if bool(ctx.setting(GIT_URL)) != bool(ctx.setting(API_URL)) or not (token := await self._api.token()):
            return False
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        ctx.conceal(basic)
        self._login = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"http.{self.url}.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {basic}",
        }
        return True

    def _environment(self, extra: Mapping[str, str]) -> dict[str, str | None]:
        inherited = [name for name in os.environ if name.startswith("GIT_") and name not in _KEPT_VARIABLES]
        return {
            **dict.fromkeys([*inherited, "SSH_ASKPASS", "NETRC", "GITHUB_TOKEN", "GH_TOKEN"]),
            # No user or system config: it could hold a proxy, `insteadOf`, filters such as LFS, or hooks.
            "HOME": str(self._home),
            "XDG_CONFIG_HOME": str(self._home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(self._home.parent),
            "GIT_ALLOW_PROTOCOL": self.url.partition(":")[0],
            "GIT_TERMINAL_PROMPT": "0",
            # GitHub's repositories are SHA-1, and one that was made with another hash cannot fetch from them.
            "GIT_DEFAULT_HASH": "sha1",
            "LC_ALL": "C",
            **extra,
        }


def _arguments(args: Sequence[str]) -> list[str]:
    return [*(part for setting in _CONFIG for part in ("-c", setting)), *args]


def _complaint(done: Completed) -> str:
    lines = done.stderr.strip().splitlines() or [f"exit code {done.code}"]
    first = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
    return one_line(first.removeprefix("fatal:").removeprefix("error:"), 200).rstrip(".") + "."
