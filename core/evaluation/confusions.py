"""Why one class is mistaken for another: which of its samples are, and what they share with the other class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort, among, as_text
from ..features.copy_number import arms, interval_means
from ..features.drivers import driver_genes, gene_flags, has_effect
from ..models.shared_genes import sequenced_genes
from .outcome import Outcome

ARM_LOG2 = 0.2  # an arm whose mean ratio is beyond this counts as gained or lost
MOST_VALUES = 30  # of a column of text; one with more holds names, not groups
MOST_NUMBERED_VALUES = 8  # a column of numbers with more is cut in thirds
ALPHA = 0.05
UNKNOWN = "not given"
MISTAKEN, RIGHT, CALLED_CLASS, OTHERS = GROUPS = ("mistaken", "called_right", "called_class", "other_classes")


@dataclass(frozen=True, eq=False)
class Confusion:
    """The samples of class `label` that were `called` another. Without their cohort, only `evidence` has rows."""

    label: str
    called: str
    sizes: pd.Series  # the number of samples in each of `GROUPS`
    evidence: pd.DataFrame  # a row a `feature`: its mean `weight` for the wrong calls, and in how many `samples`
    columns: pd.Series  # by clinical column, the most telling first: p for its link to the mistake, times their number
    splits: pd.DataFrame  # a row a `column`, `value` and `label`: `samples`, `right`, and `confused` with the other
    alterations: pd.DataFrame  # a row an `alteration`: its share in each of `GROUPS`, the most shared first

    @property
    def finding(self) -> str:
        """Which samples are mistaken, going by the most telling clinical column."""
        if self.columns.empty or self.columns.iloc[0] >= ALPHA:
            return "No clinical column sets the mistaken samples apart by more than chance."
        column, splits = self.columns.index[0], self.splits
        own, other = (
            splits[(splits["column"] == column) & (splits["label"] == name)].set_index("value")
            for name in (self.label, self.called)
        )
        value = (own["confused"] - own["samples"] * own["confused"].sum() / own["samples"].sum()).idxmax()
        inside, outside = own.loc[value], own.drop(value)[["confused", "samples"]].sum()
        return (
            f"The mistakes go with {column}: {inside['confused']:,} of the {inside['samples']:,} {self.label} samples "
            f"whose {column} is {value} were called {self.called}, against {outside['confused']:,} of the other "
            f"{outside['samples']:,}. Of the {other['samples'].sum():,} {self.called} samples, "
            f"{other['samples'].get(value, 0):,} have that {column}."
        )


def explain_confusion(outcome: Outcome, label: str, called: str, cohort: Cohort | None = None) -> Confusion:
    """Describe one off-diagonal cell of an outcome's confusion matrix: the `label` samples that were `called` another.

    >>> from tumorlens.core.evaluation.workbench import Recipe, ReferenceWorkbench
    >>> outcome = ReferenceWorkbench("tcga").compare([Recipe("ALL")]).best
    >>> explain_confusion(outcome, "ESCA", "STAD").sizes["called_class"].item()
    336
    """
    calls = outcome.calls
    own = calls["label"] == label
    members = (own & (calls["prediction"] == called), own & calls["correct"], calls["label"] == called)
    groups = pd.DataFrame(dict(zip(GROUPS, (*members, ~own & ~members[2]), strict=True)))
    splits = _splits(calls, label, called, (cohort or Cohort()).clinical)
    return Confusion(
        label,
        called,
        groups.sum(),
        _evidence(outcome, groups[MISTAKEN]),
        _rank_columns(splits[splits["label"] == label]),
        splits,
        _shared_alterations(cohort, groups) if cohort else pd.DataFrame(columns=["alteration", *GROUPS]),
    )


def _evidence(outcome: Outcome, mistaken: pd.Series) -> pd.DataFrame:
    rows = outcome.evidence[outcome.evidence["row"].isin(np.flatnonzero(mistaken))]
    table = (
        rows.astype({"weight": float, "feature": "str"}).groupby("feature")["weight"].agg(weight="sum", samples="size")
    )
    table["weight"] /= max(mistaken.sum(), 1)
    return table.sort_values("weight", ascending=False).reset_index()


def _splits(calls: pd.DataFrame, label: str, called: str, clinical: pd.DataFrame) -> pd.DataFrame:
    pair = calls[calls["label"].isin([label, called])]
    counted = pair[["label"]].assign(
        samples=1, right=pair["correct"], confused=~pair["correct"] & pair["prediction"].isin([label, called])
    )
    tables = [
        counted.assign(column=name, value=values).groupby(["column", "value", "label"], as_index=False).sum()
        for name, column in clinical.reindex(pair.index).items()
        if 2 <= (values := as_groups(column))[pair["label"] == label].nunique() <= MOST_VALUES
    ]
    names = ["column", "value", "label", "samples", "right", "confused"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=names)


def as_groups(column: pd.Series) -> pd.Series:
    """A clinical column as text, with many different numbers cut in thirds."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_NUMBERED_VALUES:
        finite = column.where(np.isfinite(column))
        thirds = finite.groupby(np.searchsorted(finite.quantile([1 / 3, 2 / 3]), finite.fillna(0)))
        low, high = (thirds.transform(end).map("{:g}".format) for end in ("min", "max"))
        column = (low + " to " + high).where(finite.notna())
    return as_text(column).fillna(UNKNOWN)


def _rank_columns(own: pd.DataFrame) -> pd.Series:
    """A G-test of each column against being mistaken, with Bonferroni's correction."""
    from scipy.stats import chi2_contingency

    p = {}
    for name, rows in own.groupby("column"):
        counts = np.array([rows["confused"], rows["samples"] - rows["confused"]], int)
        p[name] = chi2_contingency(counts, lambda_="log-likelihood").pvalue if counts.sum(axis=1).all() else 1.0
    return (pd.Series(p, dtype=float).sort_values(kind="stable") * len(p)).clip(upper=1)


def alteration_flags(cohort: Cohort) -> pd.DataFrame:
    """Samples by driver genes mutated and arms gained or lost: 1 or 0, and NaN where it was not measured."""
    covered = driver_genes().intersection(sequenced_genes(cohort))
    genes = gene_flags(cohort, covered, ~has_effect(cohort.mutations, "silent", "noncoding"))
    ratios = interval_means(cohort, arms())
    tables = [
        genes[among(genes.index, cohort.assayed("mutations"))].add_suffix(" mutated"),
        (ratios > ARM_LOG2).astype(float).where(ratios.notna()).add_suffix(" gained"),
        (ratios < -ARM_LOG2).astype(float).where(ratios.notna()).add_suffix(" lost"),
    ]
    return pd.concat(tables, axis=1).astype(float)


def _shared_alterations(cohort: Cohort, groups: pd.DataFrame) -> pd.DataFrame:
    """Ranked by how far the rarer of the mistaken samples and the called class lies above all other classes."""
    altered = alteration_flags(cohort).reindex(groups.index)
    shares = pd.DataFrame({name: altered[members].mean() for name, members in groups.items()})
    # With only two classes, the label's other samples are all that there is to compare with.
    background = shares[OTHERS].fillna(shares[RIGHT]).fillna(0)
    excess = np.minimum(shares[MISTAKEN], shares[CALLED_CLASS]) - background
    return shares.loc[excess[excess > 0].sort_values(ascending=False).index].rename_axis("alteration").reset_index()
