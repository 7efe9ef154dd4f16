"""Mutational signatures fitted to SBS96 spectra, and the processes that they stand for.

The shipped fit has two steps. A network, trained on the PCAWG consortium's assignments, says which signatures are
active and about how strongly; a few steps of least squares then fit those to the spectrum. Flat signatures can stand
in for one another, so a fit without the first step finds many that are not there.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..genome import SBS96
from .assays import ENOUGH_TO_JUDGE_ALONE, GENOME, assay_kinds, call_counts
from .counting import feature_table, is_snv, tally
from .perceptron import Arrays, forward, logistic, shipped_arrays
from .spectrum import LEAST_SHARE_WITH_CONTEXT

CLOCK, UNKNOWN = "Clock-like", "Unknown cause"
# The causes that Alexandrov 2020 proposes. SBS40 has none, but tracks age and trades places with SBS5.
_PROCESSES = {
    "Ultraviolet light": "7 7a 7b 7c 7d",
    "Tobacco smoke": "4",
    "APOBEC": "2 13",
    "Mismatch repair deficiency": "6 14 15 20 21 26 44",
    "POLE proofreading deficiency": "10 10a 10b 28",
    "Homologous recombination deficiency": "3",
    "Platinum therapy": "31 35",
    "Temozolomide": "11",
    "Azathioprine": "32",
    "Aristolochic acid": "22 22a 22b",
    "Aflatoxin": "24",
    "Oxidative damage": "18 36",
    "NTHL1 deficiency": "30",
    "Somatic hypermutation": "9",
    "SBS17": "17 17a 17b",
    CLOCK: "1 5 40 40a 40b 40c",
    UNKNOWN: "8 12 16 19 23 25 29 33 34 37 38 39 41",
    "Possible artefact": "27 43 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60",
}
PROCESSES = tuple(_PROCESSES)
_PROCESS_OF = {f"SBS{number}": process for process, numbers in _PROCESSES.items() for number in numbers.split()}
LEAST_SNVS = 50
ACTIVE = 0.5
ROWS_AT_ONCE = 2000
_SURVEY_STEPS, _FIT_STEPS = 100, 30


def process_members(signatures: Iterable[str]) -> pd.DataFrame:
    """Signatures by processes: 1 where it belongs. A signature that we do not know is a process of its own.

    >>> process_members(["SBS2", "SBS13", "Mine"]).sum().to_dict()
    {'APOBEC': 2.0, 'Mine': 1.0}
    """
    names = list(signatures)
    processes = [_PROCESS_OF.get(name, name) for name in names]
    order = [name for name in dict.fromkeys([*PROCESSES, *processes]) if name in processes]
    return pd.DataFrame(np.equal.outer(processes, order).astype(float), names, order)


def snv_spectra(cohort: Cohort) -> pd.DataFrame:
    """Each sample's SBS96 counts: its row of a matrix, else all its SNVs if most have contexts, else NaN."""
    counts = cohort.spectra.reindex(cohort.samples).to_numpy(np.float32, copy=True)
    channel = cohort.mutations["channel"].to_numpy()
    if (channel >= 0).any():
        own = tally(cohort, channel, SBS96).to_numpy()
        snvs = tally(cohort, is_snv(cohort.mutations) - 1, ["SNVs"]).to_numpy()[:, 0]
        wanted = np.isnan(counts[:, 0]) & (own.sum(axis=1) >= LEAST_SHARE_WITH_CONTEXT * np.maximum(snvs, 1))
        counts[wanted] = own[wanted]
    return feature_table(cohort, counts, SBS96)


def spectrum_inputs(counts: np.ndarray) -> np.ndarray:
    """Spectra as the networks read them: log shares, and the log of the total."""
    totals = counts.sum(axis=1, keepdims=True).clip(1)
    return np.c_[np.log(counts / totals + 0.003) + 4.5, 2 * np.log10(np.minimum(totals, 50_000)) - 6]


