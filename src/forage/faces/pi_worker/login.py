"""The OAuth device flow (RFC 8628) for the logins in `host.json`. pi stores the tokens; forage never does."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from forage.core import Context, ForageError, Kind, Reply, one_line
from forage.faces.pi_worker.declarations import HOST
from forage.faces.pi_worker.protocol import Request, malformed

DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
REQUEST_SECONDS = 30
LONGEST_WAIT_SECONDS = 1800
EARLY_REFRESH_SECONDS = 300
# One lost poll must not cost the user an approval that they have already given.
POLL_FAILURES = 3


@dataclass(frozen=True)
class Provider:
    id: str
    name: str
    section: str
    device_url: str
    token_url: str
    client_id: str
    referrer: str
    scope: str

    @classmethod
    def named(cls, id: str) -> "Provider":
        if id not in HOST["logins"]:
            raise malformed(f"there is no login {one_line(id, 40)!r}")
        return cls(id, **HOST["logins"][id])


@dataclass(frozen=True)
class Grant:
    device_code: str
    user_code: str
    page: str
    interval: float
    lifetime: float


async def log_in(provider: Provider, ctx: Context, request: Request) -> dict[str, object]:
    reply = await _post(provider, ctx, provider.device_url, scope=provider.scope, referrer=provider.referrer)
    _check(provider, reply, "start")
    grant = reply.parse_json(_grant)
    ctx.conceal(grant.device_code)
    request.notify(
        "device_code", userCode=grant.user_code, verificationUri=grant.page, expiresInSeconds=grant.lifetime
    )
    interval, failures, deadline = grant.interval, 0, time.monotonic() + grant.lifetime
    while time.monotonic() < deadline:
        await asyncio.sleep(interval)
        try:
            reply = await _post(
                provider, ctx, provider.token_url, grant_type=DEVICE_GRANT, device_code=grant.device_code
            )
            if (state := _error_code(reply)) not in ("authorization_pending", "slow_down"):
                _check(provider, reply, "finish")
                return reply.parse_json(lambda body: _credentials(body, ""))
        except ForageError as error:
            failures += 1
            if error.kind not in ("network", "timeout", "transient") or failures > POLL_FAILURES:
                raise
        else:
            interval, failures = interval + 5 * (state == "slow_down"), 0
    raise _failure(provider, "auth", "finish", "expired_token")


async def refresh(provider: Provider, ctx: Context, token: str) -> dict[str, object]:
    ctx.conceal(token)
    reply = await _post(provider, ctx, provider.token_url, grant_type="refresh_token", refresh_token=token)
    _check(provider, reply, "be refreshed")
    return reply.parse_json(lambda body: _credentials(body, token))


async def _post(provider: Provider, ctx: Context, url: str, **form: str) -> Reply:
    return await ctx.http.post(
        url,
        form={"client_id": provider.client_id, **form},
        headers={"Accept": "application/json"},
        any_status=True,
        redirects=False,
        timeout=REQUEST_SECONDS,
    )


def _grant(body: Any) -> Grant:
    page = body.get("verification_uri_complete") or body["verification_uri"]
    # pi offers to open it.
    if not page.startswith("https://") or page != one_line(page, 2000):
        raise ValueError("not a plain https address")
    return Grant(
        device_code=_token(body["device_code"]),
        user_code=one_line(body["user_code"], 40),
        page=page,
        interval=min(max(float(body.get("interval") or 5), 0.1), 60),
        lifetime=min(int(body["expires_in"]), LONGEST_WAIT_SECONDS),
    )


def _credentials(body: Any, old_refresh: str) -> dict[str, object]:
    lifetime = int(body.get("expires_in") or 3600)
    return {
        "access": _token(body["access_token"]),
        "refresh": _token(body.get("refresh_token") or old_refresh),
        "expires": int((time.time() + lifetime - min(EARLY_REFRESH_SECONDS, lifetime / 2)) * 1000),
    }


def _token(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise TypeError("not a token")
    return value


def _error_code(reply: Reply) -> str:
    body = reply.json_or_none()
    return one_line(str(body.get("error") or ""), 60) if isinstance(body, dict) else ""


def _check(provider: Provider, reply: Reply, step: str) -> None:
    code = _error_code(reply)
    if code or not 200 <= reply.status < 300:
        busy = reply.status >= 500 or reply.status == 429
        raise _failure(provider, "transient" if busy else "auth", step, code or f"HTTP {reply.status}")


def _failure(provider: Provider, kind: Kind, step: str, code: str) -> ForageError:
    why = {
        "access_denied": "it was declined",
        "authorization_denied": "it was declined",
        "expired_token": "the code expired",
        "invalid_grant": "the grant has expired or was revoked",
    }.get(code, f"the service answered {code}")
    hint = "Try again shortly." if kind == "transient" else f"Run /login {provider.id} again."
    return ForageError(kind, f"The {provider.id} login could not {step}: {why}.", hint)
