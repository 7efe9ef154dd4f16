"""Which gene panel each sample was sequenced on, by the cohort's clinical columns."""

import numpy as np
import pandas as pd

from ..cohort import Cohort, as_text
from ..io.formats.gene_list import PANEL_COLUMNS
from ..io.text.columns import key

UNLISTED = -1


def panel_names(cohort: Cohort) -> pd.Series:
    """Each sample's panel, from the columns that name a given panel, or else one called what such columns are.

    >>> clinical = pd.DataFrame({"Gene panel": ["TSO500"]}, ["A"])
    >>> panel_names(Cohort(expression=pd.DataFrame({"TP53": [1.0]}, ["A"]), clinical=clinical)).to_dict()
    {'A': 'TSO500'}
    """
    given = {key(panel.name) for panel in cohort.gene_panels}
    text = cohort.clinical.select_dtypes(exclude="number") if given else ()
    naming = [name for name in text if any(key(str(value)) in given for value in cohort.clinical[name].unique())]
    names = pd.Series(np.nan, cohort.samples, dtype="str")
    for column in naming or [name for name in cohort.clinical if key(name) in PANEL_COLUMNS][:1]:
        names = names.fillna(as_text(cohort.column(column)))
    return names


def listed_panels(cohort: Cohort) -> np.ndarray:
    """Each sample's place in `cohort.gene_panels`, or `UNLISTED`."""
    places = {key(panel.name): place for place, panel in enumerate(cohort.gene_panels)}
    if not places:
        return np.full(len(cohort.samples), UNLISTED)
    which, names = pd.factorize(panel_names(cohort))
    return np.array([*(places.get(key(name), UNLISTED) for name in names), UNLISTED])[which]
