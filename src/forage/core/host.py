"""The agent that forage runs inside, if any."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Login = Literal["oauth", "key"]


@dataclass(frozen=True)
class Model:
    provider: str
    id: str
    api: str = ""
    base_url: str = ""


@dataclass(frozen=True)
class Auth:
    api_key: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    base_url: str = ""


class Host:
    """No host: no active model and no logins. pi's worker subclasses it."""

    @property
    def model(self) -> Model | None:
        """The active model, as of this call."""
        return None

    @property
    def logins(self) -> Mapping[str, Login]:
        """The providers that the host holds a credential for. Reading this refreshes nothing."""
        return {}

    async def auth(self, provider: str) -> Auth | None:
        """A fresh credential, for one request. Raises an `auth` error when a refresh fails."""
        return None

    async def models(self, provider: str) -> tuple[Model, ...]:
        return ()

    async def install(self, extra: str) -> None:
        """Install one of forage's Python extras, if this host manages the environment."""
