"""Partly simulated whole genomes.

Open data holds the spectra of 2,776 genomes, but the mutations of only 489. So most training genomes have a real
spectrum and burden, a density drawn around their type's pooled density, and another patient's drivers and copy number.
"""

import numpy as np
import pandas as pd

from tumorlens.core.features.inputs import MUTATIONS, SPECTRUM
from tumorlens.core.models.reference.assays import GENOME
from tumorlens.core.models.reference.events import is_mutation
from tumorlens.core.models.reference.tumours import Tumours

from .densities import Densities
from .lending import lenders
from .rows import by_event, take, with_facts, with_measures


def simulated_genomes(
    wanted: pd.DataFrame, spectra: Tumours, drivers: Tumours, densities: Densities, rng: np.random.Generator
) -> Tumours:
    """A genome for each `label` and `fold` that is wanted; with its own spectrum where `own` gives a row of those."""
    tumours = take(drivers, lenders(wanted, drivers.facts, rng)[:, 0])
    rows = np.where(wanted["own"] >= 0, wanted["own"], lenders(wanted, spectra.facts, rng)[:, 0])
    spectrum = spectra.measures["spectrum"][rows]
    six = spectrum.reshape(-1, 6, 16).sum(axis=2)
    density = densities.draw(wanted["label"], six.sum(axis=1), rng)
    tumours = with_measures(tumours, {"spectrum": spectrum, "substitutions": six, "density": density})
    tumours = with_facts(tumours, assay=GENOME, label=wanted["label"].to_numpy())
    return tumours.having({MUTATIONS: True, SPECTRUM: True})


def vary_genomes(tumours: Tumours, densities: Densities, rng: np.random.Generator) -> Tumours:
    """At lower sensitivity, a little off in each class as callers are, and some with their drivers missed."""
    size, measures = len(tumours), tumours.measures
    share = np.where(rng.random(size) < 0.5, rng.uniform(0.4, 1, size), 1)[:, None]
    bias = rng.lognormal(0, 0.07, (size, 6))
    six = measures["substitutions"]
    varied = {
        "spectrum": rng.binomial(measures["spectrum"].astype(int), share) * bias.repeat(16, axis=1),
        "substitutions": rng.binomial(six.astype(int), share) * bias,
        "density": share * measures["density"] + densities.noise(share * (1 - share) * six.sum(axis=1)[:, None], rng),
    }
    events = tumours.events
    missed = by_event(tumours, rng.random(size) < 0.25) & is_mutation(events) & (rng.random(len(events)) < 0.8)
    return with_measures(tumours.keep(~missed), varied)
