"""An archive's listing, or one of its members."""

import hashlib
import posixpath
import re
from collections import defaultdict
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import unquote

from forage.core import Document, ForageError, one_line
from forage.core.patterns import regex
from forage.core.text import byte_size, counted
from forage.extraction.archives import MAX_NESTING, Member, over_limit, streams
from forage.extraction.archives.zips import Zip
from forage.extraction.body import Body
from forage.markdown.posts import nested
from forage.markdown.spans import code_line, facts
from forage.markdown.writer import Writer

Archive = Zip | streams.Tar

_README = regex(r"(?:[^/]+/)?readme(?:\.(?:md|markdown|rst|txt|adoc))?|[^/]+\.dist-info/METADATA", re.I)
_README_BYTES = 200_000
_FILES_BEFORE_THE_README = 60


def opened(body: Body) -> Document | Body:
    """A listing; or else the member that `body` names, or the one file that was compressed."""
    if body.depth >= MAX_NESTING:
        raise over_limit(f"The archives are nested more than {MAX_NESTING} deep")
    data = body.binary
    inner = replace(body, content_type="", depth=body.depth + 1)
    is_zip = data.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if not is_zip and not streams.holds_tar(data):
        name = re.sub(r"\.(?:gz|bz2|xz|zst)$|(?<=\.svg)z$", "", body.file_name)
        return replace(inner, data=streams.unpacked(data), name=name)
    archive = Zip(data) if is_zip else streams.Tar(data)
    members = {member.path: member for member in archive.members()}
    top = _top_folder(members)
    for typed in dict.fromkeys((body.member, unquote(body.member))):
        # Most packages keep everything in one folder, which need not be typed.
        for wanted in (typed.removeprefix("./").strip("/"), top + typed.removeprefix("./").strip("/")):
            steps = wanted.split("/")
            for at in range(len(steps), 0, -1):
                if member := members.get("/".join(steps[:at])):
                    content, rest = _read(archive, member), "/".join(steps[at:])
                    if not rest or not Body(content).is_text:
                        return replace(inner, data=content, url="", name=member.path, member=rest)
            folder = f"{wanted}/" if wanted else ""
            if (inside := [path for path in members if path.startswith(folder)]) or not typed:
                return _listing(body, archive, [members[path] for path in sorted(inside)], folder)
    raise _missing(unquote(body.member), list(members))


def _top_folder(members: dict[str, Member]) -> str:
    top = next(iter(members), "").partition("/")[0] + "/"
    return top if members and all(path.startswith(top) for path in members) else ""


def _read(archive: Archive, member: Member) -> bytes:
    if member.remark not in ("", "encrypted"):
        message = f"The member {one_line(member.path, 100)} is {one_line(member.remark, 200)}."
        raise ForageError("unsupported", message, "Name an ordinary file of the archive.")
    return archive.read(member.path)


def _missing(wanted: str, paths: list[str]) -> ForageError:
    name = posixpath.basename(wanted)
    near = [path for path in paths if posixpath.basename(path).lower() == name.lower()][:5]
    near = near or get_close_matches(wanted[:200], paths[:5000])
    hint = f"Nearest: {', '.join(map(code_line, near))}. " if near else ""
    message = f"The archive has no member {one_line(wanted, 200)}."
    return ForageError("not_found", message, f"{hint}Without the # part, it is listed.")


def _listing(body: Body, archive: Archive, members: list[Member], folder: str) -> Document:
    page, title = Writer(), " ".join(filter(None, (body.file_name or "Archive", folder)))
    page.heading(1, code_line(title))
    size = byte_size(sum(member.size for member in members))
    digest = hashlib.sha256(body.binary).hexdigest()
    page.text(facts(counted(len(members), "file"), f"{size} unpacked", not folder and f"SHA-256 {digest}"))
    readmes = [m for m in members if _README.fullmatch(m.path.removeprefix(folder)) and not m.remark]
    readme = min(readmes, key=lambda member: member.path.count("/"), default=None)
    is_short = len(members) <= _FILES_BEFORE_THE_README
    if is_short:
        _write_files(page, members, has_folders=False)
    if readme and readme.size <= _README_BYTES:
        page.heading(2, code_line(readme.path))
        text = Body(archive.read(readme.path)).text
        if readme.path.endswith("METADATA"):
            fields, _, text = text.replace("\r\n", "\n").partition("\n\n")
            page.code(re.sub(r"(?m)^(?:Classifier|Dynamic): .*\n?|^ {8}.*\n?", "", fields))
            is_markdown = "text/markdown" in fields
        else:
            is_markdown = readme.path.lower().endswith((".md", ".markdown"))
        if is_markdown:
            page.add(nested(text, 2))
        elif text.strip():
            page.code(text)
    if not is_short:
        _write_files(page, members, has_folders=True)
    note = "To read a file or list a folder, add `#` and its path to the archive's address."
    if body.name and body.depth and not folder and not body.url:
        note = "To read a file of this inner archive, add `/` and its path to this address."
    return page.document(title, notes=[note])


def _write_files(page: Writer, members: list[Member], *, has_folders: bool) -> None:
    page.heading(2, "Files")
    folders: dict[str, list[str]] = defaultdict(list)
    for path, size, remark in members:
        folder, name = posixpath.split(path) if has_folders else ("", path)
        folders[folder].append(f"- {code_line(name)} {one_line(remark) or byte_size(size)}")
    for folder, lines in sorted(folders.items()):
        if folder:
            with page.part("entry", code_line(f"{folder}/"), f"{folder}/"):
                page.text("\n".join(lines))
        else:
            page.text("\n".join(lines))
