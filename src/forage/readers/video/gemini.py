"""Asking Gemini about a whole video, by its YouTube address or as an upload."""

import asyncio
import math
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from forage.config.sections import ENABLED
from forage.core import Context, ForageError, Reply, one_line, printable
from forage.core.http import RequestOptions
from forage.core.patterns import regex
from forage.extraction.captions import clock
from forage.readers import video
from forage.readers.video.ffmpeg import Clip, budget
from forage.readers.video.streams import too_large
from forage.vendors import gemini
from forage.vendors.connection import Connection

MAX_SECONDS = 3 * 3600
# Beyond an hour only low resolution fits in the context, and older models do not default to it.
_LOW_RESOLUTION_AFTER = 45 * 60
# Kept from the deadline, to delete the upload and take frames instead.
_RESERVE_SECONDS = 20.0
_DELETE_SECONDS = 10.0
_FILE_NAME = regex(r"files/[\w-]+")

Window = tuple[float, float] | None


@dataclass(frozen=True)
class Answer:
    text: str
    model: str


def is_set_up(ctx: Context) -> bool:
    section = ctx.section(gemini.SECTION)
    return section.setting(ENABLED) and gemini.GEMINI.availability(section) is not None


def unanswered(error: ForageError | None = None) -> str:
    if error:
        return f"The question was not answered ({error.kind}): {error}"
    return "The question was not answered: that needs Gemini, which the user can set up with GEMINI_API_KEY."


def section(answer: Answer, question: str, window: Window) -> str:
    about = f", about {clock(window[0])}-{clock(window[1])}" if window else ""
    label = f"*Written by {answer.model}{about}; not the video's own words.*"
    return f"## Gemini's answer: {one_line(question, 200)}\n\n{label}\n\n{answer.text}"


async def ask(
    source: str | Clip, prompt: str, window: Window, duration: float | None, notes: list[str], ctx: Context
) -> Answer:
    """`source` is a YouTube address or a file. `notes` gains what the user must know even on failure."""
    length = window[1] - window[0] if window else duration or 0
    if length > MAX_SECONDS:
        raise ForageError(
            "too_large",
            f"Gemini watches at most {MAX_SECONDS // 3600} hours, and this is {clock(length)}.",
            "Ask about a range with timestamp.",
        )
    settings = ctx.section(video.SECTION)
    if isinstance(source, Clip):
        _check_upload(source, settings.setting(video.MAX_MB) << 20)
    model = settings.setting(video.MODEL)
    connection = await gemini.GEMINI.connect(ctx.section(gemini.SECTION))
    deadline = asyncio.get_running_loop().time() + budget(ctx, _RESERVE_SECONDS)

    async def generate(file: dict[str, str]) -> Answer:
        ctx.progress("Gemini is watching the video")
        async with asyncio.timeout_at(deadline):
            reply = await gemini.generate(connection, model, _request(file, prompt, window, length))
        return Answer(reply.parse_json(lambda body: _text(body, notes)), one_line(model))

    try:
        if isinstance(source, str):
            return await generate({"file_uri": source})
        async with _uploaded(source, connection, deadline, notes, ctx) as uri:
            return await generate({"file_uri": uri, "mime_type": source.container.mime_type})
    except TimeoutError:
        hint = "Ask about a shorter range, or the user can raise `fetch.slow_timeout`."
        raise ForageError("timeout", "Gemini did not finish in time.", hint) from None
    except ForageError as error:
        if isinstance(source, str) and error.kind == "auth":
            raise ForageError(
                "auth", error.message, f"Gemini sees only public videos. Otherwise: {error.hint}"
            ) from None
        raise


def _check_upload(clip: Clip, limit: int) -> None:
    if (size := clip.path.stat().st_size) > limit:
        raise too_large(size, limit)
    if not clip.container.mime_type:
        raise ForageError(
            "unsupported", f"Gemini does not take {clip.container.demuxer} files.", "Convert it to MP4."
        )


def _request(file: dict[str, str], prompt: str, window: Window, length: float) -> dict[str, Any]:
    part: dict[str, Any] = {"file_data": file}
    if window:
        start = math.floor(window[0])
        end = max(math.ceil(window[1]), start + 1)
        part["video_metadata"] = {"start_offset": f"{start}s", "end_offset": f"{end}s"}
    body: dict[str, Any] = {"contents": [{"role": "user", "parts": [part, {"text": prompt}]}]}
    if not 0 < length <= _LOW_RESOLUTION_AFTER:
        body["generationConfig"] = {"mediaResolution": "MEDIA_RESOLUTION_LOW"}
    return body


