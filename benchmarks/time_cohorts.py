"""The cohort workbench: cross-validation, the SVM, UMAP, the commands and the pages."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks.harness import TUMORLENS, Timing, chromium, dashboard, data_folder, run_process, seconds
from core import cache
from core.evaluation import Labelled, Recipe, compare, label_cohort, map_cohort, umap_layout
from core.features.combination import Combination
from core.io import load_cohort
from core.models.svm import solve_svm
from core.models.training_rows import TrainingRows
from core.paths import SAMPLE_DATA

FIVE_SETS = ("OGM", "MS96", "RMD", "CNA", "OGM+MS96+RMD+CNA")
PAPER_TUMOURS, PAPER_TYPES, SCORED_TUMOURS = 2267, 18, 500


def timings() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, TUMORLENS_HOME=scratch):
        tcga = label_cohort(load_cohort([data_folder() / "tcga"]), "cancer_type")
        yield svm(tcga)
        yield small_cohort()
        yield umap(tcga)
        yield from commands(Path(scratch))
        yield from pages(Path(scratch))


def svm(tcga: Labelled) -> Timing:
    """Fit and score at the paper's size, and check that the decision values agree."""
    usable = tcga.labels[tcga.inputs["MS96"] & tcga.inputs["copy number"] & tcga.inputs["mutations"]]
    common = usable[usable.isin(usable.value_counts().index[:PAPER_TYPES])]
    cohort = tcga.cohort.subset(common.sample(PAPER_TUMOURS + SCORED_TUMOURS, random_state=0).index)
    combination = Combination(("OGM", "MS96", "RMD", "CNA", "EFFECTS"))
    values = scale(combination.compute(cohort, combination.learn(cohort)).values.astype(float))
    classes, gamma = pd.factorize(tcga.labels[cohort.samples])[0], 1 / values.shape[1]
    training = np.random.default_rng(0).permutation(len(classes)) < PAPER_TUMOURS
    test = ~training
    rows = TrainingRows(values[training], classes[training], np.flatnonzero(training), PAPER_TYPES)
    plain = OneVsRestClassifier(SVC(C=10, gamma=gamma, class_weight="balanced"))
    answers = []
    ours = seconds(lambda: answers.append(solve_svm(rows, 10, gamma).scores(values[test])), 3)
    theirs = seconds(lambda: answers.append(plain.fit(rows.values, rows.classes).decision_function(values[test])))
    np.testing.assert_allclose(answers[0], answers[-1], atol=1e-6)
    name = f"One-vs-rest SVM, fit {PAPER_TUMOURS:,} tumours and score {SCORED_TUMOURS}, {values.shape[1]:,} features"
    return Timing(name, ours, "OneVsRestClassifier(SVC)", theirs)


def small_cohort() -> Timing:
    pcawg = label_cohort(load_cohort([data_folder() / "pcawg"]), "cancer_type")
    combination = Combination(("RMD", "MS96"))

    def plain() -> None:
        values = scale(combination.compute(pcawg.cohort, combination.learn(pcawg.cohort)).values.astype(float))
        cross_val_predict(OneVsRestClassifier(SVC(class_weight="balanced")), values, pcawg.labels.to_numpy(str))

    ours = seconds(lambda: compare(pcawg, [Recipe("RMD+MS96")]))
    return Timing("Five folds of RMD+MS96 on PCAWG, library", ours, "the same with an untuned SVC", seconds(plain))


def umap(tcga: Labelled) -> Timing:
    """The import of umap-learn counts; its one compilation after installing does not."""
    run_process([sys.executable, "-c", "import umap"])
    points = map_cohort(tcga, "OGM+MS96").coordinates
    ours = seconds(lambda: umap_layout(tcga, "OGM+MS96"))
    from umap import UMAP

    theirs = seconds(lambda: UMAP().fit_transform(points))
    return Timing("UMAP of TCGA, first in its process", ours, "umap-learn's defaults, already imported", theirs)


def commands(scratch: Path) -> Iterator[Timing]:
    def run(name: str, cohort: Path, *options: str) -> tuple[float, float]:
        return run_process([*TUMORLENS, name, cohort, "--label", "cancer_type", *options, "--out", scratch / name])

    cache.clear()
    yield Timing("`train` on the simulated example", run("train", SAMPLE_DATA / "cohort")[0])
    first, peak = run("compare", data_folder() / "tcga", "--sets", *FIVE_SETS)
    yield Timing("`compare`, five sets, five folds, TCGA", first, peak_gb=peak)
    again, peak = run("compare", data_folder() / "tcga", "--sets", *FIVE_SETS)
    yield Timing("The same again, from the cache", again, "first run", first, peak)
    large, peak = run("compare", data_folder() / "msk_met", "--sets", "OGM+TYPES+BURDEN")
    yield Timing("`compare`, one set, five folds, MSK-MET's 25,000", large, peak_gb=peak)


def pages(scratch: Path) -> Iterator[Timing]:
    """From a click to the last element of the page, on the TCGA reference, once the page has been seen."""
    endings = {
        "Cohort map": "The labels play no part",
        "Feature sets": "ALL: ",
        "Errors": "Nearest neighbours",
        "Importance": "Download every score",
        "Robustness": "under each condition",
    }
    with dashboard(scratch) as address, chromium() as browser:
        tab = browser.new_page(viewport={"width": 1366, "height": 900})
        tab.goto(f"{address}/data")
        for repeat in range(2):
            for page, ending in endings.items():
                link = tab.get_by_test_id("stSidebarNav").get_by_role("link", name=page)
                taken = seconds(partial(_click_until, link, tab.get_by_text(ending).last))
                if repeat:
                    yield Timing(f"Open {page}", taken)
        tab.get_by_test_id("stSidebarNav").get_by_role("link", name="Errors").click()
        tab.get_by_text(endings["Errors"]).wait_for()
        cell = tab.locator(".scatterlayer").first.locator(".point").first
        yield Timing(
            "A confusion cell to its card",
            seconds(partial(_click_until, cell, tab.get_by_role("heading", name="(ACC)"))),
        )


def _click_until(target: Any, result: Any) -> None:
    target.click(force=True, delay=30)
    result.wait_for()
