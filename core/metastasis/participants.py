"""Who takes part in an analysis, and as what."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort, among, as_text
from ..errors import InputError
from ..features.duplicates import find_duplicates
from ..io.text.columns import listed
from .clinical import (
    check_clinical_matches,
    counted,
    find_m_stage,
    find_type_column,
    had_event_within,
    m_stage,
    matching,
)
from .inputs import EXPRESSION, Matrix, choose_inputs, coverage
from .methods import DEFAULT_METHOD

AUTO = "auto"
ONE_GROUP = "All"
KNOWN_POSITIVE = "known to be metastatic"
MIN_POSITIVES = 5
MIN_PER_TYPE = 10
MAX_CELLS = 400_000_000


@dataclass(frozen=True)
class Design:
    """What to learn, and how.

    The known positives have one of `positive_values` in `positive_column`. Or, given `within`, that column is a
    follow-up status, and they had their event by that time. They stay out of every test against follow-up, so no
    patient's outcome is both learnt from and tested on.

    >>> Design("m_stage", ("M1",)).positives
    'm_stage = M1'
    >>> Design("dmfs_event", within=("dmfs_days", 730)).positives
    'dmfs_event by dmfs_days = 730'
    """

    positive_column: str
    positive_values: tuple[str, ...] = ()
    group: str | None = AUTO  # the column of cancer types: found by its name, given, or None for one type
    inputs: tuple[str, ...] = ()  # "expression" or DNA feature sets; chosen from the cohort if empty
    method: str = DEFAULT_METHOD
    settings: Mapping[str, Any] = field(default_factory=dict)
    folds: int = 10
    repeats: int | None = None  # splits whose scores are averaged; by default 3 where that is quick, else 1
    seed: int = 0
    within: tuple[str, float] | None = None  # a column of follow-up times, and a limit in its unit

    def __post_init__(self) -> None:
        values = self.positive_values
        object.__setattr__(self, "positive_values", tuple(map(str, [values] if np.isscalar(values) else values)))
        if bool(self.positive_values) == bool(self.within):
            raise InputError("Give either the values that mark a known positive, or a time within which events do.")

    @property
    def positives(self) -> str:
        """Who is a known positive, in a few words."""
        if self.within:
            return f"{self.positive_column} by {self.within[0]} = {self.within[1]:g}"
        return f"{self.positive_column} = {' or '.join(self.positive_values)}"


@dataclass(frozen=True, eq=False)
class Participants:
    """The samples that a design scores, with their features."""

    people: pd.DataFrame  # indexed by sample: patient, group, positive, and why it is set_aside in survival tests
    left_out: pd.Series  # the reason for each sample that gets no score
    matrix: Matrix
    group_column: str | None
    notes: tuple[str, ...]


def prepare(cohort: Cohort, design: Design) -> Participants:
    """Check a design against a cohort, and choose the samples and inputs."""
    check_clinical_matches(cohort)
    covered = coverage(cohort)
    inputs = choose_inputs(covered, design.inputs)
    if cohort.expression.size > MAX_CELLS:
        raise InputError(f"The expression matrix has over {MAX_CELLS:,} values. Keep fewer genes or samples.")
    if design.within:
        positive = had_event_within(cohort, design.within[0], design.positive_column, design.within[1])
    else:
        positive = matching(cohort.column(design.positive_column), design.positive_values)
    cohort, notes = with_duplicates_merged(cohort)
    group_column = find_type_column(cohort) if design.group == AUTO else design.group
    people, left_out = take_part(cohort, covered[list(inputs)], group_column)
    small = people.groupby("group")["patient"].transform("nunique") < MIN_PER_TYPE
    left_out = pd.concat([left_out, pd.Series(f"type with fewer than {MIN_PER_TYPE} patients", people.index[small])])
    people = people.assign(positive=positive)[~small].sort_index()  # so that the files' order changes nothing
    _check_contrast(people, left_out)
    people["set_aside"] = why_set_aside(cohort, people, positive, design.positive_column)
    matrix = Matrix(cohort, people.index, inputs)
    if matrix.shared_genes:
        notes.append(matrix.shared_genes.note)
    if group_column is None:
        notes.append("No column of cancer types is in use, so all patients are taken to have one type.")
    if barren := [name for name, any_ in people.groupby("group")["positive"].any().items() if not any_]:
        notes.append(f"No known positives in {listed(barren)}: these are scored by what other types teach.")
    if matrix.linear:
        notes.append("Expression looks like counts or TPM, so each sample was scaled by its upper quartile.")
    return Participants(people, left_out, matrix, group_column, tuple(notes))


def with_duplicates_merged(cohort: Cohort) -> tuple[Cohort, list[str]]:
    """The cohort with one tumour's several names as one patient, and a note if there were any."""
    if len(cohort.samples) < 2:
        return cohort, []
    duplicates = find_duplicates(cohort)
    return duplicates.merged(cohort), [duplicates.note] if duplicates.note else []


