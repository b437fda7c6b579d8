"""What Exa's API and its keyless MCP endpoint share."""

import re
import time
from typing import Any

from forage.core import Findings, ForageError, Query, Reply
from forage.vendors import api, mcp
from forage.vendors.queries import since

_LIMIT_TEXT = "You've hit Exa's free MCP rate limit"


def filters(query: Query) -> dict[str, Any]:
    wanted = {
        "includeDomains": list(query.include),
        "excludeDomains": list(query.exclude),
        "startPublishedDate": query.recency and f"{since(query.recency):%Y-%m-%dT%H:%M:%S}.000Z",
    }
    return {name: value for name, value in wanted.items() if value}


def parse(body: Any) -> Findings:
    return Findings(
        tuple(
            api.hit(
                row.get("url"),
                row.get("title"),
                row.get("highlights") or row.get("text"),
                row.get("publishedDate"),
            )
            for row in api.rows(body["results"])
        )
    )


def classify_keyless(reply: Reply) -> ForageError | None:
    """The keyless endpoint reports its rate limit in three ways, two of them inside HTTP 200."""
    result = api.field(mcp.message(reply), "result")
    content = api.field(result, "content")
    said = api.field(content[0], "text") if isinstance(content, list) and content else ""
    if (
        reply.status == 429
        or api.field(result, "_meta", "ai.exa/rateLimited")
        or api.optional_text(said).startswith(_LIMIT_TEXT)
    ):
        return api.used_up(reply, "Try later, or set EXA_API_KEY.", _seconds_to_reset(reply))
    return api.challenge(reply)


def _seconds_to_reset(reply: Reply) -> float | None:
    milliseconds = reply.headers.get("x-ratelimit-reset", "")
    if not re.fullmatch(r"[0-9]{13}", milliseconds):
        return None
    return max(0.0, int(milliseconds) / 1000 - time.time())
