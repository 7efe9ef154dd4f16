"""Held-out predictions: repeated five-fold cross-validation by patient, or a second cohort."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..features.assays import PANEL
from ..features.combination import Combination, FeatureMatrix, Learnt, spell_sets
from ..features.counting import in_driver_gene
from ..features.duplicates import copies_in
from ..features.inputs import MUTATIONS
from ..features.registry import find_set
from ..features.tables import CLINICAL, with_learnt_tables
from ..models.assay_match import match_assay
from ..models.classifier import Classifier, Scaled, scale_rows
from ..models.panel_gaps import Gap, TrainedPanel, without_genes
from ..models.shared_genes import shared_gene_names
from ..runtime.parallel import in_parallel
from ..runtime.progress import Progress, silent
from ..stats.folds import patient_folds
from .labels import FOLDS, Labelled, with_labels
from .outcome import Outcome, Recipe, measure
from .stored import stored

EVIDENCE_FOR, EVIDENCE_AGAINST = 7, 3
MANY_CELLS = 12_000_000  # each fold copies the features, so beyond this only two run at once


@dataclass(frozen=True)
class HeldOut:
    probabilities: pd.DataFrame
    evidence: pd.DataFrame | None  # its `row` counts within the whole cohort


@dataclass(frozen=True)
class Experiment:
    """A recipe, the labelled samples that have its inputs, and the features that are the same in every fold."""

    labelled: Labelled
    combination: Combination
    recipe: Recipe
    layouts: Learnt
    fixed: Mapping[str, pd.DataFrame]
    sequenced: Cohort  # the mutations that the other features come from

    @classmethod
    def prepare(cls, labelled: Labelled, recipe: Recipe) -> "Experiment":
        recipe, combination = spelt(recipe, labelled), Combination.parse(recipe.feature_set, labelled.inputs)
        if CLINICAL + str(labelled.labels.name) in combination.sets:
            raise InputError(f"'{labelled.labels.name}' is the label, so it cannot be a feature too. Remove it.")
        labelled = with_inputs(labelled, combination).without_rare_classes(FOLDS)
        sets = {key: entry for key in combination.sets if (entry := find_set(key)).layout_only or not entry.learn}
        layouts = Combination(tuple(sets)).learn(labelled.cohort)
        fixed = {key: entry.compute(labelled.cohort, **layouts.get(key, {})) for key, entry in sets.items()}
        if empty := [sets[key].name for key, table in fixed.items() if not table.shape[1]]:
            raise InputError(f"{empty[0]} has no event that three samples share. Choose other feature sets.")
        # What is learnt in each fold comes from mutations alone, and cutting all would take longer than learning.
        cohort = labelled.cohort
        sequenced = Cohort(cohort.mutations, clinical=cohort.patients.to_frame("patient"), order=tuple(cohort.samples))
        if all(find_set(key).drivers_only for key in combination.sets if key not in fixed):
            sequenced = sequenced.keep_mutations(in_driver_gene(cohort.mutations))
        return cls(labelled, combination, recipe, layouts, fixed, sequenced)

    def features(self, training: np.ndarray) -> tuple[Learnt, FeatureMatrix]:
        """What the feature sets learn from the rows where `training` is true, and the features of every row."""
        learnt = dict(self.layouts)
        if learning := tuple(key for key in self.combination.sets if key not in self.fixed):
            learnt |= Combination(learning).learn(self.sequenced[training])
        return learnt, self.combination.compute(self.sequenced, learnt, self.fixed)

    def scale(self, features: FeatureMatrix, training: np.ndarray) -> Scaled:
        """The features of the rows where `training` is true, ready for the recipe's method."""
        labels, patients = self.labelled.labels[training], self.labelled.cohort.patients[training]
        return scale_rows(features, labels, patients, self.recipe.method, select=self.recipe.select)

    def fit(self, scaled: Scaled) -> Classifier:
        return Classifier.fit(scaled, self.recipe.method, self.recipe.seed)

    def hold_out(self, training: np.ndarray, test: np.ndarray, *, explain: bool = False) -> HeldOut:
        """Train on some rows and score others."""
        known, unknown = map(self.features(training)[1].rows, (training, test))
        scaled = self.scale(known, training)
        del known  # the fit needs its memory
        held_out = _score(self.fit(scaled), unknown, self.labelled.cohort.samples[test], explain=explain)
        if held_out.evidence is not None:
            held_out.evidence["row"] = np.flatnonzero(test)[held_out.evidence["row"]]
        return held_out

    def cross_validate(
        self,
        splits: Sequence[np.ndarray],
        progress: Progress,
        thin: Callable[[np.ndarray], np.ndarray] = np.asarray,
        *,
        explain: bool = False,
    ) -> Outcome:
        """Hold out each fold of each split in turn. `thin` chooses which of the other rows to train on."""

        def hold_out(task: tuple[int, int]) -> HeldOut:
            repeat, fold = task
            test = splits[repeat] == fold
            return self.hold_out(thin(~test), test, explain=explain and repeat == 0)

        tasks = list(product(range(len(splits)), range(FOLDS)))
        jobs = 2 if sum(table.size for table in self.fixed.values()) > MANY_CELLS else None
        tests = in_parallel(hold_out, tasks, progress, f"{self.recipe.name}, folds", jobs=jobs)
        repeats = [tests[start : start + FOLDS] for start in range(0, len(tests), FOLDS)]
        scheme = f"Five-fold cross-validation by patient, {len(splits)} repeat{'s' if len(splits) > 1 else ''}."
        return self.outcome(self.labelled, splits[0] + 1, repeats, *self.labelled.describe(), scheme)

    def outcome(
        self, tested: Labelled, folds: np.ndarray, repeats: Sequence[Sequence[HeldOut]], *notes: str
    ) -> Outcome:
        """Join each repeat's folds, and measure them. A class that a fold never saw has probability 0 there."""
        classes, labels = sorted(self.labelled.labels.unique()), tested.labels
        joined = (pd.concat([test.probabilities for test in tests]) for tests in repeats)
        tables = [table.reindex(index=labels.index, columns=classes).fillna(0).astype(np.float32) for table in joined]
        evidence = [test.evidence for test in repeats[0] if test.evidence is not None]
        return Outcome(
            self.recipe.name,
            self.recipe.feature_set,
            self.recipe.method_name,
            " + ".join(self.combination.needs),
            (*notes, f"Features: {self.combination}.", self.recipe.describe()),
            pd.DataFrame({"label": labels, "fold": folds, "patient": pd.factorize(tested.cohort.patients)[0]}),
            tables[0],
            pd.concat(evidence).sort_values("row", kind="stable", ignore_index=True) if evidence else pd.DataFrame(),
            *measure(tables, labels, tested.cohort.patients),
        )


