"""What Gemini's search and its video reading share. Use it with the context of `backends.gemini`."""

from typing import Any
from urllib.parse import quote

from forage.core import Endpoint, Reply, Secret
from forage.vendors.connection import Connection, Vendor
from forage.vendors.faults import Faults, declined

SECTION = "backends.gemini"
ORIGIN = "https://generativelanguage.googleapis.com"

KEY = Secret("api_key", env="GEMINI_API_KEY", help="Create one at https://aistudio.google.com/apikey")
ENDPOINT = Endpoint(ORIGIN, env="GOOGLE_GEMINI_BASE_URL")
GEMINI = Vendor("Gemini", "gemini", "google", f"{ORIGIN}/v1beta", ENDPOINT, KEY)
FAULTS = Faults(
    codes={"API_KEY_INVALID": "auth", "RESOURCE_EXHAUSTED": "quota", "FAILED_PRECONDITION": "blocked"},
    phrases={"api key not valid": "auth", "api key expired": "auth"},
)
_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")


def headers(connection: Connection) -> dict[str, str]:
    return connection.headers(key_header="x-goog-api-key")


async def generate(connection: Connection, model: str, body: dict[str, Any]) -> Reply:
    name = quote(model.removeprefix("models/"), safe="")
    return await connection.http.post(
        f"{connection.root}/models/{name}:generateContent",
        json=body,
        headers=headers(connection),
        redirects=False,
        classify=FAULTS.classifier(connection),
    )


def candidate(body: Any) -> Any:
    """The reply's answer, unless a filter withheld it."""
    if reason := (body.get("promptFeedback") or {}).get("blockReason"):
        raise declined(GEMINI.label, reason)
    first = body["candidates"][0]
    if first.get("finishReason") in _REFUSALS:
        raise declined(GEMINI.label, first["finishReason"])
    return first
