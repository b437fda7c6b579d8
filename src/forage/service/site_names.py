"""Reading a site as a model or a person names it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from forage.core import ForageError, one_line
from forage.core.patterns import regex
from forage.runtime.call import Call
from forage.service.targets import locate

_PACKAGE = regex(r"(?i)(?!https?:|file:)([a-z]{2,}): ?(?![0-9]+(?:[/?#]|$))(.*)")
_REGISTRIES = {"pip": "pypi", "python": "pypi", "crate": "crates", "cargo": "crates", "golang": "go"}
_PATH = regex(r"(?i)file:|[~.]?\.?(?:[/\\](?!/)|$)|[a-z]:[/\\]")


def site_name(call: Call, typed: str, *, new_folders: bool = False) -> str:
    """A package, or an address in its normal form. Only the command line may name a new folder."""
    text = typed.strip().strip("\"'`<>").removeprefix("site:")
    if not text:
        raise ForageError(
            "bad_request", "The site is empty.", "Give an address, or a package like pypi:celery."
        )
    if package := _PACKAGE.fullmatch(text):
        registry = package[1].lower()
        return f"{_REGISTRIES.get(registry, registry)}:{package[2].strip()}"
    folder = _folder(call, text)
    if folder and any(site.kept and folder.startswith(site.address) for site in call.store.sites()):
        return folder
    if folder and new_folders and _exists(folder):
        return folder
    if _PATH.match(text):
        if new_folders:
            raise ForageError("not_found", f"There is no folder {one_line(text, 200)}.", "Check the path.")
        hint = "The user can keep a local folder from the command line, with `site add`."
        raise ForageError("refused", f"{one_line(text, 200)} is not a kept site.", hint)
    if re.fullmatch(r"@[\w./@-]+|[\w-]+(?:@[\w.]+)?", text) and text.lower() != "localhost":
        raise ForageError(
            "bad_request",
            f"{one_line(text, 80)!r} is neither an address nor a package with its registry.",
            f"Write {' or '.join(f'{kind}:{one_line(text, 80)}' for kind in ('pypi', 'npm', 'crates'))}.",
        )
    return locate(call, text).url


def _folder(call: Call, text: str) -> str:
    from urllib.request import url2pathname

    if text.lower().startswith("file:"):
        text = url2pathname(urlsplit(text).path)
    elif "://" in text:
        return ""
    try:
        # A path that opens with two separators is a network share on Windows.
        is_share = re.match(r"[/\\]{2}", text)
        return (
            ""
            if is_share
            else (call.caller.cwd / Path(text).expanduser()).resolve().as_uri().rstrip("/") + "/"
        )
    except (OSError, RuntimeError, ValueError):
        return ""


def _exists(folder: str) -> bool:
    from forage.sitesearch.origins import local_path

    return local_path(folder).is_dir()
