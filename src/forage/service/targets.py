"""Reading an address as a model or a person gives it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from forage.core import ForageError, Target, one_line, remedies
from forage.core.patterns import regex
from forage.runtime.call import Call
from forage.system.addresses import is_local_name, literal
from forage.system.urls import parse_url

_PATH = regex(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")
# `localhost:3000` has a port where `mailto:x` has a scheme.
_SCHEME = regex(r"[A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))")
_MEDIA_NAME = regex(r"[^/]*\.(pdf|mp4|m4v|webm|mkv|avi|mpe?g)", re.I)


def locate(call: Call, typed: str) -> Target:
    """Raises `refused` for an address that the policy bars on sight, whether or not it is stored."""
    # Models copy pi's @path mentions, quotes and Markdown's <url> brackets.
    text = typed.strip().removeprefix("@").removeprefix("<").removesuffix(">")
    if quoted := re.fullmatch(r"([\"'`])(.*)\1", text):
        text = quoted[2]
    if not text or "\0" in text:
        raise ForageError(
            "bad_request", "The URL is empty or not text.", "Give one such as https://example.com/."
        )
    if text.lower().startswith("file:"):
        return _local(call, text)
    if text.startswith("//"):
        text = "https:" + text
    elif _PATH.match(text) or _MEDIA_NAME.fullmatch(text) or _is_file(call, text):
        return _local(call, text)
    elif not _SCHEME.match(text):
        host = parse_url("http://" + text).host
        text = ("http://" if literal(host) or is_local_name(host) else "https://") + text
    url = parse_url(text)
    call.guard.check_offline(url)
    return Target(url.href, url.fragment)


def _is_file(call: Call, text: str) -> bool:
    try:
        return call.caller.local_files and "://" not in text and (call.caller.cwd / text).is_file()
    except OSError:
        return False


def _local(call: Call, text: str) -> Target:
    if not call.caller.local_files:
        raise ForageError("refused", "This server reads no local files.", "Give an http or https URL.")
    try:
        if text.lower().startswith("file:"):
            from urllib.request import url2pathname

            text = url2pathname(urlsplit(text).path)
        # A path that opens with two separators is a network share on Windows.
        if not re.match(r"[/\\]{2}", text):
            path = (call.caller.cwd / Path(text).expanduser()).resolve(strict=True)
            if path.is_file():
                return Target(path.as_uri(), path=path)
    except (OSError, RuntimeError, ValueError):
        raise ForageError(
            "not_found", f"There is no file {one_line(text, 200)}.", "Check the path, or give a whole URL."
        ) from None
    raise not_media(text)


def not_media(path: object) -> ForageError:
    extract = remedies.command("extract")
    return ForageError(
        "refused",
        f"{one_line(str(path), 200)} is not a PDF or a video, the only local files that are read.",
        "Read it with your own file tool" + (f", or convert saved HTML with {extract}." if extract else "."),
    )
