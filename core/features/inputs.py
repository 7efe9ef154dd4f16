"""Which inputs each sample has. Not measured is not zero."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from .clinical import age, sex
from .counting import codes, tally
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


def available_inputs(cohort: Cohort) -> pd.DataFrame:
    """Samples by `INPUTS`: true where the sample has that input."""
    mutations = cohort.mutations
    classed = np.where(codes(mutations["gene"]) >= 0, codes(mutations["effect"]) >= 0, -1)
    coding = tally(cohort, classed, ["without", "with"])
    sequenced = cohort.samples.isin(cohort.assayed("mutations")) & ~cohort.samples.isin(list(cohort.objections))
    return pd.DataFrame(
        {
            MUTATIONS: sequenced,
            CLASSES: sequenced & (coding["with"] >= LEAST_SHARE_CLASSED * coding.sum(axis=1)),
            SPECTRUM: spectrum_counts(cohort).iloc[:, 0].notna(),
            COPY_NUMBER: cohort.samples.isin(cohort.assayed("segments")),
            SEX: sex(cohort)["sex"].notna(),
            AGE: age(cohort)["age"].notna(),
        }
    )
