"""The same tumours as another laboratory might have reported them, so that the networks cannot read the pipeline."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.cohort import EFFECT, Cohort
from core.features.counting import codes, in_driver_gene, length_change, sample_rows
from core.features.drivers import has_effect
from core.features.mutation_types import substitution_counts
from core.genome import coding_exons, genes_at
from core.models.reference.encoding import keep_mutations

_FFPE, _OXIDATION = (("C", "G"), ("T", "A")), (("C", "G"), ("A", "T"))  # REF and ALT on either strand


def _sometimes(rng: np.random.Generator, chance: float, values: np.ndarray, otherwise: float) -> np.ndarray:
    return np.where(rng.random(len(values)) < chance, values, otherwise)


def swap_pipeline(cohort: Cohort, recalled: Cohort, rng: np.random.Generator) -> Cohort:
    """For some samples, the calls that another real pipeline made on the same reads."""
    swapped = recalled.subset(cohort.samples[rng.random(len(cohort.samples)) < 0.4])
    tables = [cohort.subset(cohort.samples.difference(swapped.samples)).mutations, swapped.mutations]
    dtypes = {
        name: pd.CategoricalDtype(tables[0][name].cat.categories.union(tables[1][name].cat.categories))
        for name in ("ref", "alt")
    }
    dtypes["sample"] = cohort.mutations["sample"].dtype
    return replace(cohort, mutations=pd.concat([table.astype(dtypes) for table in tables], ignore_index=True))


def thin_calls(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Lower sensitivity, which spares clonal drivers somewhat; and files without silent calls or without indels."""
    mutations, samples = cohort.mutations, len(cohort.samples)
    row = sample_rows(cohort, mutations)
    sensitivity = _sometimes(rng, 0.7, 1 - 0.8 * rng.beta(1.2, 2, samples), 1)[row]
    kept = rng.random(len(row)) < np.where(in_driver_gene(mutations), 0.6 + 0.4 * sensitivity, sensitivity)
    kept &= ~((rng.random(samples) < 0.2)[row] & has_effect(mutations, "silent"))
    kept &= ~((rng.random(samples) < 0.12)[row] & (length_change(mutations) != 0))
    return keep_mutations(cohort, kept)


def add_artefacts(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """In some samples, false C>T calls as formalin leaves them, or C>A as oxidation does, strewn over the exons."""
    mutations, samples = cohort.mutations, cohort.assayed("mutations")
    sample = np.repeat(np.arange(len(samples)), _sometimes(rng, 0.1, rng.geometric(1 / 15, len(samples)), 0))
    exons = coding_exons()
    sizes = (exons["end"] - exons["start"] + 1).to_numpy()
    exons = exons.iloc[rng.choice(len(exons), len(sample), p=sizes / sizes.sum())]
    pos = rng.integers(exons["start"], exons["end"] + 1)
    alleles = np.array([_FFPE, _OXIDATION])[
        rng.integers(2, size=len(samples))[sample], :, rng.integers(2, size=len(sample))
    ]
    false_calls = pd.DataFrame(
        {
            "sample": pd.Categorical.from_codes(sample, dtype=mutations["sample"].dtype),
            "chrom": exons["chrom"].array,
            "pos": pos,
            "ref": pd.Categorical(alleles[:, 0], dtype=mutations["ref"].dtype),
            "alt": pd.Categorical(alleles[:, 1], dtype=mutations["alt"].dtype),
            "effect": pd.Categorical(rng.choice(["silent", "missense"], len(sample), p=[0.3, 0.7]), dtype=EFFECT),
            "gene": genes_at(codes(exons["chrom"]), pos),
            "channel": np.int8(-1),
        }
    )
    return replace(cohort, mutations=pd.concat([mutations, false_calls], ignore_index=True))


def spectra_of_own_calls(cohort: Cohort, rng: np.random.Generator) -> pd.DataFrame:
    """Spectra as they would be if counted from the coding passengers alone, which is what a user's genome gives.

    TCGA's matrices also count non-coding and driver calls. Each passenger draws a context from the matrix's row.
    """
    passengers = substitution_counts(keep_mutations(cohort, ~in_driver_gene(cohort.mutations))).to_numpy(int)
    matrix = cohort.spectra.reindex(cohort.samples).to_numpy(float).reshape(-1, 6, 16)
    pool = matrix + 0.01
    drawn = rng.multinomial(passengers, pool / pool.sum(axis=2, keepdims=True))
    # Drawing with replacement would add noise that real calls lack, so a row that is large enough is thinned instead.
    totals = matrix.sum(axis=2)
    thinned = rng.binomial(matrix.astype(int), np.minimum(passengers / np.maximum(totals, 1), 1)[:, :, None])
    counts = np.where((totals >= passengers)[:, :, None], thinned, drawn)
    return pd.DataFrame(counts.reshape(-1, 96), cohort.samples, cohort.spectra.columns, np.float32)


def vary_spectra(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """For half of the samples the spectrum of their own calls; for the rest the matrix, thinned."""
    matrix = cohort.spectra.reindex(cohort.samples)
    thinned = rng.binomial(matrix.to_numpy(int), rng.uniform(0.5, 1, (len(matrix), 1)))
    own = (rng.random(len(matrix)) < 0.5)[:, None]
    counts = np.where(own, spectra_of_own_calls(cohort, rng), thinned)
    return replace(cohort, spectra=pd.DataFrame(counts, matrix.index, matrix.columns, np.float32))


def coarsen_segments(cohort: Cohort, rng: np.random.Generator, chance: float) -> Cohort:
    """Lower purity; and, by this chance, a platform that misses short segments and joins those of like ratio."""
    segments, samples = cohort.segments, len(cohort.assayed("segments"))
    shortest = _sometimes(rng, chance, 10 ** rng.uniform(4.5, 6.5, samples), 0)
    segments = segments[(segments["end"] - segments["start"]).to_numpy() >= shortest[codes(segments["sample"])]]
    sample, chrom = codes(segments["sample"]), codes(segments["chrom"])
    dilution = _sometimes(rng, 0.4, rng.uniform(0.5, 1.2, samples), 1)[sample]
    log2 = np.log2(np.maximum(1 + dilution * (2.0 ** segments["log2"].to_numpy() - 1), 0.03))
    joins = (np.diff(sample) == 0) & (np.diff(chrom) == 0) & (np.abs(np.diff(log2)) < 0.1) & (shortest[sample[1:]] > 0)
    firsts = np.flatnonzero(np.r_[True, ~joins])
    lengths = (segments["end"] - segments["start"] + 1).to_numpy()
    merged = segments.iloc[firsts].assign(
        end=np.maximum.reduceat(segments["end"].to_numpy(), firsts),
        log2=(np.add.reduceat(log2 * lengths, firsts) / np.add.reduceat(lengths, firsts)).astype(np.float32),
    )
    return replace(cohort, segments=merged)