def once_each(people: pd.DataFrame) -> pd.Series:
    """Which samples are their patient's first. A test counts only those."""
    return ~people["patient"].duplicated()


def for_follow_up(cohort: Cohort, scores: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows of `scores` that have a potential, with what `assess_survival` needs, and a note on duplicates."""
    cohort, notes = with_duplicates_merged(cohort)
    people = scores[scores["potential"].notna()].assign(patient=cohort.patients)
    return people.assign(set_aside=why_set_aside(cohort, people, pd.Series(False, cohort.samples), None)), notes


def take_part(cohort: Cohort, covered: pd.DataFrame, group_column: str | None) -> tuple[pd.DataFrame, pd.Series]:
    """The patient and group of each sample that has a type and every input, and the reason for each other sample."""
    groups = as_text(cohort.column(group_column)) if group_column else pd.Series(ONE_GROUP, cohort.samples)
    reasons = pd.Series(np.nan, cohort.samples, "str").mask(groups.isna(), "no cancer type")
    for name, has_it in covered.items():
        reasons = reasons.mask(~has_it, f"no data for {name}")
    if EXPRESSION in covered:
        unusable = ~covered[EXPRESSION] & among(cohort.samples, cohort.expression.index)
        reasons = reasons.mask(unusable, "expression is mostly blank, or the same for every gene")
    people = pd.DataFrame({"patient": cohort.patients, "group": groups})
    return people[reasons.isna()], reasons.dropna()


def why_set_aside(cohort: Cohort, people: pd.DataFrame, positive: pd.Series, column: str | None) -> pd.Series:
    """Why a sample cannot test the score: its patient is metastatic, or is not M0 in a type that is staged."""
    reasons = pd.Series(np.nan, people.index, "str")
    if stage_column := find_m_stage(cohort, column):
        stage = m_stage(cohort.column(stage_column))
        positive = positive | (stage == "m1")
        m0 = stage[people.index] == "m0"
        reasons = reasons.mask(~m0 & m0.groupby(people["group"]).transform("any"), "M stage not M0")
    return reasons.mask(people["patient"].isin(cohort.patients[positive]), KNOWN_POSITIVE)


def _check_contrast(people: pd.DataFrame, left_out: pd.Series) -> None:
    mixed = people[people.groupby("group")["positive"].transform("nunique") == 2]
    metastatic = mixed.groupby("patient")["positive"].any()
    known, unlabelled = int(metastatic.sum()), int((~metastatic).sum())
    if min(known, unlabelled) < MIN_POSITIVES:
        dropped = f" Left out: {counted(left_out.value_counts().to_dict())}." if len(left_out) else ""
        raise InputError(
            f"Learning needs at least {MIN_POSITIVES} known positives and {MIN_POSITIVES} unlabelled patients in "
            f"types that have both, but there are {known} and {unlabelled}.{dropped} "
            "Check the positive value and the column of cancer types."
        )
