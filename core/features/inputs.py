"""Which inputs each sample has. Not measured is not zero."""

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..genome.chromosomes import AUTOSOMES, chromosome_lengths
from .clinical import age, sex
from .counting import codes, sample_rows, tally
from .spectrum import spectrum_counts

MUTATIONS, CLASSES, SPECTRUM, COPY_NUMBER, SEX, AGE = INPUTS = (
    "mutations",
    "variant classes",
    "MS96",
    "copy number",
    "sex",
    "age",
)
LEAST_SHARE_CLASSED = 0.8
LEAST_SHARE_SEGMENTED = 0.5


def available_inputs(cohort: Cohort) -> pd.DataFrame:
    """Samples by `INPUTS`: true where the sample has that input."""
    mutations = cohort.mutations
    classed = np.where(codes(mutations["gene"]) >= 0, codes(mutations["effect"]) >= 0, -1)
    coding = tally(cohort, classed, ["without", "with"])
    sequenced = among(cohort.samples, cohort.assayed("mutations")) & ~cohort.samples.isin(list(cohort.objections))
    return pd.DataFrame(
        {
            MUTATIONS: sequenced,
            CLASSES: sequenced & (coding["with"] >= LEAST_SHARE_CLASSED * coding.sum(axis=1)),
            SPECTRUM: spectrum_counts(cohort).iloc[:, 0].notna(),
            COPY_NUMBER: _segmented_share(cohort) >= LEAST_SHARE_SEGMENTED,
            SEX: sex(cohort)["sex"].notna(),
            AGE: age(cohort)["age"].notna(),
        }
    )


def _segmented_share(cohort: Cohort) -> np.ndarray:
    """How much of the autosomes each sample's segments cover."""
    segments = cohort.segments
    lengths = (segments["end"] - segments["start"] + 1).to_numpy() * (codes(segments["chrom"]) < AUTOSOMES)
    covered = np.bincount(sample_rows(cohort, segments), lengths, len(cohort.samples))
    return covered / chromosome_lengths("GRCh37")[:AUTOSOMES].sum()
