"""Fit a `Network` with PyTorch, on several views of the patients outside one fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import nn
from torch.nn import functional

from tumorlens.core.cancer_types import organ_group
from tumorlens.core.models.reference.encoding import PASSENGERS, STEPS, TABLED, Token, encode, split_key
from tumorlens.core.models.reference.network import Network, look_up
from tumorlens.core.models.reference.tendencies import tendency_scores

from .cohorts import CLASSES
from .enrichment import learn_tables
from .library import Library
from .priors import clinic_tilt
from .views import View
from .vocabulary import learn_vocabulary

# Each block is scaled to this root total variance.
BLOCK_WEIGHTS = {
    "listed burden": 1, "listed changes": 1, "panel burden": 1, "panel changes": 1.3, "exome burden": 2.5,
    "exome changes": 5, "exome spectrum": 6, "genome burden": 2.5, "genome changes": 4, "genome density": 9,
    "genome spectrum": 10, "copy number": 5, "age": 1.5, PASSENGERS: 5, STEPS: 2,
}  # fmt: skip
RAREST_SHARE = 2e-4  # of a class that a stratum lacks


@dataclass(frozen=True)
class Settings:
    members: int = 1
    units: int = 384
    hidden_units: int = 256
    passes: int = 32  # over one view each
    batch: int = 768
    learning_rate: float = 5e-3
    token_rate: float = 1.5e-2
    weight_decay: float = 0.1
    token_decay: float = 2.5
    dropout: float = 0.35
    token_dropout: float = 0.08
    number_dropout: Mapping[str, float] = field(default_factory=lambda: {"copy number": 0.25})
    noise: Mapping[str, float] = field(
        default_factory=lambda: {"genome spectrum": 0.22, "exome spectrum": 0.17, "exome changes": 0.4}
    )
    tables_hidden: float = 0.25
    smoothing: float = 0.004
    eps: float = 1e-5
    organ_weight: float = 0.3
    block_weights: Mapping[str, float] = field(default_factory=lambda: BLOCK_WEIGHTS)


class Batch(NamedTuple):
    tokens: torch.Tensor
    starts: torch.Tensor
    weights: torch.Tensor
    blocks: dict[str, tuple[torch.Tensor, torch.Tensor]]
    truth: torch.Tensor
    offsets: torch.Tensor


@dataclass(frozen=True)
class Lessons:
    """All that is learnt before the weights, and the views in its terms."""

    learnt: dict[str, np.ndarray]  # vocabulary, centres and tables
    emphasis: np.ndarray  # by token
    scales: dict[str, float]
    batches: list[list[Batch]]  # by view


def prepare(library: Library, views: Sequence[View], held_out: int | None, batch: int) -> Lessons:
    """From the patients outside the `held_out` fold."""
    emphasis = learn_vocabulary(library, views[0], held_out)
    learnt, tables = {"vocabulary": emphasis.index.to_numpy()}, {}
    tcga = library.real["tcga"]
    blocks = encode(tcga, library.lexicon.cancer_genes).blocks
    for name in TABLED:
        facts = tcga.facts.iloc[blocks[name].rows]
        kept = np.flatnonzero(facts["fold"] != held_out)
        known = library.densities.by_gene() if name == PASSENGERS else None
        *tables[name], learnt[f"{name} table"] = learn_tables(name, blocks[name].values[kept], facts.iloc[kept], known)
    offsets = prior_offsets(pd.concat(view.facts[view.facts["fold"] != held_out] for view in views))
    scales, batches, rng = {}, [], np.random.default_rng(0)
    for view in views:
        order = rng.permutation(np.flatnonzero(view.facts["fold"] != held_out))
        place = np.full(view.encoded.size, -1)
        place[order] = np.arange(len(order))
        numbers = {}
        for name, (rows, values) in view.encoded.blocks.items():
            kept = np.argsort(place[rows])[(place[rows] < 0).sum() :]
            values = values[kept]
            if name in TABLED:
                values = _cross_fitted(name, values, view.facts["group"].to_numpy()[rows[kept]], tables[name])
            if name not in scales:
                learnt[f"{name} centre"], scales[name] = values.mean(axis=0), 1 / np.sqrt(values.var(axis=0).sum())
            numbers[name] = place[rows[kept]], ((values - learnt[f"{name} centre"]) * scales[name]).astype(np.float32)
        facts = view.facts.iloc[order]
        priors = offsets.loc[facts["stratum"]].to_numpy() - np.outer(facts["tilt"], clinic_tilt(library))
        batches.append([*_batches(view, order, emphasis, numbers, priors, batch)])
    return Lessons(learnt, emphasis.to_numpy(), scales, batches)


def prior_offsets(facts: pd.DataFrame) -> pd.DataFrame:
    """Strata by classes: the log of each class's share.

    Added to the scores in training, it leaves the network to learn evidence, and not which cohort had which types.
    """
    shares = pd.crosstab(facts["stratum"].to_numpy(), facts["label"].to_numpy(), normalize="index")
    return np.log(shares.reindex(columns=CLASSES, fill_value=0) + RAREST_SHARE).astype(np.float32)


def fit_network(lessons: Lessons, settings: Settings, seed: int) -> Network:
    """Members differ in their first weights, their dropout and the order of the views."""
    torch.set_flush_denormal(True)
    members = []
    for member in range(settings.members):
        torch.manual_seed(100 * seed + member)
        members.append(_Member(lessons, settings))
        order = torch.randperm(len(lessons.batches)).tolist()
        members[-1].fit([batch for view in islice(cycle(order), settings.passes) for batch in lessons.batches[view]])
    states = [{name: value.numpy() for name, value in member.state_dict().items()} for member in members]
    tokens = np.hstack([state["tokens.weight"] for state in states]) * lessons.emphasis[:, None]
    scales = np.abs(tokens).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
    arrays = lessons.learnt | {"token weights": np.rint(tokens / scales).astype(np.int8), "token scales": scales}
    for name, scale in lessons.scales.items():
        weights = np.hstack([state[f"blocks.{name}.weight"].T for state in states])
        arrays[f"{name} weights"] = weights * np.float32(scale * settings.block_weights[name])
    for name in ("hidden", "output", "direct"):
        arrays[f"{name} weights"] = np.stack([state[f"{name}.weight"].T for state in states])
    for name in ("hidden", "output"):
        arrays[f"{name} bias"] = np.stack([state[f"{name}.bias"][None] for state in states])
    return Network(arrays)


def _cross_fitted(name: str, counts: sparse.csr_array, groups: np.ndarray, tables: list[np.ndarray]) -> np.ndarray:
    scores = np.empty((len(groups), tables[0].shape[1]), np.float32)
    for group, table in enumerate(tables):
        scores[groups == group] = tendency_scores(name, counts[np.flatnonzero(groups == group)], table)
    return scores


def _batches(
    view: View,
    order: np.ndarray,
    emphasis: pd.Series,
    numbers: Mapping[str, tuple[np.ndarray, np.ndarray]],
    offsets: np.ndarray,
    size: int,
) -> Iterator[Batch]:
    encoded, facts = view.encoded, view.facts.iloc[order]
    columns, known = look_up(emphasis.index.to_numpy(), encoded.keys)
    weights = encoded.weights * emphasis.to_numpy()[columns]
    tokens = sparse.csr_array((weights[known], (encoded.rows[known], columns[known])))[order]
    truth = torch.tensor(pd.Index(CLASSES).get_indexer(facts["label"]))
    priors = torch.tensor(offsets, dtype=torch.float32)
    for first in range(0, len(order) - size + 1, size):
        part, blocks = tokens[first : first + size], {}
        for name, (rows, values) in numbers.items():
            low, high = np.searchsorted(rows, [first, first + size])
            blocks[name] = torch.tensor(rows[low:high] - first), torch.from_numpy(values[low:high])
        indices, starts = (torch.tensor(x, dtype=torch.int64) for x in (part.indices, part.indptr[:-1]))
        yield Batch(
            indices, starts, torch.tensor(part.data), blocks, truth[first : first + size], priors[first : first + size]
        )


class _Member(nn.Module):
    def __init__(self, lessons: Lessons, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.context = (
            int((split_key(lessons.learnt["vocabulary"])[0] <= Token.SITE).sum()) - 1
        )  # the last token that is never dropped
        self.tokens = nn.EmbeddingBag(len(lessons.learnt["vocabulary"]), settings.units, mode="sum")
        widths = {name: len(lessons.learnt[f"{name} centre"]) for name in lessons.scales}
        self.blocks = nn.ModuleDict(
            {name: nn.Linear(width, settings.units, bias=False) for name, width in widths.items()}
        )
        for weights in (self.tokens.weight, *self.blocks.parameters()):
            nn.init.normal_(weights, std=0.05)
        self.hidden = nn.Linear(settings.units, settings.hidden_units)
        self.output = nn.Linear(settings.hidden_units, len(CLASSES))
        self.direct = nn.Linear(settings.units, len(CLASSES), bias=False)
        organs = np.array([organ_group(label) for label in CLASSES])
        self.same_organ = torch.tensor(organs[:, None] == organs)
        # Drawing random numbers costs as much as the matrix products, so batches take theirs from pools.
        self.pools = {"noise": torch.randn(2**21)}

    def forward(self, batch: Batch) -> torch.Tensor:
        settings = self.settings
        weights = batch.weights * (
            torch.rand(len(batch.weights)) >= settings.token_dropout * (batch.tokens > self.context)
        )
        first = self.tokens(batch.tokens, batch.starts, weights)
        with torch.autocast("cpu", torch.bfloat16):
            rows, terms = [], []
            for name, (at, values) in batch.blocks.items():
                values = self._dropped(values * settings.block_weights[name], settings.number_dropout.get(name, 0))
                if name in settings.noise:
                    values = values + settings.noise[name] * self._from_pool("noise", values)
                if name in TABLED:
                    values = values * (torch.rand(len(at), 1) >= settings.tables_hidden)
                rows.append(at)
                terms.append(self.blocks[name](values))
            first = first.index_add(0, torch.cat(rows), torch.cat(terms).float())
            first = self._dropped(functional.silu(first.bfloat16()), settings.dropout)
            hidden = self._dropped(functional.silu(self.hidden(first)), settings.dropout / 2)
            return self.output(hidden).float() + self.direct(first)

    def fit(self, batches: Sequence[Batch]) -> None:
        settings = self.settings
        others = [value for name, value in self.named_parameters() if name != "tokens.weight"]
        groups: list[dict[str, Any]] = [
            {"params": [self.tokens.weight], "weight_decay": settings.token_decay},
            {"params": others},
        ]
        optimiser = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, eps=settings.eps, fused=True)
        rates = [settings.token_rate, settings.learning_rate]
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, rates, len(batches), pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
        )
        for batch in batches:
            scores = self(batch) + batch.offsets
            organ = -(scores.softmax(dim=1) * self.same_organ[batch.truth]).sum(dim=1).add(1e-9).log().mean()
            loss = functional.cross_entropy(scores, batch.truth, label_smoothing=settings.smoothing)
            optimiser.zero_grad()
            (loss + settings.organ_weight * organ).backward()
            optimiser.step()
            schedule.step()

    def _dropped(self, values: torch.Tensor, rate: float) -> torch.Tensor:
        if not rate:
            return values
        name = f"{rate} {values.dtype}"
        if name not in self.pools:
            self.pools[name] = ((torch.rand(2**21) >= rate) / (1 - rate)).to(values.dtype)
        return values * self._from_pool(name, values)

    def _from_pool(self, name: str, like: torch.Tensor) -> torch.Tensor:
        start = int(torch.randint(len(self.pools[name]) - like.numel(), ()))
        return self.pools[name][start : start + like.numel()].view(like.shape)
