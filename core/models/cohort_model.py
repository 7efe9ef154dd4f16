"""A model trained on the user's own cohort."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..errors import InputError
from ..estimators.kernel import KernelScorer
from ..estimators.novelty import Novelty
from ..features.assays import PANEL
from ..features.combination import Combination, FeatureMatrix, Learnt
from ..features.inputs import CLASSES, MUTATIONS, SPECTRUM
from ..features.mutation_types import mutation_counts
from ..features.spectrum import spectrum_counts
from ..features.tables import MUTATED_GENES, with_learnt_tables
from ..genome import gene_table
from .assay_match import match_assay
from .classifier import METHODS, Classifier
from .interface import Scores
from .panel_gaps import Gap, TrainedPanel, without_genes
from .profiles import Profiles
from .saved import SavedModel
from .scaling import Scaling
from .shared_genes import saved_genes

MOST_NOVELTY = 0.9  # of a confident call
SHARING_NOTE = (
    "The file holds the training samples' feature values, without names, so guard it like the cohort itself. "
    "A model of the default method holds none."
)
_HALF_PRECISION = ("rows", "landmarks", "centres")


@dataclass(frozen=True)
class Member:
    """The classifier for one combination of inputs, with what cross-validation measured of it."""

    combination: Combination
    learnt: Learnt
    classifier: Classifier
    accuracy: float
    threshold: float  # the least probability of a confident call
    precision: Mapping[str, float]
    novelty: Novelty | None = None  # version 0.2.0 saved none

    @property
    def inputs_used(self) -> str:
        return " + ".join(self.combination.needs)

    def features(self, cohort: Cohort, gaps: list[Gap]) -> FeatureMatrix:
        features = self.combination.compute(cohort, self.learnt)
        for gap in gaps:
            if len(gap.genes):
                features = without_genes(features, among(cohort.samples, gap.samples), gap.genes)
        return features


class _Routing(NamedTuple):
    cohort: Cohort  # as the model should see it
    member: pd.Series  # each sample's; -1 for none
    notes: pd.Series
    gaps: list[Gap]


@dataclass(frozen=True)
class CohortModel:
    """The first member whose inputs a tumour has answers for it. `assay` is the kind that the training cohort had.

    `evaluation.train_model` makes one, and `predict(tumours, model=...)` applies it.
    """

    KIND: ClassVar[str] = "cohort"

    description: str
    method: str
    assay: str
    classes: tuple[str, ...]
    members: tuple[Member, ...]
    profiles: Profiles
    genes: tuple[str, ...] | None = None  # if it was trained on mixed assays, the only genes that it reads
    panel: TrainedPanel | None = None

    @property
    def holds_training_rows(self) -> bool:
        """Whether the saved file has each training sample's feature values, though not its name."""
        return isinstance(self.members[0].classifier.scorer, KernelScorer)

    def score(self, cohort: Cohort) -> Scores:
        cohort, choice, notes, gaps = self._route(cohort)
        probabilities = pd.DataFrame(np.nan, cohort.samples, list(self.classes))
        confident, inputs_used = pd.Series(False, cohort.samples), pd.Series("", cohort.samples)
        novelty = pd.Series(np.nan, cohort.samples)
        for number, member in enumerate(self.members):
            if (chosen := (choice == number).to_numpy()).any():
                samples, classifier = cohort.samples[chosen], member.classifier
                own = cohort if chosen.all() else cohort[chosen]
                features = member.features(own, gaps)
                answer = pd.DataFrame(classifier.probabilities(features), samples, list(classifier.classes))
                probabilities.loc[samples] = answer.reindex(columns=list(self.classes), fill_value=0.0)
                confident[samples] = answer.max(axis=1) >= member.threshold
                inputs_used[samples] = member.inputs_used
                if member.novelty:
                    scaled, called = classifier.scaling.apply(features.values), answer.to_numpy().argmax(axis=1)
                    novelty[samples] = member.novelty.of(scaled, called, log_counts(own, member.combination))
        is_novel = confident & (novelty > MOST_NOVELTY)
        notes[is_novel] += " It is unlike the training tumours of that class, and may be of none that the model knows."
        confident &= ~is_novel
        for gap in gaps:
            confident[gap.samples] &= ~(
                gap.doubtful & inputs_used[gap.samples].str.contains(f"{MUTATIONS}|{MUTATED_GENES}")
            )
        return Scores(probabilities, confident, inputs_used, notes.str.strip(), novelty.to_frame("novelty"))

    def evidence(self, tumour: Cohort, label: str) -> pd.Series:
        tumour, choice, _, gaps = self._route(tumour)
        member = self.members[choice.iloc[0]]
        if choice.iloc[0] < 0 or label not in member.classifier.classes:
            return pd.Series(dtype=float)
        wanted = np.array([member.classifier.classes.index(label)])
        return member.classifier.evidence(member.features(tumour, gaps), wanted, 20, 20).set_index("feature")["weight"]

    def precision(self, label: str, inputs_used: str) -> float | None:
        return next((member.precision.get(label) for member in self.members if member.inputs_used == inputs_used), None)

    def _route(self, cohort: Cohort) -> _Routing:
        best = self.members[0]
        reads_mutations = {MUTATIONS, MUTATED_GENES} & set(best.combination.needs)
        gaps = list(self.panel.gaps(cohort)) if self.panel and reads_mutations else []
        cohort, inputs, notes = match_assay(with_learnt_tables(cohort, best.learnt), self.assay, self.genes)
        inputs = inputs.reindex(columns=inputs.columns.union(best.combination.needs), fill_value=False)
        for gap in gaps:
            used = gap.samples[inputs.loc[gap.samples, list(reads_mutations)].any(axis=1)]
            notes[used] = (notes[used] + f" {gap.note}").str.strip()
            inputs.loc[used, [MUTATIONS, CLASSES, SPECTRUM, MUTATED_GENES]] &= gap.usable
        covered = [member.combination.covers(inputs) for member in self.members]
        choice = pd.Series(np.select(covered, list(range(len(covered))), -1), cohort.samples)
        for sample in choice.index[choice != 0].difference(list(cohort.objections)):
            lacking = " and ".join(need for need in best.combination.needs if not inputs.at[sample, need])
            accuracies = f"{self.members[choice[sample]].accuracy:.0%} rather than {best.accuracy:.0%}"
            effect = "cannot answer" if choice[sample] < 0 else f"has a cross-validated accuracy of {accuracies}"
            notes[sample] = f"{notes[sample]} Without {lacking}, the model {effect}.".strip()
        return _Routing(cohort, choice, notes, gaps)

    def to_saved(self) -> SavedModel:
        if self.method not in METHODS:
            raise InputError("A model of your own estimator cannot be saved, as a saved model holds no code.")
        arrays = self.profiles.to_arrays(self.classes)
        members = []
        for number, member in enumerate(self.members):
            classifier = member.classifier
            holders = {"scaling": classifier.scaling, "scorer": classifier.scorer, "novelty": member.novelty}
            groups = {name: _arrays(holder) for name, holder in holders.items() if holder} | dict(member.learnt)
            arrays |= {f"{number}/{group}/{name}": array for group in groups for name, array in groups[group].items()}
            arrays[f"{number}/is_flag"] = classifier.is_flag
            members.append(
                {"sets": member.combination.sets, "classes": classifier.classes, "features": _blank_features(member)[1]}
                | {"accuracy": member.accuracy, "threshold": member.threshold, "precision": member.precision}
            )
        manifest = {name: getattr(self, name) for name in ("description", "method", "assay", "classes", "genes")}
        if self.panel:
            manifest["panel"] = {"names": self.panel.names, "shares": self.panel.shares.round(5).to_dict()}
        return SavedModel(self.KIND, {**manifest, "members": members}, arrays)

    @classmethod
    def from_saved(cls, saved: SavedModel) -> "CohortModel":
        manifest, classes = saved.manifest, tuple(map(str, saved.manifest["classes"]))
        members = tuple(_open_member(saved, number) for number in range(max(1, len(manifest["members"]))))
        description, method, assay = (str(manifest[name]) for name in ("description", "method", "assay"))
        profiles = Profiles.from_arrays(saved.arrays, classes)
        return cls(description, method, assay, classes, members, profiles, saved_genes(manifest), _open_panel(manifest))


