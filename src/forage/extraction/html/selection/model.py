"""The learned judge of blocks: linear models over words, then small networks.

`model.npz` holds plain arrays. `training/` rebuilds it, and docs/selection.md credits the data.
"""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.features import features, surroundings
from forage.extraction.html.selection.lexicon import Lexicon
from forage.extraction.html.selection.measures import Measures
from forage.extraction.html.selection.network import Network

PATH = Path(__file__).with_name("model.npz")
FORMAT = 2


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    network: Network

    def chances(self, measures: Measures) -> Floats:
        """For each block, the chance that it is main content."""
        rows = features(measures, self.lexicon.scores(measures))
        return self.network.chances(rows, measures.text.size, surroundings(measures), measures.twins)

    def save(self, path: Path) -> None:
        np.savez(
            path, allow_pickle=False, format=np.array(FORMAT), **vars(self.lexicon), **vars(self.network)
        )


@cache
def load(path: Path = PATH) -> Model:
    with np.load(path, allow_pickle=False) as arrays:
        if arrays["format"] != FORMAT:
            raise ValueError(f"{path} is in another format; rebuild it with `python -m training`.")
        return Model(
            Lexicon(*(arrays[field.name] for field in fields(Lexicon))),
            Network(*(arrays[field.name] for field in fields(Network))),
        )
