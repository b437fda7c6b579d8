"""From the model's chances to a first choice of blocks."""

from dataclasses import dataclass

import numpy as np

from forage.extraction.html.page import Page
from forage.extraction.html.selection.measures import measure
from forage.extraction.html.selection.model import Model, load


@dataclass(frozen=True)
class Verdict:
    """`confidence` is the F1 that the model expects of `keep`."""

    keep: list[bool]
    chances: list[float]
    confidence: float


def judge(page: Page, model: Model | None = None) -> Verdict:
    """Keeps the likeliest blocks, as many as make the expected F1 highest."""
    measures = measure(page)
    chance = (model or load()).chances(measures)
    order = np.argsort(-chance, kind="stable")
    mass = chance * measures.text.size
    expected = 2 * np.cumsum(mass[order]) / (np.cumsum(measures.text.size[order]) + mass.sum())
    best = int(expected.argmax())
    return Verdict((chance >= chance[order[best]]).tolist(), chance.tolist(), float(expected[best]))
