"""Fitting the network with PyTorch, and laying it out for `Network`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forage.extraction.html.selection.arrays import Floats, Rows
from forage.extraction.html.selection.features import SURROUNDINGS, surroundings
from forage.extraction.html.selection.network import LEAST_SAY, Network, squashed
from training.examples import Example

SEED = 7
_STATE, _MESSAGE, _LAST = 64, 8, 32
_ROUNDS, _PAGES_A_STEP, _RATE, _DECAY = 7, 12, 4e-3, 0.1
# The share of inputs hidden from a block, and from a whole page: a site's blocks are much alike.
_DROPOUT, _MASKS = 0.1, 4096
_SPREAD = 4
# Each round sees only some of a page's menus, and of a very long page.
_MENU_SHARE, _MOST_BLOCKS = 0.3, 300


@dataclass
class _Page:
    """`shown` is each block's chance of being in a round."""

    example: Example
    inputs: Rows
    runs: np.ndarray
    shown: Floats

    def sample(self, kept: np.ndarray, offset: int) -> tuple[np.ndarray, ...]:
        measures, before = self.example.measures, np.concatenate([[0], kept.cumsum()]) + offset
        return (
            self.inputs[kept],
            np.sqrt(measures.text.size[kept], dtype=np.float32),
            before[self.runs[kept]],
            np.unique(measures.twins[kept], return_inverse=True)[1] + offset,
            self.example.label[kept].astype(np.float32),
            (self.example.weight / self.shown)[kept].astype(np.float32),
        )


def _shown(example: Example) -> Floats:
    text = example.measures.text
    is_plain = (text.linked < 0.5 * text.size) | (text.size > 40)
    is_menu = np.convolve(is_plain, np.ones(5))[2:-2] == 0
    shown = np.where(is_menu, _MENU_SHARE, 1)
    return shown * min(1, _MOST_BLOCKS / shown.sum())


class _Layers(nn.Module):
    """The twin of `Network.chances`."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.read = nn.Linear(inputs, _STATE)
        self.speak = nn.Linear(_STATE, _MESSAGE)
        self.listen = nn.Linear(_STATE + (SURROUNDINGS + 1) * _MESSAGE, _STATE)
        self.weigh = nn.Linear(_STATE, _LAST)
        self.decide = nn.Linear(_LAST, 1)
        # Picking among masks drawn once is several times as quick as drawing new ones.
        self.masks = [(torch.rand(_MASKS, width) > _DROPOUT) / (1 - _DROPOUT) for width in (inputs, _STATE)]

    def forward(self, inputs: Tensor, voice: Tensor, runs: Tensor, twins: Tensor, page: Tensor) -> Tensor:
        if self.training:
            own, shared = torch.randint(_MASKS, page.shape), torch.randint(_MASKS, (_PAGES_A_STEP,))[page]
            inputs = inputs * self.masks[0].index_select(0, own) * self.masks[0].index_select(0, shared)
        state = self.read(inputs).relu()
        if self.training:
            state = state * self.masks[1].index_select(0, own)
        spoken = self.speak(state)
        say = (spoken[:, :1].sigmoid() + LEAST_SAY) * voice[:, None]
        messages = torch.cat([say, spoken[:, 1:].tanh() * say], 1)
        sums = functional.pad(messages.cumsum(0), (0, 0, 1, 0))
        in_runs = sums.index_select(0, runs[:, 1].flatten()) - sums.index_select(0, runs[:, 0].flatten())
        in_twins = torch.zeros_like(messages).index_add(0, twins, messages).index_select(0, twins)
        totals = torch.cat([in_runs.view(len(inputs), SURROUNDINGS, -1), in_twins[:, None]], 1)
        heard = (totals / (totals[:, :, :1] + 1)).flatten(1)
        state = state + self.listen(torch.cat([state, heard], 1)).relu()
        return self.decide(self.weigh(state).relu())[:, 0]


def _batch(pages: Sequence[_Page], random: np.random.Generator | None) -> list[Tensor]:
    parts, offset = [], 0
    for number, page in enumerate(pages):
        kept = random.random(len(page.shown)) < page.shown if random else page.shown > 0
        parts.append((*page.sample(kept, offset), np.full(kept.sum(), number)))
        offset += kept.sum()
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]


def fit_network(examples: Sequence[Example], features: Sequence[Rows], shares: Sequence[int]) -> Network:
    """One member is trained for each of `shares`, on that many of the examples."""
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    random = np.random.default_rng(SEED)
    sample = squashed(np.hstack([rows[:, one.rows] for one, rows in zip(examples, features, strict=True)]))
    mean, spread = sample.mean(axis=1), sample.std(axis=1) + 0.05
    pages = [
        _Page(
            example,
            np.ascontiguousarray(((squashed(rows).T - mean) / spread).clip(-_SPREAD, _SPREAD)),
            np.ascontiguousarray(surroundings(example.measures).transpose(2, 0, 1)),
            _shown(example),
        )
        for example, rows in zip(examples, features, strict=True)
    ]
    members = [_Layers(len(mean)) for _ in shares]
    for layers, share in zip(members, shares, strict=True):
        _descend(layers, pages[:share], random)
    network = _lay_out(members, mean, spread)

    inputs, voice, runs, twins, _, _, page = _batch(pages[:1], None)
    margins = torch.stack([layers.eval()(inputs, voice, runs, twins, page) for layers in members])
    expected = margins.sigmoid().mean(0).detach().numpy()
    first = examples[0].measures
    got = network.chances(features[0], first.text.size, surroundings(first), first.twins)
    np.testing.assert_allclose(got, expected, atol=1e-3)
    return network


def _descend(layers: _Layers, pages: list[_Page], random: np.random.Generator) -> None:
    steps = len(pages) // _PAGES_A_STEP
    optimiser = torch.optim.AdamW(layers.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, _ROUNDS * steps, pct_start=0.15)
    for _ in range(_ROUNDS):
        for chosen in random.permutation(len(pages))[: steps * _PAGES_A_STEP].reshape(steps, -1):
            inputs, voice, runs, twins, label, weight, page = _batch([pages[n] for n in chosen], random)
            margin = layers(inputs, voice, runs, twins, page)
            loss = functional.binary_cross_entropy_with_logits(margin, label, weight, reduction="sum")
            optimiser.zero_grad()
            (loss / _PAGES_A_STEP).backward()
            nn.utils.clip_grad_norm_(layers.parameters(), 1, foreach=True)
            optimiser.step()
            schedule.step()


def _lay_out(members: list[_Layers], mean: Rows, spread: Rows) -> Network:
    def arrays(name: str) -> Rows:
        layers = [getattr(member, name) for member in members]
        return torch.stack([torch.cat([one.weight.T, one.bias[None]]) for one in layers]).detach().numpy()

    weights = {name: np.ascontiguousarray(arrays(name)) for name, _ in members[0].named_children()}
    # The first layer takes over the scaling of its inputs.
    read = weights["read"]
    read[:, :-1] /= spread[:, None]
    read[:, -1] -= mean @ read[:, :-1]
    return Network((mean - _SPREAD * spread)[:, None], (mean + _SPREAD * spread)[:, None], **weights)
