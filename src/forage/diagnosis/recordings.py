"""A failed check as a file in the format of the tests' fixtures, without what is private."""

import base64
import json
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

from forage.core import Endpoint, ForageError, Secret
from forage.core.patterns import regex
from forage.core.redaction import MASK
from forage.core.version import VERSION
from forage.runtime.call import Call
from forage.system.files import write_atomic
from forage.system.recording import Exchange

FORMAT = 1
# Only what forage acts on: any other header may name the account, the session or the machine.
_REPLY_HEADERS = regex(r"content-type|retry-after|link|x-ratelimit-.*|cf-mitigated|x-amzn-waf-action")
_CREDENTIAL_HEADER = regex(r"authorization|.*(?:key|token)", re.I)
_ESCAPED_ASCII = regex(r"\\\\|\\u00(2[1-9a-f]|[3-7][0-9a-f])", re.I)
_TOKEN = regex(r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*")
_MAIL = regex(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}\b", re.I)
_MAYBE_ADDRESS = regex(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)|(?<!\w)[0-9a-f]{3,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])", re.I
)
_ACCOUNT_FIELD = regex(
    r'("(?:session_id|cwd|user_id|account_id|org(?:anization)?_id|safety_identifier|prompt_cache_key)"\s*:\s*)'
    r'"(?:[^"\\]|\\.)*"'
)
_DATE = regex(r"\d{4}-\d\d-\d\d")
_NOT_TEXT = regex("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\udc80-\udcff]")


@dataclass(frozen=True)
class Subject:
    """What was tried. `asked` holds the fixture's keys that say so, such as `backend` and `search`."""

    name: str
    section: str
    asked: Mapping[str, Any]


def prepare(folder: Path) -> None:
    """Before any request is spent."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from None


def save(call: Call, folder: Path, subject: Subject, tape: Sequence[Exchange], error: ForageError) -> str:
    """The new file's path, or "" when the failure did not lie in a reply."""
    answered = [exchange for exchange in tape if exchange.status is not None]
    unanswered = [call.redact(exchange.error.message) for exchange in tape if exchange.error]
    if not answered or error.kind == "timeout" or any(said in error.message for said in unanswered):
        return ""
    text = _Fixture(call, subject, answered).text(error)
    stem = f"{subject.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.toml" for n in range(1, 1000))
    path = next(name for name in names if not name.exists())
    try:
        write_atomic(path, text.encode())
    except OSError as cause:
        raise _unwritable(folder, cause) from None
    return str(path)


def _unwritable(folder: Path, error: OSError) -> ForageError:
    return ForageError("config", f"Cannot record to {folder}: {error.strerror}.", "Name another folder.")


