"""What a tool gives back, alone or in a batch."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from forage.config.sections import BUDGET_LIMITS
from forage.core import ForageError, Image, one_line
from forage.runtime.call import Call

T = TypeVar("T")
_LABEL_CHARS = 80
_SEPARATOR = "\n\n"


@dataclass(frozen=True)
class Outcome:
    """`text` is what the model sees. `notes` are in it too, and repeated here for drawing.

    `result` is what the Python API returns; a batch has none.
    """

    text: str
    structured: dict[str, Any]
    images: tuple[Image, ...] = ()
    notes: tuple[str, ...] = ()
    result: Any = None


async def each(
    call: Call, items: Sequence[str], work: Callable[[str], Awaitable[T]], at_once: int
) -> list[T | ForageError]:
    """One failure does not lose the others. When all fail, raises with every reason."""
    slots = asyncio.Semaphore(at_once)

    async def attempt(item: str) -> T | ForageError:
        try:
            with call.reporting():
                async with slots:
                    return await work(item)
        except ForageError as error:
            return error

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(attempt(item)) for item in items]
    results = [task.result() for task in tasks]
    errors = [result for result in results if isinstance(result, ForageError)]
    if len(errors) == len(results):
        reasons = (f"{_label(i, items)} {one_line(error.message, 600)}" for i, error in enumerate(errors))
        raise ForageError(errors[0].kind, "\n".join([f"All {len(errors)} failed.", *reasons]), errors[0].hint)
    return results


def share_of(budget: int, items: Sequence[str]) -> int:
    """Each part's budget, once the labels are paid for."""
    labels = sum(len(_label(index, items)) + 1 + len(_SEPARATOR) for index in range(len(items)))
    share = (budget - labels) // len(items)
    if share < BUDGET_LIMITS[0]:
        raise ForageError(
            "bad_request",
            f"A budget of {budget:,} characters is too small for {len(items)} results.",
            f"Ask for fewer, or raise `max_chars` to {labels + BUDGET_LIMITS[0] * len(items)}.",
        )
    return share


def combined(
    key: str, items: Sequence[str], parts: Sequence[Outcome | ForageError], share: int | None
) -> Outcome:
    """`key` names an item, such as "url", in the result of a part that failed."""
    texts: list[str] = []
    results: list[Mapping[str, Any]] = []
    for index, part in enumerate(parts):
        if isinstance(part, ForageError):
            text = one_line(f"Failed ({part.kind}): {part}", share or 2000)
            results.append({key: items[index], "text": text, "error": part.as_dict()})
        else:
            text = part.text
            results.append(part.structured)
        texts.append(f"{_label(index, items)}\n{text}")
    text = _SEPARATOR.join(texts)
    return Outcome(
        text,
        {"text": text, "results": results},
        tuple(image for part in parts if isinstance(part, Outcome) for image in part.images),
    )


def _label(index: int, items: Sequence[str]) -> str:
    return f"[{index + 1}/{len(items)}] {one_line(items[index], _LABEL_CHARS)}"
