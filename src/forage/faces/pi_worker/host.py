"""pi as the core sees it: the caller's context, and credentials asked for when a request needs one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from forage.core import Auth, ForageError, Host, Model, one_line
from forage.core.host import Login
from forage.faces.pi_worker.protocol import HostError, Request, malformed
from forage.runtime.call import Caller


class PiHost(Host):
    def __init__(self, request: Request, model: Model | None, logins: Mapping[str, Login]) -> None:
        self._request = request
        self._model = model
        self._logins = logins

    @property
    def model(self) -> Model | None:
        return self._model

    @property
    def logins(self) -> Mapping[str, Login]:
        return self._logins

    async def auth(self, provider: str) -> Auth | None:
        try:
            answer = await self._request.ask("auth", provider=provider)
        except HostError:
            # pi's reason can quote a token endpoint's reply or a key command, and we cannot redact those.
            raise ForageError(
                "auth",
                f"pi could not refresh or resolve its {one_line(provider, 60)} login.",
                f"Run `/login {one_line(provider, 60)}` again.",
            ) from None
        if not answer:
            return None
        # A null header is pi's way of removing a default one.
        headers = {name: value for name, value in (answer.get("headers") or {}).items() if value is not None}
        return Auth(answer.get("apiKey") or "", headers, answer.get("baseUrl") or "")

    async def models(self, provider: str) -> tuple[Model, ...]:
        try:
            return tuple(_model(fields) for fields in await self._request.ask("models", provider=provider))
        except HostError:
            return ()

    async def install(self, extra: str) -> None:
        try:
            await self._request.ask("install", extra=extra)
        except HostError as error:
            raise ForageError("missing_tool", str(error)) from None


def caller_of(request: Request) -> Caller:
    """A login or refresh comes with no context: pi may ask for one outside any session."""
    try:
        context: Any = request.params.get("context") or {}
        model = _model(context["model"]) if context.get("model") else None
        return Caller(
            cwd=Path(context.get("cwd") or Path.home()),
            trusted=context.get("trusted") is True,
            session=str(context.get("session") or ""),
            host=PiHost(request, model, dict(context.get("logins") or {})),
            style="tool",
            names=dict(context.get("names") or {}),
            progress=request.progress,
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        raise malformed("`context` has the wrong shape") from None


def _model(fields: Mapping[str, str]) -> Model:
    return Model(fields["provider"], fields["id"], fields.get("api") or "", fields.get("baseUrl") or "")