def spelt(recipe: Recipe, labelled: Labelled) -> Recipe:
    """The recipe with its sets named as results name them."""
    return replace(recipe, feature_set=spell_sets(recipe.feature_set, labelled.inputs))


def with_inputs(labelled: Labelled, combination: Combination) -> Labelled:
    """The samples that have every input of the combination. Not measured is not zero."""
    for need in combination.needs:
        labelled = labelled.keep(labelled.inputs.get(need, pd.Series(False, labelled.labels.index)), f"no {need}")
    return labelled


@stored
def cross_validate(
    labelled: Labelled, recipe: Recipe, *, progress: Progress = silent, explain: bool = False
) -> Outcome:
    """Score every sample with models that never saw its patient. `explain` adds the evidence for each call.

    >>> from tumorlens.core import evaluation, load_cohort
    >>> labelled = evaluation.label_cohort(load_cohort("sample_data/cohort"), "cancer_type")
    >>> cross_validate(labelled, Recipe("MS96")).calls.loc["SIM-001", ["label", "prediction"]].tolist()
    ['LUAD', 'LUAD']
    """
    progress(0, f"{recipe.name}: computing features")
    experiment = Experiment.prepare(labelled, recipe)
    splits = [shared_folds(labelled, experiment.labelled, recipe.seed + repeat) for repeat in range(recipe.repeats)]
    return experiment.cross_validate(splits, progress, explain=explain)