class _Fixture:
    def __init__(self, call: Call, subject: Subject, exchanges: Sequence[Exchange]) -> None:
        self._call = call
        self._subject = subject
        self._exchanges = exchanges
        self._settings = call.config.schema.settings(subject.section)
        overrides = (call.config.get(subject.section, s) for s in self._settings if isinstance(s, Endpoint))
        self._bases = sorted((base.rstrip("/") for base in overrides if base), key=len, reverse=True)

    def text(self, error: ForageError) -> str:
        import tomlkit

        # A DELETE only ends a session, after the failure.
        asked = [exchange for exchange in self._exchanges if exchange.method != "DELETE"]
        failing = ([exchange for exchange in asked if (exchange.status or 0) >= 400] or asked)[-1]
        others = [exchange for exchange in self._exchanges if exchange is not failing]
        fixture = {
            "source": "recorded",
            "format": FORMAT,
            "recorded": f"{time.strftime('%Y-%m-%d')} by forage {VERSION}",
            "message": self._scrubbed(error.message),
            **({"program": failing.program} if failing.program else {}),
            **self._subject.asked,
            "config": self._config(),
            "request": self._request(failing),
            "errors": [{"kind": error.kind, "reply": self._reply(failing)}],
            "also": [{"request": self._request(other), "reply": self._reply(other)} for other in others],
        }
        return tomlkit.dumps({key: value for key, value in fixture.items() if value})

    def _config(self) -> dict[str, Any]:
        section, config = self._subject.section, self._call.config
        values: dict[str, Any] = {}
        for setting in self._settings:
            if config.origin(section, setting) and not isinstance(setting, Endpoint):
                value = config.get(section, setting)
                if isinstance(value, str) and value:
                    value = "{key}" if isinstance(setting, Secret) else self._scrubbed(value)
                values[f"{section}.{setting.name}"] = value
        secret = next((setting for setting in self._settings if isinstance(setting, Secret)), None)
        # A login, such as `gh`'s, replays as a key.
        if secret and "{key}" not in values.values() and any(map(_credentials, self._exchanges)):
            values[f"{section}.{secret.name}"] = "{key}"
        return values

    def _request(self, exchange: Exchange) -> dict[str, Any]:
        if exchange.program:
            return {"method": "POST", "path": "/run"}
        address = urlsplit(exchange.url)
        request = {
            "method": exchange.method,
            "path": self._scrubbed(address.path),
            "params": self._stable(dict(parse_qsl(address.query, keep_blank_values=True))),
            "headers": dict.fromkeys(_credentials(exchange), "*"),
        }
        with suppress(ValueError):
            request["json"] = self._stable(json.loads(exchange.sent))
        return {key: value for key, value in request.items() if value}

    def _stable(self, value: Any) -> Any:
        """As a later run will send it: what holds today's date or our version matches anything."""
        if isinstance(value, dict):
            return {name: self._stable(item) for name, item in value.items() if item is not None}
        if isinstance(value, list | tuple):
            return [self._stable(item) for item in value if item is not None]
        if isinstance(value, str):
            return "*" if value == VERSION or _DATE.search(value) else self._scrubbed(value)
        return value

    def _reply(self, exchange: Exchange) -> dict[str, Any]:
        import tomlkit

        if exchange.program:
            exchange = replace(exchange, status=200, headers={"x-exit": str(exchange.status)})
        kept = {n: v for n, v in exchange.headers.items() if exchange.program or _REPLY_HEADERS.fullmatch(n)}
        headers = {"content-type": "", **{name: self._scrubbed(value) for name, value in kept.items()}}
        if "mcp-session-id" in exchange.headers:
            headers["mcp-session-id"] = "recorded"
        if "location" in exchange.headers:
            headers["location"] = self._location(exchange)
        reply: dict[str, Any] = {"status": exchange.status, "headers": headers}
        if exchange.body.startswith(b"%PDF-"):
            # Its offsets would not survive a change of length, and it is a public paper.
            return reply | {"body_base64": base64.b64encode(exchange.body).decode()}
        body = self._scrubbed(exchange.body.decode(errors="surrogateescape"))
        if _NOT_TEXT.search(body):
            return reply | {"body_base64": base64.b64encode(body.encode(errors="surrogateescape")).decode()}
        is_readable = "\n" in body and "\r" not in body and not body.startswith("\n")
        return reply | {"body": tomlkit.string(body, multiline=is_readable)}

    def _location(self, exchange: Exchange) -> str:
        """A replay follows it on the test's own server. The query of one that was not followed is a token."""
        try:
            address = urlsplit(urljoin(exchange.url, exchange.headers["location"]))
        except ValueError:
            return "http://["
        if any(
            urlsplit(other.url).path == address.path for other in self._exchanges if other is not exchange
        ):
            return "{base}" + self._scrubbed(address._replace(scheme="", netloc="").geturl())
        return self._scrubbed(f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}")

    def _scrubbed(self, text: str) -> str:
        # Some encoders write `<`, `+` or `=` as escapes, in which a key would not be found.
        text = _ESCAPED_ASCII.sub(_unescaped, text)
        text = self._call.redactor.body(text.encode(errors="surrogateescape")).decode(
            errors="surrogateescape"
        )
        for base in self._bases:
            text = text.replace(base, "{base}")
        for host in {urlsplit(base).hostname or "" for base in self._bases}:
            text = text.replace(host, "service.example") if "." in host else text
        text = _ACCOUNT_FIELD.sub(r'\1"removed"', _TOKEN.sub("{key}", text.replace(MASK, "{key}")))
        text = text.replace(str(Path.home()), "~") if len(Path.home().parts) > 2 else text
        return _MAYBE_ADDRESS.sub(_without_address, _MAIL.sub("user@example.com", text))


def _credentials(exchange: Exchange) -> list[str]:
    return [name.lower() for name in exchange.sent_headers if _CREDENTIAL_HEADER.fullmatch(name)]


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16)) if escape[1] else "\\"
    return escape[0] if character in '"\\\x7f' else character


def _without_address(found: re.Match[str]) -> str:
    try:
        return "192.0.2.1" if ip_address(found[0]).version == 4 else "2001:db8::1"
    except ValueError:
        return found[0]
