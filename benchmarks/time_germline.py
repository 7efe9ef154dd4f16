"""Germline risk: reading, the pair search, training and scoring at the paper's size, and the page. All simulated."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from benchmarks.harness import TUMORLENS, Timing, chromium, dashboard, run_process, seconds
from core.germline import load_people, simulate
from core.germline.search import find_pairs
from core.paths import SAMPLE_DATA

GENES, CASES, CONTROLS, SCORED = 5830, 3090, 25_701, 10_000
TYPES = [f"T{number}" for number in range(12)]


def timings() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _search()
        yield _vcf(Path(scratch) / "simulated.vcf")
        yield from _commands(Path(scratch))
        yield from _page(Path(scratch))


def _search() -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    for genes in (GENES // 4, GENES):
        cases, controls = np.split(simulate.simulate_background(2200, genes, rng).mutated, [200], axis=1)
        yield _one_search(cases.copy(), controls.copy(), rng)


def _one_search(cases: np.ndarray, controls: np.ndarray, rng: np.random.Generator) -> Timing:
    def correlate() -> object:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.argwhere(np.abs(np.corrcoef(cases) - np.corrcoef(controls)) > 0.4)

    name = f"Germline: test every pair of {len(cases):,} genes in 2,200 people"
    return Timing(name, seconds(lambda: find_pairs(cases, controls, rng), 2), "two numpy.corrcoef", seconds(correlate))


def _vcf(path: Path, people: int = 1000, records: int = 3000) -> Timing:
    rng = np.random.default_rng(0)
    header = [
        "##fileformat=VCFv4.2\n##contig=<ID=1>",
        '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|SYMBOL|SIFT">',
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n##FORMAT=<ID=AD,Number=R,Type=Integer,Description="">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" + "\t".join(f"S{k}" for k in range(people)),
    ]
    lines = [
        f"1\t{k + 1}\t.\tA\tC\t.\tPASS\tCSQ=C|missense_variant|G{k // 5}|{'tolerated' if k % 3 else 'deleterious'}"
        "\tGT:AD\t" + "\t".join(rng.choice(["0/0:30,0", "0/1:15,15"], people, p=[0.95, 0.05]))
        for k in range(records)
    ]
    path.write_text("\n".join([*header, *lines, ""]))

    def by_pysam() -> object:
        damaging = (record for record in pysam.VariantFile(str(path)) if "deleterious" in record.info["CSQ"][0])
        return [[0.45 <= (ad := call["AD"])[1] / sum(ad) <= 0.55 for call in row.samples.values()] for row in damaging]

    name = f"Germline: read a VCF of {records:,} records and {people:,} people"
    return Timing(name, seconds(lambda: load_people(path), 2), "a pysam loop", seconds(by_pysam))


def _commands(scratch: Path) -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    everyone = simulate.simulate_background(CASES + CONTROLS + SCORED, GENES, rng)
    pairs, is_new = simulate.choose_pairs(everyone, TYPES, 20, rng), np.arange(len(everyone.samples)) < SCORED
    for folder, part, cases in (("training", everyone.subset(~is_new), CASES), ("new", everyone.subset(is_new), 500)):
        labels = simulate.deal_labels(len(part.samples), TYPES, cases, rng)
        simulate.write_people(simulate.plant(part, labels, pairs, 0.5, rng, singly=True), scratch / folder)
    reading = seconds(lambda: pd.read_csv(scratch / "new" / "simulated_genes.tsv.gz", sep="\t", skiprows=1))

    def run(*arguments: object) -> tuple[float, float]:
        return run_process([*TUMORLENS, "germline", *arguments])

    train = "train", "--label", "status", "--control", "control", "--out", scratch / "model"
    wall, peak = run(*train, SAMPLE_DATA / "germline" / "training")
    yield Timing("`germline train`, the example", wall, peak_gb=peak)
    for method in ("all-pairs", "paper"):
        wall, peak = run(*train, scratch / "training", "--method", method)
        yield Timing(
            f"`germline train --method {method}`, 3,090 cases of 12 types, 25,701 controls", wall, peak_gb=peak
        )
        wall, peak = run("predict", scratch / "new", "--model", scratch / "model", "--out", scratch / "risk.tsv")
        yield Timing(f"`germline predict`, {method}, {SCORED:,} people", wall, "pandas, reading only", reading, peak)


def _page(scratch: Path) -> Iterator[Timing]:
    with dashboard(scratch / "home") as address, chromium() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(120_000)
        tab.goto(f"{address}/germline_risk")
        for name, role, result in (
            ("Try the simulated example", "button", "Together more in cases"),
            ("Accuracy", "tab", "Positive predictive value"),
            ("Score people", "tab", "Evidence: against"),
        ):
            tab.get_by_role(role, name=name).click()
            start = time.perf_counter()
            tab.get_by_text(result).first.wait_for()
            yield Timing(f"Germline risk page: {name}", time.perf_counter() - start)
