"""Reports and the quality step: the baselines only parse the same file, or count the same calls by tumour."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from benchmarks.harness import Baseline, Timing, as_script, command, library, scratch, sizes
from benchmarks.inputs import read_with_pandas, write_cohort
from benchmarks.noise import with_fractions
from tumorlens.core.biology.quality import check_quality
from tumorlens.core.cohort import Cohort
from tumorlens.core.io import load_cohort, parse_alterations
from tumorlens.core.io.reports.panels import named_panel
from tumorlens.core.runtime.paths import SAMPLE_DATA

ITEMS_A_PATIENT = 8
EXOMES_DRAWN = 1000  # larger cohorts repeat these under other names


def timings() -> Iterator[Timing]:
    pandas, tree, grouping = Baseline("pandas.read_csv"), Baseline("ElementTree.parse"), Baseline("pandas groupby")
    for items in sizes(10, 200):
        text = ", ".join(" ".join(row) for row in simulated_findings(items).to_numpy())
        yield library(f"`parse_alterations()`: {items:,} items", partial(parse_alterations, text), ("", None))
    for patients in sizes(100, 10_000):
        with scratch() as folder:
            path, rows = folder / "alterations.tsv", simulated_findings(patients * ITEMS_A_PATIENT)
            rows.assign(sample=np.arange(len(rows)) // ITEMS_A_PATIENT).to_csv(path, sep="\t", index=False)
            against, what = pandas.at(patients, partial(read_with_pandas, path)), f"{patients:,} patients' alterations"
            yield library(f"`load_cohort()`: {what}", partial(load_cohort, path), against)
            yield command(f"`inspect`: {what}", ["inspect", path], as_script(against))
    for reports in sizes(1, 100):
        with scratch() as folder:
            text = (SAMPLE_DATA / "reports/simulated_foundation.xml").read_text()
            for number in range(reports):
                (folder / f"{number}.xml").write_text(text.replace("SIM-FOUNDATION", f"SIM-{number}"))
            against = tree.at(reports, partial(_parse_all, folder))
            yield library(f"`load_cohort()`: {reports:,} FoundationOne reports", partial(load_cohort, folder), against)
    for tumours in sizes(1, 10_000):
        cohort = _exomes(tumours)
        against = grouping.at(tumours, partial(_count_by_tumour, cohort))
        yield library(f"`check_quality()`: {tumours:,} exomes", partial(check_quality, cohort), against)


def simulated_findings(count: int) -> pd.DataFrame:
    rng, panel = np.random.default_rng(0), named_panel("TSO500")
    assert panel
    changes = np.array([f"p.R{place}Q" for place in range(2, 900)] + ["amplification", "loss", "fusion"] * 100)
    return pd.DataFrame({"gene": rng.choice(panel.genes, count), "alteration": rng.choice(changes, count)})


def _parse_all(folder: Path) -> list[object]:
    return [ElementTree.parse(path) for path in folder.iterdir()]


def _count_by_tumour(cohort: Cohort) -> pd.Series:
    return cohort.mutations.groupby(["sample", "ref", "alt"], observed=True).size()


def _exomes(count: int) -> Cohort:
    drawn = min(count, EXOMES_DRAWN)
    with scratch() as folder:
        cohort = load_cohort(write_cohort(folder, drawn) / "mutations.maf")
    calls = with_fractions(cohort, np.random.default_rng(0)).mutations
    rows = np.concatenate([calls["sample"].cat.codes.to_numpy(np.int32) + first for first in range(0, count, drawn)])
    samples = pd.Categorical.from_codes(rows, pd.RangeIndex(count).astype("str"))
    return replace(cohort, mutations=pd.concat([calls] * (count // drawn), ignore_index=True).assign(sample=samples))
