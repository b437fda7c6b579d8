"""The status as plain lines, for a terminal or pi's transcript."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from forage.core import printable, remedies
from forage.diagnosis.status import BackendState, Status

_ACCESS = {
    "subscription": "subscription",
    "self-hosted": "your instance",
    "key": "API key",
    "free": "no key",
    "scraped": "results page",
    "vendor": "vendor account",
}


def status_text(status: Status) -> str:
    proxies = [(proxy.address or "direct", f"from {proxy.origin}") for proxy in status.proxies]
    if status.no_proxy and any(proxy.address for proxy in status.proxies):
        proxies.append(("except for", status.no_proxy))
    blocks = [
        f"forage {status.version} on Python {status.python}",
        _block("Warnings", [("! " + warning,) for warning in status.warnings]),
        _search(status),
        _block(
            "Credentials",
            [(c.name, c.masked, f"from {c.origin}") for c in status.credentials]
            or [("none set; search works without any",)],
        ),
        _block("Proxy", proxies or [("none",)]),
        _block(
            "Optional programs",
            [
                ("ok", p.name, p.path)
                if p.path
                else ("missing", p.name, f"for {p.needed_for}: `{p.install}`")
                for p in status.programs
            ],
        ),
        _block("Files", [(f.name, f"{f.path} ({f.note})" if f.note else f.path) for f in status.files]),
    ]
    if status.predecessors:
        found = _block(
            "Other extensions' settings", [(place.name, place.path) for place in status.predecessors]
        )
        blocks.append(f"{found}\n  {remedies.command('import')} carries them over.")
    return _joined(blocks)


def providers_text(states: Sequence[BackendState]) -> str:
    def usable(state: BackendState) -> tuple[str, ...]:
        return state.id, state.label, _ACCESS[state.access] + _from(state) + _resting(state.resting)

    blocks = [
        _block("In auto's order", [usable(state) for state in states if state.automatic]),
        _block(
            "Only when named", [usable(state) for state in states if state.usable and not state.automatic]
        ),
        _block("Not set up", [(state.id, state.remedy) for state in states if not state.usable]),
    ]
    return _joined(blocks)


def _joined(blocks: Sequence[str]) -> str:
    """Paths in the home folder start with `~`, which is shorter and keeps a name out of a bug report."""
    home = re.escape(f"{Path.home()}{os.sep}")
    return printable(re.sub(f"(?<=[ (]){home}", lambda _: f"~{os.sep}", "\n\n".join(filter(None, blocks))))


def _search(status: Status) -> str:
    states = {state.id: state for state in status.backends}
    route = [
        (f"{number}. {step.backend}", step.reason + _from(states[step.backend]) + _resting(step.resting))
        for number, step in enumerate(status.route, 1)
    ]
    others = [
        f"{state.id} ({state.resting})" if state.resting else state.id
        for state in status.backends
        if state.usable and not state.automatic
    ]
    lines = ["Search" if status.search else "Search (switched off)"]
    if status.backend == "auto":
        lines.append("  Backend: auto, which tries in order:")
    else:
        lines.append(f"  Backend: {status.backend}, with no fallback. auto would try:")
    lines += _rows(route)
    if others:
        lines.append(f"  Only when named: {', '.join(others)}")
    if unset := sum(not state.usable for state in status.backends):
        lines.append(f"  {unset} more can be set up; {remedies.command('backends')} says how.")
    return "\n".join(lines)


def _from(state: BackendState) -> str:
    return f" ({state.source})" if state.source else ""


def _resting(why: str) -> str:
    return f"; {why}" if why else ""


def _block(title: str, rows: Sequence[Sequence[str]]) -> str:
    return "\n".join([title, *_rows(rows)]) if rows else ""


def _rows(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