def log_counts(cohort: Cohort, combination: Combination) -> np.ndarray:
    """The logarithm of the number of mutations behind each sample's features; 0 if they come from none."""
    if MUTATIONS in combination.needs:
        return np.log1p(mutation_counts(cohort).to_numpy())
    if SPECTRUM in combination.needs:
        return np.log1p(spectrum_counts(cohort).sum(axis=1).to_numpy())
    return np.zeros(len(cohort.samples))


def _arrays(holder: Any) -> dict[str, np.ndarray]:
    arrays = {field.name: getattr(holder, field.name) for field in fields(holder)}
    return {name: array.astype(np.float16) if name in _HALF_PRECISION else array for name, array in arrays.items()}


def _blank_features(member: Member) -> tuple[FeatureMatrix, list[str]]:
    """The features of a tumour without data, and the names of those that the member reads."""
    mutations = Cohort().mutations
    blank = Cohort(mutations.assign(sample=mutations["sample"].cat.set_categories(["blank"])))
    features = member.combination.compute(blank, member.learnt)
    return features, features.names[member.classifier.scaling.columns].tolist()


def _open_panel(manifest: Mapping[str, Any]) -> TrainedPanel | None:
    if "panel" in manifest:
        shares = pd.Series(manifest["panel"]["shares"], dtype=float)
        return TrainedPanel(tuple(map(str, manifest["panel"]["names"])), shares[gene_table().loc[shares.index].index])
    if manifest["assay"] != PANEL and manifest.get("genes") is None:
        return None
    # Version 0.2.0 did not save its panel. The genes that it reads stand in, each called as often as it is long.
    lengths = gene_table()["coding_length"]
    lengths = lengths[lengths.index.isin(manifest.get("genes") or manifest["members"][0]["features"])]
    return TrainedPanel((), lengths / lengths.sum()) if 0 < len(lengths) < len(gene_table()) else None


