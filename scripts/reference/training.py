"""Fit a `Network` with PyTorch, hiding inputs at random so that one set of weights serves every combination."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn

from core.features.inputs import CLASSES, COPY_NUMBER, MUTATIONS, SPECTRUM
from core.models.reference.encoding import PANEL_GENES, Block, by_input
from core.models.reference.network import Network

View = tuple[list[Block], pd.DataFrame]  # the samples' features under one perturbation, and the inputs each has
BATCH = 256
FEW_FEATURES = 60  # blocks this small get no input dropout


@dataclass(frozen=True)
class Settings:
    block_weights: Mapping[str, float]  # each block is scaled to this root total variance
    members: int
    units: int
    epochs: int
    views: int
    input_dropout: float
    mutations_shown: float = 0.95  # the chance, when copy number is hidden
    hidden_units: int = 192
    hidden_dropout: float = 0.4
    weight_decay: float = 0.7
    learning_rate: float = 2e-3


def fit_network(views: Iterable[View], truth: np.ndarray, classes: int, settings: Settings, seed: int) -> Network:
    """Train on several views of the same samples. The first view sets the centring and scaling."""
    torch.set_flush_denormal(True)
    views = iter(views)
    first, present = next(views)
    inputs = list(present.columns)
    centres, scales = _standardise(first, present, settings)
    features = {name: torch.empty(settings.views, len(truth), len(centres[name])) for name in inputs}
    has = torch.empty(settings.views, len(truth), len(inputs))
    for number in range(settings.views):
        blocks, present = next(views) if number else (first, present)
        has[number] = torch.tensor(present.to_numpy(np.float32))
        for name, values in by_input(blocks).items():
            features[name][number] = torch.from_numpy(np.nan_to_num((values - centres[name]) * scales[name]))
    droppable = by_input(
        [Block("", b.input, np.full((1, len(b.topics)), len(b.topics) > FEW_FEATURES), ()) for b in first]
    )
    members = []
    for member in range(settings.members):
        torch.manual_seed(seed * 100 + member)
        members.append(_Member({name: len(centres[name]) for name in inputs}, classes, settings))
        members[-1].fit(features, has, torch.tensor(truth), droppable)
    return _export(members, centres, scales)


def _standardise(blocks: list[Block], present: pd.DataFrame, settings: Settings) -> tuple[dict[str, np.ndarray], ...]:
    centres, scales = [], []
    for block in blocks:
        values = block.values[present[block.input].to_numpy()]
        scale = settings.block_weights[block.name] / np.sqrt(values.var(axis=0, dtype=float).sum())
        centres.append(Block("", block.input, values.mean(axis=0, dtype=float), ()))
        scales.append(Block("", block.input, np.full(values.shape[1], scale), ()))
    return by_input(centres), by_input(scales)


class _Member(nn.Module):
    def __init__(self, widths: Mapping[str, int], classes: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        first = {name: nn.Linear(width, settings.units) for name, width in widths.items()}
        self.first = nn.ModuleDict(first)
        for layer in first.values():
            nn.init.normal_(layer.weight, std=0.03)
            nn.init.zeros_(layer.bias)
        self.hidden = nn.Linear(settings.units, settings.hidden_units)
        self.output = nn.Linear(settings.hidden_units, classes)

    def forward(self, first_layer: torch.Tensor) -> torch.Tensor:
        values = self.hidden(_dropout(nn.functional.silu(first_layer), self.settings.hidden_dropout))
        return self.output(_dropout(nn.functional.silu(values), self.settings.hidden_dropout / 2))

    def fit(
        self,
        features: Mapping[str, torch.Tensor],
        has: torch.Tensor,
        truth: torch.Tensor,
        droppable: Mapping[str, np.ndarray],
    ) -> None:
        settings = self.settings
        steps = settings.epochs * (len(truth) // BATCH)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=settings.weight_decay, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, settings.learning_rate, steps, pct_start=0.15)
        # Drawing dropout masks costs as much as the matrix products, so batches take theirs from one pool.
        masks = {
            name: torch.where(
                torch.tensor(wide) > 0, _dropout(torch.ones(8 * BATCH, wide.size), settings.input_dropout), 1
            )
            for name, wide in droppable.items()
        }
        for _ in range(settings.epochs):
            for rows in torch.randperm(len(truth)).split(BATCH)[: len(truth) // BATCH]:
                view, start = torch.randint(len(has), rows.shape), int(torch.randint(7 * BATCH, ()))
                parts = [
                    layer(features[name][view, rows] * masks[name][start : start + BATCH])
                    for name, layer in self.first.items()
                ]
                shown = has[view, rows] * torch.stack([self._shown(copy_number=x) for x in (False, True)])
                scores = self(torch.einsum("kbi,ibu->kbu", shown, torch.stack(parts)).flatten(0, 1))
                optimiser.zero_grad()
                nn.functional.cross_entropy(scores, truth[rows].repeat(2), label_smoothing=0.05).backward()
                optimiser.step()
                schedule.step()

    def _shown(self, *, copy_number: bool) -> torch.Tensor:
        """Which inputs each sample of a batch shows. Every batch is seen with copy number and without."""
        chances = {MUTATIONS: 0.85 if copy_number else self.settings.mutations_shown, COPY_NUMBER: float(copy_number)}
        shown = {name: torch.rand(BATCH) < chances.get(name, 0.45) for name in self.first}
        if SPECTRUM in shown and not copy_number:
            shown[SPECTRUM] |= ~shown[MUTATIONS]
        for name in {CLASSES, PANEL_GENES} & set(shown):
            shown[name] &= shown[MUTATIONS]
        return torch.stack(list(shown.values()), dim=1).float()


def _dropout(values: torch.Tensor, rate: float) -> torch.Tensor:
    return values * ((torch.rand_like(values) >= rate) / (1 - rate))


def _export(members: list[_Member], centres: Mapping[str, np.ndarray], scales: Mapping[str, np.ndarray]) -> Network:
    states = [{name: value.numpy() for name, value in member.state_dict().items()} for member in members]
    arrays = {}
    for name, centre in centres.items():
        arrays[f"{name} centre"] = centre
        arrays[f"{name} weights"] = (
            np.hstack([state[f"first.{name}.weight"].T for state in states]) * scales[name][:, None]
        )
        arrays[f"{name} bias"] = np.hstack([state[f"first.{name}.bias"] for state in states])
    for name in ("hidden", "output"):
        arrays[f"{name} weights"] = np.stack([state[f"{name}.weight"].T for state in states])
        arrays[f"{name} bias"] = np.stack([state[f"{name}.bias"][None] for state in states])
    return Network(arrays)