def shared_folds(labelled: Labelled, tested: Labelled, seed: int) -> np.ndarray:
    """The folds of `tested`: those of the whole cohort, so that feature sets share them, if they stay even."""

    def folds_of(group: Labelled) -> pd.Series:
        classes, patients = pd.factorize(group.labels, sort=True)[0], pd.factorize(group.cohort.patients, sort=True)[0]
        return pd.Series(patient_folds(classes, patients, FOLDS, seed), group.labels.index)

    shared = folds_of(labelled)[tested.labels.index]
    return (shared if shared.groupby(tested.labels).nunique().min() == FOLDS else folds_of(tested)).to_numpy()


@stored
def validate(labelled: Labelled, second: Cohort, label: str, recipe: Recipe, *, progress: Progress = silent) -> Outcome:
    """Train on all of one cohort and score a second, whose clinical column `label` names the same classes."""
    progress(0, f"{recipe.name}: training")
    experiment = Experiment.prepare(labelled, recipe)
    trained = experiment.labelled
    tested = _comparable(with_labels(with_learnt_tables(second, experiment.layouts), label), experiment)
    everyone = np.ones(len(trained.labels), bool)
    learnt, features = experiment.features(everyone)
    classifier = experiment.fit(experiment.scale(features, everyone))
    progress(0.9, f"{recipe.name}: scoring the second cohort")
    features = experiment.combination.compute(tested.cohort, learnt)
    for gap in _gaps(trained, tested):
        features = without_genes(features, tested.labels.index.isin(gap.samples), gap.genes)
    held_out = _score(classifier, features, tested.labels.index, explain=False)
    notes = " ".join(["Trained on:", *trained.describe()]), " ".join(["Tested on:", *tested.describe()])
    return experiment.outcome(tested, np.ones(len(tested.labels), int), [[held_out]], *notes)


def _comparable(second: Labelled, experiment: Experiment) -> Labelled:
    """The second cohort's samples on which the first one's model can fairly be tested."""
    first, total = experiment.labelled, len(second.labels)
    spelling = {name.casefold(): name for name in first.labels.unique()}
    second = replace(second, labels=second.labels.str.casefold().map(spelling).astype("str"))
    second = second.keep(second.labels.notna(), "class is not in the first cohort")
    seen = second.cohort.patients.isin(first.cohort.patients) | second.labels.index.isin(first.labels.index)
    second = second.keep(~seen, "patient is also in the first cohort")
    copies = second.labels.index.to_series().isin(copies_in(second.cohort, first.cohort))
    second = with_inputs(second.keep(~copies, "a duplicate of one in the first cohort"), experiment.combination)
    if MUTATIONS in experiment.combination.needs:
        too_small = [sample for gap in _gaps(first, second) if not gap.usable for sample in gap.samples]
        second = second.keep(~second.labels.index.to_series().isin(too_small), "its panel lacks most of the genes")
    if len(second.labels):
        cohort, inputs, _ = match_assay(second.cohort, first.assay, shared_gene_names(first.cohort))
        usable = experiment.combination.covers(inputs)
        second = replace(second, cohort=cohort).keep(usable, "too few calls, or another assay than the first cohort's")
    if not len(second.labels):
        reasons = " ".join(second.describe()[1:])
        raise InputError(f"None of the second cohort's {total:,} labelled samples can be tested. {reasons}")
    return second


def _gaps(first: Labelled, second: Labelled) -> list[Gap]:
    """The genes of the first cohort's panel that samples of the second were not sequenced for."""
    gaps = TrainedPanel.of(first.cohort).gaps(second.cohort) if first.assay == PANEL else ()
    return [gap for gap in gaps if len(gap.genes)]


def _score(classifier: Classifier, features: FeatureMatrix, samples: pd.Index, *, explain: bool) -> HeldOut:
    values = classifier.probabilities(features)
    evidence = classifier.evidence(features, values.argmax(axis=1), EVIDENCE_FOR, EVIDENCE_AGAINST) if explain else None
    return HeldOut(pd.DataFrame(values, samples, list(classifier.classes)), evidence)
