"""The real tumours under each combination of inputs, and under each stress, that the model is judged on."""

from collections.abc import Iterator, Sequence

import numpy as np

from tumorlens.core.features.inputs import AGE, CLASSES, COPY_NUMBER, MUTATIONS, SEX, SPECTRUM
from tumorlens.core.genome import gene_table
from tumorlens.core.models.reference.assays import GENOME
from tumorlens.core.models.reference.events import FROM_SEGMENTS, Kind, of_kind
from tumorlens.core.models.reference.tumours import FUSIONS, GENE_COPIES, LISTED, SITE, Tumours

from .genomes import simulated_genomes
from .library import Library
from .noise import RARE_GERMLINE, add_noise
from .panels import drivers_only
from .rows import take, with_facts

MAF = (MUTATIONS, CLASSES)
REPORT = (*MAF, GENE_COPIES, FUSIONS, SEX)
NOISY = "simulated"  # in the name of each trial that holds simulated calls


def showing(tumours: Tumours, inputs: Sequence[str]) -> Tumours:
    """With only these of their inputs."""
    events = tumours.events
    needs = np.where(events["detail"] == FROM_SEGMENTS, COPY_NUMBER in inputs, GENE_COPIES in inputs)
    tumours = tumours.keep(needs | ~of_kind(events, Kind.AMPLIFICATION, Kind.DELETION))
    return tumours.having(dict.fromkeys(tumours.has.columns.difference(inputs), False))


def trials(library: Library, fold: int) -> Iterator[tuple[str, Tumours]]:
    """Each trial's name, and its tumours in one fold."""
    real = {name: take(x, np.flatnonzero(x.facts["fold"] == fold)) for name, x in library.real.items() if name != "met"}
    rng = np.random.default_rng(fold)
    yield from _panels(real["impact"], real["typed"], library, rng)
    yield from _exomes(real["tcga"], real["unannotated"], real["outside"])
    yield "Outside: genomes", take(real["outside"], np.flatnonzero(real["outside"].on(GENOME)))
    yield "PCAWG: mutations", showing(real["genomes"], MAF)
    yield "PCAWG: mutations, MS96", showing(real["genomes"], (*MAF, SPECTRUM))
    yield "PCAWG: MS96", showing(real["spectra"], (SPECTRUM,))
    wanted = real["spectra"].facts.assign(own=np.arange(len(real["spectra"])))
    wanted = wanted[wanted["label"].isin(real["tcga"].facts["label"])]
    simulated = simulated_genomes(wanted, real["spectra"], real["tcga"], library.densities, rng)
    yield (
        "PCAWG: mutations, partly made up",
        showing(with_facts(simulated, study="PCAWG", calls=simulated.measures["substitutions"].sum(axis=1)), MAF),
    )


def _panels(
    impact: Tumours, listed: Tumours, library: Library, rng: np.random.Generator
) -> Iterator[tuple[str, Tumours]]:
    typed = showing(listed, (*REPORT, LISTED))
    drivers = drivers_only(typed, library.habits)
    events = drivers.events[~of_kind(drivers.events, Kind.FOCAL_GAIN, Kind.FOCAL_LOSS)]
    # The best-known gene is likeliest to be the one that gets typed, or that a small panel finds.
    odds = (
        np.log(library.habits.appeal[events["gene"]] + 1)
        + 3 * of_kind(events, Kind.FUSION)
        + rng.gumbel(size=len(events))
    )
    first = events.assign(odds=odds).groupby("row")["odds"].idxmax()
    on_other_list = gene_table()["driver"].to_numpy()[impact.events["gene"]]
    unmatched = add_noise(showing(impact, MAF), RARE_GERMLINE, rng.poisson(8, len(impact)), library.habits.genes, rng)
    yield "MSK: mutations", showing(impact, MAF)
    yield "MSK: mutations, sex", showing(impact, (*MAF, SEX))
    yield "MSK: mutations in the 299 driver genes", showing(impact.keep(on_other_list), MAF)
    yield f"MSK: mutations, with about 8 {NOISY} germline variants", unmatched
    yield "MSK: typed report, sex", typed
    yield "MSK: typed report, sex, site", showing(listed, (*REPORT, LISTED, SITE))
    yield "MSK: typed drivers, sex", drivers
    yield "MSK: one typed driver", drivers.keep(drivers.events.index.isin(first)).having({SEX: False})
    yield "MSK: report, sex, segments", showing(impact, (*REPORT, COPY_NUMBER))
    yield "MSK: report, sex, segments, site", showing(impact, (*REPORT, COPY_NUMBER, SITE))


def _exomes(tcga: Tumours, unannotated: Tumours, outside: Tumours) -> Iterator[tuple[str, Tumours]]:
    yield "TCGA: VCF without variant classes", showing(unannotated, MAF)
    yield "TCGA: MAF", showing(tcga, MAF)
    yield "TCGA: MAF, sex, age", showing(tcga, (*MAF, SEX, AGE))
    yield "TCGA: MAF, MS96", showing(tcga, (*MAF, SPECTRUM))
    yield "TCGA: MAF, fusions", showing(tcga, (*MAF, FUSIONS))
    yield "TCGA: MAF, segments", showing(tcga, (*MAF, COPY_NUMBER))
    yield "TCGA: MAF, MS96, segments", showing(tcga, (*MAF, COPY_NUMBER, SPECTRUM))
    yield "TCGA: MAF, MS96, segments, sex, age", showing(tcga, (*MAF, COPY_NUMBER, SPECTRUM, SEX, AGE))
    yield "TCGA: segments", showing(tcga, (COPY_NUMBER,))
    yield "Outside: exomes", take(outside, np.flatnonzero(~outside.on(GENOME)))
