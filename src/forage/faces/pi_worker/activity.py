"""The rows of the activity panel."""

import time

from forage.core import one_line
from forage.system.activity import Activity, Entry

ROWS = 8


def rows(activity: Activity) -> list[dict[str, str]]:
    """The latest requests, oldest first; one that is still running is never pushed out by one that ended."""
    latest = sorted(activity.entries, key=lambda entry: (entry.seconds is None, entry.started))[-ROWS:]
    width = max((len(entry.service) for entry in latest), default=0)
    result = [_row(entry, width) for entry in sorted(latest, key=lambda entry: entry.started)]
    if activity.headroom:
        left = ", ".join(f"{service} {count}" for service, count in activity.headroom.items())
        result.append({"text": one_line(f"Rate limit left: {left}"), "tone": "muted"})
    return result


def _row(entry: Entry, service_width: int) -> dict[str, str]:
    if entry.seconds is None:
        seconds, outcome, tone = time.time() - entry.started, "running", "accent"
    else:
        seconds, outcome = entry.seconds, entry.outcome
        good = outcome.startswith(("2", "3")) or outcome == "exit 0"
        tone = "success" if good else "muted" if outcome == "cancelled" else "error"
    took = f"{seconds * 1000:.0f}ms" if seconds < 1 else f"{seconds:.1f}s"
    service = entry.service.ljust(service_width)
    return {"text": f"{outcome:<9} {took:>6}  {service}  {entry.method} {entry.target}", "tone": tone}
