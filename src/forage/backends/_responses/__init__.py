"""The Responses API, which OpenAI, Codex, xAI and CLIProxyAPI all speak."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from forage.backends._answers import Answer
from forage.backends._responses import output, stream
from forage.core import Context, Reply
from forage.vendors.connection import Connection
from forage.vendors.faults import Faults

FAULTS = Faults(
    codes={
        "invalid_api_key": "auth",
        "token_expired": "auth",
        "rate_limit_exceeded": "quota",
        "insufficient_quota": "quota",
        "billing_hard_limit_reached": "quota",
        "usage_limit_reached": "quota",
        "usage_not_included": "quota",
        "model_cooldown": "quota",
        "server_error": "transient",
        "server_is_overloaded": "transient",
        "auth_unavailable": "transient",
        "invalid_prompt": "bad_request",
        "model_not_found": "bad_request",
        "cyber_policy": "blocked",
        "bio_policy": "blocked",
        "misalignment_policy_violation": "blocked",
    },
    phrases={"usage_limit_exceeded": "quota", "at capacity": "transient", "auth_unavailable": "transient"},
)


@dataclass(frozen=True)
class Responses:
    """One service. With `citations_prove`, a citation shows that a search ran, as no call may be reported."""

    faults: Faults = FAULTS
    citations_prove: bool = False

    async def ask(
        self,
        ctx: Context,
        connection: Connection,
        url: str,
        body: Mapping[str, Any],
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        ctx.progress(f"Asking {connection.label} ({body['model']})")
        accept = "text/event-stream" if body.get("stream") else "application/json"
        reply = await connection.http.post(
            url,
            json=body,
            headers=connection.headers({"accept": accept, **(headers or {})}),
            redirects=False,
            classify=self.faults.classifier(connection),
            on_chunk=stream.Progress(ctx.progress).feed,
        )
        return await ctx.offload(reply.parse, lambda reply: self._answer(reply, connection))

    def _answer(self, reply: Reply, connection: Connection) -> Answer:
        plain = reply.text.lstrip().startswith("{")
        response = json.loads(reply.text) if plain else stream.gather(reply, connection.label)
        if response.get("error") or response.get("status") == "failed":
            raise self.faults.error(connection, response)
        return output.read(response, connection.label, citations_prove=self.citations_prove)