def from_whole_genome(cohort: Cohort, spectra: np.ndarray) -> np.ndarray:
    """Whether each sample seems a whole genome: by where its calls fall or, for a matrix's row, by the spectrum."""
    calls = call_counts(cohort)
    by_spectrum = forward(shipped_arrays("signatures"), "assay", spectrum_inputs(np.nan_to_num(spectra)))[:, 0] > 0
    by_calls = (calls["all"] >= ENOUGH_TO_JUDGE_ALONE) & ~among(cohort.samples, cohort.spectra.index)
    return np.where(by_calls, assay_kinds(calls) == GENOME, by_spectrum)


def least_squares(spectra: np.ndarray, profiles: np.ndarray, start: np.ndarray, steps: int) -> np.ndarray:
    """Each spectrum's shares of the profiles after so many multiplicative steps. A share that starts at 0 stays so."""
    overlaps, target, shares = profiles @ profiles.T, spectra @ profiles.T, start
    for _ in range(steps):
        shares = shares * target / (shares @ overlaps + 1e-30) + (start > 0) * 1e-12
    return as_shares(shares)


def as_shares(values: np.ndarray) -> np.ndarray:
    """Rows that sum to one."""
    return values / values.sum(axis=-1, keepdims=True).clip(1e-30)


def network_inputs(counts: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """A genome's spectrum, with a rough fit of every signature at once."""
    start = np.ones((len(counts), len(profiles)), counts.dtype)
    rough = least_squares(as_shares(counts), profiles, start, _SURVEY_STEPS)
    return np.c_[spectrum_inputs(counts), 6 * np.sqrt(rough) - 0.5]


def fit_genomes(counts: np.ndarray, model: Arrays, active_above: np.ndarray | float = ACTIVE) -> np.ndarray:
    """Each whole-genome spectrum's shares of a model's signatures, of those likelier than `active_above` to act."""
    profiles = model["profiles"].astype(float)
    inputs = network_inputs(counts, profiles)
    active, expected = logistic(forward(model, "active", inputs)), np.exp(forward(model, "share", inputs))
    chosen = (active > active_above) | (active == active.max(axis=1, keepdims=True))
    return least_squares(as_shares(counts), profiles, chosen * expected / active.clip(0.3), _FIT_STEPS)


def opportunities(genome: np.ndarray) -> np.ndarray:
    """By sample and channel: how common its trinucleotide is in what was sequenced, against the whole genome."""
    return np.where(genome[:, None], 1.0, shipped_arrays("signatures")["exome_opportunities"])


def fit_shipped(counts: np.ndarray, genome: np.ndarray, active_above: np.ndarray | float = ACTIVE) -> np.ndarray:
    """Each spectrum's shares of the shipped signatures. `genome` marks whole genomes; the rest are read as exomes."""
    model, exposure = shipped_arrays("signatures"), opportunities(genome)
    as_genomes = as_shares(counts / exposure) * counts.sum(axis=1, keepdims=True)
    return as_shares(fit_genomes(as_genomes, model, active_above) * (exposure @ model["profiles"].T))


def in_batches(rows: np.ndarray) -> list[np.ndarray]:
    """Row numbers cut into runs whose working arrays stay in the processor's cache."""
    return [rows[first : first + ROWS_AT_ONCE] for first in range(0, len(rows), ROWS_AT_ONCE)]


def process_shares(cohort: Cohort) -> pd.DataFrame:
    """Samples by `PROCESSES`: the share of SNVs that each made. Zeros without a spectrum or under `LEAST_SNVS`.

    >>> from tumorlens.core import load_cohort
    >>> shares = process_shares(load_cohort("sample_data/tumours/simulated_colon_sbs96.tsv"))
    >>> round(float(shares.to_numpy().sum()), 3)
    1.0
    """
    counts = snv_spectra(cohort).to_numpy(float)
    genome, members = from_whole_genome(cohort, counts), process_members(shipped_arrays("signatures")["names"].tolist())
    shares = np.zeros((len(counts), members.shape[1]))
    for rows in in_batches(np.flatnonzero(counts.sum(axis=1) >= LEAST_SNVS)):
        shares[rows] = fit_shipped(counts[rows], genome[rows]) @ members.to_numpy()
    return feature_table(cohort, shares, members.columns)