def _text(body: Any, notes: list[str]) -> str:
    candidate = gemini.candidate(body)
    parts = candidate.get("content", {}).get("parts", [])
    text = printable("".join(part.get("text", "") for part in parts if not part.get("thought"))).strip()
    if not text:
        raise ForageError("bad_reply", "Gemini sent an empty answer.", "Try again, or reword the question.")
    if candidate.get("finishReason") == "MAX_TOKENS":
        notes.append(
            "Gemini's text stops at its length limit; ask about a range with timestamp for the rest."
        )
    return text


@asynccontextmanager
async def _uploaded(
    clip: Clip, connection: Connection, deadline: float, notes: list[str], ctx: Context
) -> AsyncIterator[str]:
    """The address of the file at Gemini, which is deleted afterwards whatever happens."""
    # We choose the name, so that an upload cancelled before its reply can still be deleted.
    name = f"files/forage-{secrets.token_hex(12)}"
    ctx.progress("Uploading the video to Gemini")
    async with asyncio.timeout_at(deadline):
        address = await _begin(clip, name, connection)
    try:
        async with asyncio.timeout_at(deadline):
            # The address is its own credential, and may be Google's when our key is a gateway's.
            # With `base_url` set it is sent there, as Google's SDK sends it, and needs the key.
            endpoint = ctx.section(gemini.SECTION).endpoint
            own = urlsplit(endpoint(address))[:2] == urlsplit(endpoint(connection.root))[:2]
            commands = {"X-Goog-Upload-Offset": "0", "X-Goog-Upload-Command": "upload, finalize"}
            options = _options(connection, commands)
            options["upload"] = clip.path
            if not own:
                options["headers"] = commands
            reply = await connection.http.post(address, **options)
            file = reply.parse_json(lambda body: _file(body["file"]))
            name, pause = file["name"], 0.25
            while file["state"] == "PROCESSING":
                ctx.progress("Gemini is preparing the video")
                await asyncio.sleep(pause)
                pause = min(2 * pause, 4)
                reply = await connection.http.get(f"{connection.root}/{name}", **_options(connection))
                file = reply.parse_json(_file)
        if file["state"] == "FAILED":
            reason = file["error"].rstrip(".") or "no reason given"
            raise ForageError(
                "bad_reply", f"Gemini could not process the video: {reason}.", "Convert it to MP4."
            )
        yield file["uri"]
    finally:
        await _delete(name, connection, notes)


def _options(connection: Connection, headers: dict[str, str] | None = None) -> RequestOptions:
    return {
        "headers": {**gemini.headers(connection), **(headers or {})},
        "redirects": False,
        "classify": gemini.FAULTS.classifier(connection),
    }


async def _begin(clip: Clip, name: str, connection: Connection) -> str:
    headers = {
        "X-Goog-Upload-Protocol": "resumable",
        "X-Goog-Upload-Command": "start",
        "X-Goog-Upload-Header-Content-Length": str(clip.path.stat().st_size),
        "X-Goog-Upload-Header-Content-Type": clip.container.mime_type,
    }
    root = re.sub(
        r"(/v1\w*)?$", lambda version: "/upload" + (version[1] or "/v1beta"), connection.root, count=1
    )
    options = _options(connection, headers)
    options["json"] = {"file": {"name": name, "display_name": "forage"}}
    reply = await connection.http.post(f"{root}/files", **options)
    return reply.parse(_upload_address)


def _upload_address(reply: Reply) -> str:
    return reply.headers["x-goog-upload-url"]


def _file(body: Any) -> dict[str, str]:
    if not _FILE_NAME.fullmatch(body["name"]):
        raise ValueError("not a file's name")
    return {
        "name": body["name"],
        "uri": str(body.get("uri", "")),
        "state": body.get("state", "ACTIVE"),
        "error": one_line(body.get("error", {}).get("message", "")),
    }


async def _delete(name: str, connection: Connection, notes: list[str]) -> None:
    options: RequestOptions = {**_options(connection), "timeout": _DELETE_SECONDS / 2}
    for last in (False, True):
        try:
            await connection.http.request("DELETE", f"{connection.root}/{name}", **options)
            return
        except ForageError as error:
            # Google answers 403 or 404 for a file that was never completed.
            if error.kind in ("auth", "bad_request", "not_found") and "exist" in error.message:
                return
            if last:
                notes.append(
                    f"The upload {name} could not be deleted; Gemini drops it in 48 hours. {error.message}"
                )
