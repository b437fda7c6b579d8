"""From the model's chances to a first choice of blocks."""

from dataclasses import dataclass

import numpy as np

from forage.extraction.html.blocks import Kind
from forage.extraction.html.page import Page
from forage.extraction.html.selection.measures import measure
from forage.extraction.html.selection.model import Model, load

# In doubt more is kept. Around a dated story that stands out clearly, what is left is mostly clutter.
_DOUBTFUL, _LENIENT = 0.75, 0.42
_CLEAR, _STRICT = 0.85, 0.55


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
    confidence, least = float(expected[best]), chance[order[best]]
    if confidence < _DOUBTFUL:
        least = min(least, _LENIENT * confidence)
    elif confidence > _CLEAR and page.metadata.date and Kind.CODE not in measures.text.kind:
        least = max(least, _STRICT)
        chance[measures.text.teasers & (measures.text.kind == Kind.TEXT) & (chance < chance.max())] = 0
    return Verdict((chance >= least).tolist(), chance.tolist(), confidence)
