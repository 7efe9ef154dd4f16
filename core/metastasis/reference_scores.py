"""Scoring tumours by the shipped model, and declining those that it cannot speak for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..biology.quality import check_quality
from ..biopsy_sites import SITES
from ..cancer_types import full_name
from ..cohort import Cohort, among, as_text
from ..errors import InputError
from ..features.counting import codes, is_snv, tally
from ..genome import CHROMOSOMES
from ..io.text.columns import key
from ..models.reference.assays import Assay
from .clinical import find_type_column
from .participants import AUTO
from .percentiles import percentile_among
from .reference import INPUT_NAMES, INPUT_SETS, THIRDS, MetastasisReference, load_reference
from .reference_features import (
    ANY_FOCAL,
    BURDEN,
    INPUTS,
    describe_feature,
    reference_features,
)

LEAST_MEASURED = 0.5  # of the changes that the reference patients have in an input's genes
_MOST_FINDINGS = 5
_SAMPLE_TYPE_COLUMNS = ("sampletype", "sampleclass", "specimentype", "tumordescriptor", "primaryormetastasis")


@dataclass(frozen=True, eq=False)
class ReferenceScores:
    """Tumours scored by the shipped model.

    scores
        Indexed by sample: `potential` (the percentile among the reference's primaries of the type, 0 to 1), its
        `third`, `group`, `group_from` (stated or predicted), `inputs_used` and `note`. Where the model declined,
        there is no potential and `note` says why.
    """

    scores: pd.DataFrame
    values: pd.DataFrame  # samples x features; NaN where not measured
    reference: MetastasisReference
    simulated: bool

    @property
    def declined(self) -> pd.Series:
        """The reason for each sample that has no potential."""
        return self.scores.loc[self.scores["potential"].isna(), "note"]

    def of(self, sample: str) -> "ReferenceScores":
        """The result for one of the tumours."""
        return replace(self, scores=self.scores.loc[[sample]], values=self.values.loc[[sample]])

    def finding(self, sample: str) -> str:
        """One tumour's result in plain words, with the size of the effect in its type."""
        row = self.scores.loc[sample]
        if np.isnan(row["potential"]):
            return f"No potential. {row['note']}"
        sentences = [
            f"Potential {row['potential']:.2f}, in the {row['third'].lower()} third of {full_name(row['group'])}, its "
            f"{row['group_from']} type; from {row['inputs_used']}.",
            row["note"],
            self.reference.verdict(row["inputs_used"], row["group"]),
        ]
        return " ".join(filter(None, sentences))

    def findings(self) -> list[str]:
        """A line for each of a few tumours, or counts for many."""
        lines = ["Simulated data."] if self.simulated else []
        if len(self.scores) <= _MOST_FINDINGS:
            return lines + [f"{sample}: {self.finding(sample)}" for sample in self.scores.index]
        reasons = self.declined.value_counts()
        lines.append(f"{len(self.scores) - reasons.sum():,} of {len(self.scores):,} tumours have a potential.")
        lines += [f"{count:,} have none: {reason}" for reason, count in reasons.iloc[:_MOST_FINDINGS].items()]
        if others := reasons.iloc[_MOST_FINDINGS:].sum():
            lines.append(f"{others:,} have none for other reasons, which the table's notes give.")
        for (inputs, group), _ in self.scores.dropna(subset="potential").groupby(["inputs_used", "group"]):
            lines.append(f"{group}, from {inputs}: {self.reference.verdict(inputs, group)}")
        return lines

    def evidence(self, sample: str) -> pd.DataFrame:
        """What moved a scored tumour from its type's average: each `finding` and its `effect`, largest first.

        The effects are in standard deviations of the type's scores, and add up to the tumour's score.
        """
        reference, row, values = self.reference, self.scores.loc[sample], self.values.loc[sample]
        code = reference.types.get_loc(row["group"])
        effects = (values - reference.means[code]) * reference.weights[INPUT_NAMES.index(row["inputs_used"]), code]
        effects = effects[effects.notna() & (effects != 0)].sort_values(key=abs, ascending=False)
        findings = [describe_feature(name, values[name]) for name in effects.index]
        return pd.DataFrame({"finding": findings, "effect": effects.to_numpy()})


def stated_types(cohort: Cohort, group: str | None = AUTO) -> pd.Series:
    """Each sample's cancer type from the clinical column `group`, by default one found by its name. May be missing.

    >>> from tumorlens.core import load_cohort
    >>> stated_types(load_cohort("sample_data/metastasis/new_patients")).iloc[0]
    'BRCA'
    """
    reference = load_reference()
    column = find_type_column(cohort, reference.aliases) if group == AUTO else group
    return reference.type_codes(cohort.column(column) if column else pd.Series(np.nan, cohort.samples))


def without_type(cohort: Cohort, types: pd.Series) -> Cohort | None:
    """The tumours whose type has to be predicted from their DNA; None if there are none."""
    tables = ("mutations", "segments", "gene_copy_number", "alterations")
    untyped = types.isna() & np.any([among(cohort.samples, cohort.assayed(table)) for table in tables], axis=0)
    return cohort.subset(types.index[untyped]) if untyped.any() else None


def score_by_reference(
    cohort: Cohort,
    types: pd.Series | str | None = None,
    *,
    predicted: pd.DataFrame | None = None,
    assay: Assay | None = None,
    cleaned: bool = False,
    reference: MetastasisReference | None = None,
) -> ReferenceScores:
    """Each tumour's potential by the shipped model, within its cancer type.

    `types` is one type for all samples, or one by sample; by default the `stated_types`. Samples without one take
    theirs from `predicted`, which is `Predictions.table`. `assay` is what was sequenced, as `read_assay` gives it; the
    genes that a panel lacks then count as not measured. Damage and inherited variants are set aside as for a
    prediction, unless the cohort is already `cleaned`, as `Predictions.cohort` is.

    >>> from tumorlens.core import load_cohort
    >>> result = score_by_reference(load_cohort("sample_data/tumours/simulated_colon.maf"), "COADREAD")
    >>> result.scores["inputs_used"].tolist()
    ['mutations']
    """
    reference = reference or load_reference()
    if not len(cohort.samples):
        raise InputError("There is no tumour to score. Add a mutation file, a report or segments.")
    if isinstance(types, str) and key(types) not in reference.aliases:
        raise InputError(
            f"There is no cancer type '{types}'. The model speaks for: "
            f"{', '.join(sorted(reference.spoken_types(INPUT_NAMES[0])))}."
        )
    stated = pd.Series(stated_types(cohort) if types is None else types, cohort.samples, dtype=object)
    stated = reference.type_codes(stated)
    calls = pd.DataFrame(columns=["sample", "prediction", "confident"]) if predicted is None else predicted
    calls = calls.set_index("sample").reindex(cohort.samples)
    groups = stated.fillna(calls["prediction"].astype("str").replace("", np.nan))
    is_guess = stated.isna() & ~calls["confident"].eq(True)
    set_aside: Mapping[str, str] = {}
    if not cleaned:
        quality = check_quality(cohort)
        cohort, set_aside = quality.cohort, quality.notes
    values = pd.concat(reference_features(cohort, reference.panel, assay).values(), axis=1)[reference.features.index]
    inputs = _inputs_used(values, reference)
    refusals = _refusals(cohort, values, groups, inputs, reference)
    potential = pd.Series(np.nan, cohort.samples)
    for (name, group), rows in values[refusals.isna()].groupby([inputs, groups]):
        place = INPUT_NAMES.index(name), reference.types.get_loc(group)
        score = (rows - reference.means[place[1]]).fillna(0) @ reference.weights[place]  # unmeasured is average
        potential[rows.index] = percentile_among(score.to_numpy(), reference.score_quantiles[place]).round(6)
    scores = {
        "potential": potential,
        "third": thirds(potential),
        "group": groups,
        "group_from": stated.isna().map({False: "stated", True: "predicted"}).where(groups.notna()),
        "inputs_used": inputs,
        "note": refusals.fillna(_cautions(values, is_guess, set_aside, reference)),
    }
    return ReferenceScores(pd.DataFrame(scores), values, reference, cohort.simulated)


def thirds(potential: pd.Series) -> pd.Series:
    """Each potential as one of `THIRDS`.

    >>> thirds(pd.Series([0.1, 0.5, 0.9])).tolist()
    ['Low', 'Middle', 'High']
    """
    return pd.cut(potential, [-np.inf, 1 / 3, 2 / 3, np.inf], labels=THIRDS).astype("str")


def _measured_share(values: pd.DataFrame, reference: MetastasisReference, name: str) -> pd.Series:
    """The share of the reference patients' changes, in one input, that each sample's assay would have seen."""
    counted = (reference.features == name) & ~reference.features.index.isin([BURDEN, ANY_FOCAL])
    usual = reference.means.mean(axis=0)[counted]
    return values.loc[:, counted].notna() @ usual / usual.sum()


def _inputs_used(values: pd.DataFrame, reference: MetastasisReference) -> pd.Series:
    """The name of the largest of `INPUT_SETS` that each sample has; missing if it has none."""
    has = pd.DataFrame({name: _measured_share(values, reference, name) >= LEAST_MEASURED for name in INPUTS})
    names = np.select([has[list(inputs)].all(axis=1) for inputs in INPUT_SETS], INPUT_NAMES, "")
    return pd.Series(names, values.index, "str").replace("", np.nan)


def _refusals(
    cohort: Cohort, values: pd.DataFrame, groups: pd.Series, inputs: pd.Series, reference: MetastasisReference
) -> pd.Series:
    """Why the model does not speak for each sample; missing where it does."""
    spoken = reference.by_type[reference.by_type["speaks"]]
    names = groups.map(full_name, na_action="ignore").astype("str").fillna("")
    has_signal = pd.MultiIndex.from_arrays([inputs, groups]).isin(
        [*zip(spoken["inputs"], spoken["group"], strict=True)]
    )
    needs_more = groups.isin(spoken.loc[spoken["inputs"] == INPUT_NAMES[0], "group"])
    objections = pd.Series({**cohort.doubts, **cohort.objections}, dtype="str").reindex(cohort.samples)
    has_calls = cohort.samples.isin([*cohort.mutations["sample"].unique(), *cohort.alterations["sample"].unique()])
    is_blank = ~has_calls & ~(values > 0).any(axis=1)
    reasons = [
        (objections.notna(), objections),
        (inputs.isna(), "It needs mutations in most of the common cancer genes, or segments, or an FGA column."),
        (_is_partial(cohort), "Its calls seem to be only part of the tumour's: all indels, or on few chromosomes."),
        (is_blank, "Nothing was found in it, which may also mean that the test failed."),
        (groups.isna(), "Its cancer type is not known."),
        (~groups.isin(reference.types), "The reference has too few primary tumours, or none, of " + names + "."),
        (
            _is_metastasis(cohort, groups, reference),
            "It is a biopsy of a metastasis; the model is for primary tumours.",
        ),
        (~has_signal & needs_more, "For " + names + " these inputs show no signal. Give mutations and segments."),
        (~has_signal, "Held-out patients with " + names + " show no signal."),
    ]
    return pd.Series(np.nan, cohort.samples, "str").case_when(reasons)


def _is_partial(cohort: Cohort) -> np.ndarray:
    by_chromosome = tally(cohort, codes(cohort.mutations["chrom"]), CHROMOSOMES).to_numpy()
    indels, substitutions = tally(cohort, is_snv(cohort.mutations).astype(int), ["indels", "SNVs"]).to_numpy().T
    calls, chromosomes = by_chromosome.sum(axis=1), (by_chromosome > 0).sum(axis=1)
    return ((calls >= 20) & (chromosomes < np.minimum(calls / 6, 8))) | ((indels >= 5) & (substitutions == 0))


def _is_metastasis(cohort: Cohort, groups: pd.Series, reference: MetastasisReference) -> pd.Series:
    """By a column of sample types, a TCGA barcode, or a biopsy site where the type's primaries do not grow."""
    found = pd.Series(cohort.samples.str.match(r"TCGA-\w\w-\w{4}-0[67]"), cohort.samples)
    stated = pd.Series(False, cohort.samples)
    for name in (name for name in cohort.clinical if key(name) in _SAMPLE_TYPE_COLUMNS):
        kind = as_text(cohort.column(name)).str.casefold()
        found |= kind.str.contains("metasta")
        stated |= kind.str.contains("primary")
    if "site" in cohort.clinical:
        sites = cohort.column("site")
        usual = [(group, site) for group, own in reference.primary_sites.items() for site in own]
        found |= sites.isin(SITES) & ~stated & ~pd.MultiIndex.from_arrays([groups, sites]).isin(usual)
    return found


def _cautions(
    values: pd.DataFrame, is_guess: pd.Series, set_aside: Mapping[str, str], reference: MetastasisReference
) -> pd.Series:
    """What a reader of each score should know about its input."""
    genes = values[list(reference.panel.genes)]
    absent = genes.isna().sum(axis=1)
    partial = absent.map(lambda n: f"{n} of the {genes.shape[1]} genes were not sequenced, and count as average.")
    is_list = values[BURDEN].isna() & (absent == 0)
    cautions = [
        is_guess.map({True: "Its type is an unsure prediction; state the type if it is known.", False: ""}),
        pd.Series(set_aside, dtype="str").reindex(values.index, fill_value=""),
        partial.where(absent.between(1, genes.shape[1] - 1), ""),
        is_list.map({True: "Genes that the report does not list count as unaltered.", False: ""}),
    ]
    return cautions[0].str.cat(cautions[1:], sep=" ").str.split().str.join(" ")
