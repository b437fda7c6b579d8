"""Commits, comparisons and the diff that they share with pull requests."""

import hashlib
from typing import Any

from forage.core import Document, Reading, Target
from forage.core.text import counted
from forage.markdown.fences import fenced
from forage.markdown.spans import code_line, facts
from forage.markdown.writer import Writer
from forage.readers._replies import compose
from forage.readers.github.address import Address
from forage.readers.github.api import Api, page_range
from forage.readers.github.posts import day

# GitHub's own page size for the files of a commit, and all that it gives of a comparison.
_FILES_AT_ONCE = 300


async def read_commit(address: Address, target: Target, api: Api) -> Reading:
    route = address.route("commits", address.rest)
    commit = await api.record(route)
    files = await compose(api.ctx, "GitHub", lambda: list(commit.get("files") or ()))
    if len(files) >= _FILES_AT_ONCE or target.pages:
        paged = await api.listing(
            route, "changed files", page_range(target.pages), lambda body: body["files"]
        )
        files = paged if target.pages or len(paged) > len(files) else files

    def build() -> Document:
        subject, _, message = commit["commit"]["message"].partition("\n")
        author = commit["commit"]["author"]
        page = Writer()
        page.heading(1, subject)
        parents = " ".join(parent["sha"][:12] for parent in commit.get("parents", ()))
        page.add(
            facts(
                f"Commit {commit['sha']} in {address.name}",
                author["name"],
                day(author["date"]),
                parents and f"after {parents}",
            )
        )
        if message.strip():
            page.add(fenced(message.strip("\n")))
        add_diff(page, files)
        return page.document(subject, author=author["name"], date=day(author["date"]))

    return await api.reading(build)


async def read_comparison(address: Address, target: Target, api: Api) -> Reading:
    comparison = await api.record(address.route("compare", address.rest))

    def build() -> Document:
        title = f"{address.name}: {address.rest}"
        commits, total, files = (
            comparison["commits"],
            comparison["total_commits"],
            comparison.get("files", []),
        )
        page = Writer()
        page.heading(1, title)
        page.heading(2, counted(total, "commit"))
        page.add("\n".join(f"- {facts(row['sha'][:12], _subject(row))}" for row in commits))
        add_diff(page, files)
        cut = len(commits) < total or len(files) >= _FILES_AT_ONCE
        note = (
            f"GitHub lists only {len(commits)} commits and {len(files)} files here; compare a shorter range."
        )
        return page.document(title, notes=[note] * cut)

    return await api.reading(build)


def _subject(commit: Any) -> str:
    return str(commit["commit"]["message"]).partition("\n")[0]


def add_diff(page: Writer, files: list[Any]) -> None:
    if not files:
        return
    page.heading(2, f"Diff of {counted(len(files), 'file')}", "files")
    for file in files:
        name = file["filename"]
        status = (
            f"renamed from {code_line(file['previous_filename'])}" if file.get("previous_filename") else ""
        )
        size = f"+{file.get('additions', 0)} -{file.get('deletions', 0)}"
        anchor = f"diff-{hashlib.sha256(name.encode(errors='replace')).hexdigest()}"
        page.heading(3, facts(code_line(name), status or file["status"], size), anchor)
        if file.get("patch"):
            page.add(fenced(file["patch"], "diff"))
        elif not status or file.get("changes"):
            page.add("GitHub gives no diff for this file: it is binary, empty or too large.")
