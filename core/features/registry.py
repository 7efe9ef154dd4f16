"""Every feature set, declared once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ..cohort import Cohort
from .clinical import age, sex
from .copy_number import copy_number
from .drivers import driver_effects, learn_hotspots, oncogenic_mutations
from .inputs import AGE, CLASSES, COPY_NUMBER, MUTATIONS, SEX, SPECTRUM
from .mutation_types import burden, mutation_types
from .regional_density import learn_usable_sizes, regional_density
from .spectrum import mutation_spectrum


@dataclass(frozen=True)
class FeatureSet:
    """`learn(cohort)` returns named arrays from training samples; `compute(cohort, **those)` returns the features.

    Rows mean something only for samples that have every input in `needs` (see `inputs.available_inputs`).
    """

    name: str
    description: str
    needs: tuple[str, ...]
    compute: Callable[..., pd.DataFrame]
    learn: Callable[..., dict[str, np.ndarray]] | None = None

    def transformer(self, **settings: Any) -> "CohortFeatures":
        """A fresh scikit-learn transformer. Settings go to `learn`."""
        return CohortFeatures(self, settings)


class CohortFeatures(TransformerMixin, BaseEstimator):
    """Turns a `Cohort` into one feature set. All that it learns is the arrays in `learnt_`."""

    def __init__(self, feature_set: FeatureSet, settings: Mapping[str, Any] | None = None) -> None:
        self.feature_set = feature_set
        self.settings = settings

    def fit(self, cohort: Cohort, y: object = None) -> "CohortFeatures":
        learn = self.feature_set.learn
        self.learnt_ = learn(cohort, **(self.settings or {})) if learn else {}
        return self

    def transform(self, cohort: Cohort) -> pd.DataFrame:
        return self.feature_set.compute(cohort, **self.learnt_)


FEATURE_SETS = {
    feature_set.name: feature_set
    for feature_set in (
        FeatureSet("RMD", "Passenger mutations in each megabase", (MUTATIONS,), regional_density, learn_usable_sizes),
        FeatureSet("MS96", "Shares of the 96 trinucleotide substitutions", (SPECTRUM,), mutation_spectrum),
        FeatureSet("OGM", "Driver genes, pathways and hotspots hit", (MUTATIONS,), oncogenic_mutations, learn_hotspots),
        FeatureSet("CNA", "Copy number in 5 Mb bins and at driver genes", (COPY_NUMBER,), copy_number),
        FeatureSet("EFFECTS", "Missense and truncating driver hits apart", (MUTATIONS, CLASSES), driver_effects),
        FeatureSet("TYPES", "Substitution, strand, doublet and indel classes", (MUTATIONS,), mutation_types),
        FeatureSet("BURDEN", "The number of mutations", (MUTATIONS,), burden),
        FeatureSet("SEX", "The patient's sex", (SEX,), sex),
        FeatureSet("AGE", "The patient's age", (AGE,), age),
    )
}
