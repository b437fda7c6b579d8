"""Converting a body: on a thread, or in a process of its own when the work is heavy."""

import json
from dataclasses import fields

from forage.core import Context, Document, ForageError
from forage.extraction import formats, handover
from forage.extraction.body import FILE_LIMIT, Body


async def convert(body: Body, ctx: Context) -> Document:
    if not formats.is_heavy(body):
        return await ctx.offload(formats.convert, body)
    arguments = {field.name: getattr(body, field.name) for field in fields(body) if field.name != "data"}
    done = await ctx.run_module(
        "forage.extraction.worker",
        [],
        stdin=json.dumps(arguments).encode() + b"\n" + body.binary,
        env={"OPENBLAS_NUM_THREADS": "1"},
        max_bytes=4 * FILE_LIMIT,
    )
    if done.code != 0:
        raise ForageError(
            "bad_reply",
            f"The parser stopped on this content (exit code {done.code}).",
            "Try fewer `pages` of a PDF, `mode: raw` for a page, or another copy of the file.",
        )
    return await ctx.offload(handover.receive, done.stdout)
