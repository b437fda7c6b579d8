"""Declarations of settings. Config checking, status, docs tables and pi's panel all derive from them."""

from typing import Generic, TypeVar

Value = bool | int | float | str | tuple[str, ...]
T = TypeVar("T", bound=Value, covariant=True)


class Setting(Generic[T]):
    """One config key. Its type is its default's; a tuple stands for a list of strings.

    `env` names the variables that override it, first match wins. `project` lets a trusted project's
    config set it: never for a secret, command, proxy, endpoint, program, path or address exemption.
    """

    def __init__(
        self,
        name: str,
        default: T,
        *,
        help: str,
        env: str | tuple[str, ...] = (),
        choices: tuple[str, ...] = (),
        limits: tuple[float, float] | None = None,
        project: bool = False,
    ) -> None:
        self.name = name
        self.default = default
        self.help = help
        self.env = (env,) if isinstance(env, str) else env
        self.choices = choices
        self.limits = limits
        self.project = project


class Secret(Setting[str]):
    """A credential, written as a literal, `$VAR` or `!command`, and resolved only when a request needs it."""

    def __init__(self, name: str, *, help: str, env: str | tuple[str, ...] = ()) -> None:
        super().__init__(name, "", help=help, env=env)


class Endpoint(Setting[str]):
    """A URL that replaces the service's `origins` in every request of the section that declares it.

    The user chose it, so for that section alone it is exempt from the address guard.
    """

    def __init__(
        self,
        *origins: str,
        name: str = "base_url",
        help: str = "Replaces the service's origin.",
        env: str | tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, "", help=help, env=env)
        self.origins = origins