def _open_member(saved: SavedModel, number: int) -> Member:
    """Rebuild a member, and check that it scores and that its features still mean what they did."""
    entry = saved.manifest["members"][number]

    def arrays_of(name: str) -> dict[str, np.ndarray]:
        prefix = f"{number}/{name}/"
        found = {key.removeprefix(prefix): array for key, array in saved.arrays.items() if key.startswith(prefix)}
        return {key: array.astype(np.float32) if array.dtype == np.float16 else array for key, array in found.items()}

    scaling, scorer = Scaling(**arrays_of("scaling")), METHODS[saved.manifest["method"]].scorer(**arrays_of("scorer"))
    classes = tuple(map(str, entry["classes"]))
    member = Member(
        Combination(tuple(entry["sets"])),
        {name: arrays for name in entry["sets"] if (arrays := arrays_of(name))},
        Classifier(classes, scaling, scorer, saved.arrays[f"{number}/is_flag"]),
        float(entry["accuracy"]),
        float(entry["threshold"]),
        {str(label): float(share) for label, share in entry["precision"].items()},
        Novelty(**arrays) if (arrays := arrays_of("novelty")) else None,
    )
    features, names = _blank_features(member)
    blank = replace(features, values=np.zeros_like(features.values))
    trial = member.classifier.probabilities(blank)
    novelty = (
        member.novelty.of(scaling.apply(blank.values), np.arange(len(classes)), np.ones(1)) if member.novelty else 0
    )
    fits = trial.shape == (1, len(classes)) and set(classes) <= set(saved.manifest["classes"])
    finite = all(np.isfinite(array).all() for array in (trial, novelty, scaling.centre, scaling.weight))
    if not (fits and finite and names == entry["features"]):
        raise ValueError("The arrays do not fit the manifest.")
    return member
