"""What is told about backends that failed or were skipped."""

import math
from collections import Counter
from collections.abc import Sequence

from forage.core import ForageError, remedies
from forage.core.http import wait_hint
from forage.core.search import Failure
from forage.routing.chain import Candidate
from forage.routing.ledger import Hold


def describe(hold: Hold) -> str:
    """To follow a backend's name and "is"."""
    wait = f"{math.ceil(hold.seconds)} s" if hold.seconds < 100 else f"{round(hold.seconds / 60)} min"
    if hold.why == "pace":
        return f"held to its rate limit for {wait}"
    if hold.why == "failing":
        return f"a last resort for {wait} after repeated failures"
    cause = {"quota": "reaching its limit", "blocked": "a block"}.get(hold.kind, "an error")
    return f"cooling down for {wait} after {cause}"


def skipped(candidate: Candidate, hold: Hold) -> Failure:
    message = f"{candidate.id} was skipped: it is {describe(hold)}."
    return Failure(candidate.id, hold.kind, message, "Try again then.", hold.seconds, skipped=True)


def named_error(failures: Sequence[Failure], others: Sequence[str]) -> ForageError:
    """For backends that were asked for by name, and so had no fallback."""
    instead = f"Other backends available: {', '.join(others)}; or use auto." if others else ""
    if len({failure.backend for failure in failures}) > 1:
        return _all_failed(failures, instead)
    last = failures[-1]
    return ForageError(last.kind, last.message, _sentences(last.hint, instead), last.retry_after)


def chain_error(failures: Sequence[Failure], stopped_by: Failure | None) -> ForageError:
    if stopped_by is None:
        return _all_failed(failures, f"{remedies.command('backends')} shows how to set up each backend.")
    earlier = [failure for failure in failures if failure is not stopped_by]
    # A network error names only the host.
    who = f"{stopped_by.backend} failed: " if stopped_by.kind == "network" else ""
    message = who + stopped_by.message + (f" Also tried:{_listed(earlier)}" if earlier else "")
    way_on = f"Or name another backend: auto stops after `{stopped_by.kind}` (see search.fallback_on)."
    return ForageError(stopped_by.kind, message, _sentences(stopped_by.hint, way_on), stopped_by.retry_after)


def _all_failed(failures: Sequence[Failure], advice: str) -> ForageError:
    kind = Counter(failure.kind for failure in failures).most_common(1)[0][0]
    # These have a cause that the user can remove; the others' hints only say to try later.
    fixable = kind in ("network", "auth", "config", "refused", "missing_tool", "bad_request")
    waits = [failure.retry_after for failure in failures if failure.retry_after]
    wait = min(waits) if len(waits) == len(failures) else None
    first_hint = next(failure.hint for failure in failures if failure.kind == kind)
    remedy = first_hint if fixable else wait_hint(wait, "Try again later.")
    return ForageError(
        kind, f"No search backend answered:{_listed(failures)}", _sentences(remedy, advice), wait
    )


def _sentences(first: str, second: str) -> str:
    """A hint may end with an address, which the next sentence must not seem to continue."""
    return f"{first.rstrip('.')}. {second}".strip() if first else second


def _listed(failures: Sequence[Failure]) -> str:
    return "".join(f"\n- {failure.backend} ({failure.kind}): {failure.message}" for failure in failures)
