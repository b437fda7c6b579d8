"""Converting a page or text: on a thread, or in a process of its own when it is large."""

import json

from forage.core import Context, Document, ForageError, Mode, Reply
from forage.extraction import formats, handover

# Past this, parsing holds the interpreter for long enough to delay other calls and a cancel, and a
# thread could be neither stopped nor made to give its memory back.
LARGE_BYTES = 2 << 20


async def read_text(reply: Reply, mode: Mode, ctx: Context) -> Document:
    content_type = reply.headers.get("content-type")
    if len(reply.body) <= LARGE_BYTES:
        return await ctx.offload(formats.extract, reply.body, reply.url, content_type, mode=mode)
    arguments = json.dumps({"url": reply.url, "content_type": content_type, "mode": mode}).encode()
    done = await ctx.run_module(
        "forage.extraction.worker",
        [],
        stdin=arguments + b"\n" + reply.body,
        env={"OPENBLAS_NUM_THREADS": "1"},
        max_bytes=20 * len(reply.body),
    )
    if done.code != 0:
        raise ForageError(
            "bad_reply", f"The parser stopped on this page (exit code {done.code}).", "Try `mode: raw`."
        )
    return await ctx.offload(handover.receive, done.stdout)
