"""Sex and age."""

import numpy as np
import pandas as pd

from ..cohort import Cohort


def sex(cohort: Cohort) -> pd.DataFrame:
    """1 for male, -1 for female, NaN if unknown."""
    return _column(cohort, "sex").map({"male": 1, "female": -1}).astype(np.float32).to_frame("sex")


def age(cohort: Cohort) -> pd.DataFrame:
    """Age in years; NaN if unknown."""
    years = pd.to_numeric(_column(cohort, "age"), errors="coerce")
    return years.where(years.between(0, 120)).astype(np.float32).to_frame("age")


def _column(cohort: Cohort, name: str) -> pd.Series:
    return cohort.column(name) if name in cohort.clinical else pd.Series(np.nan, index=cohort.samples)
