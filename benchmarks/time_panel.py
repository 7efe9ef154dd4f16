"""Timings of panel design: the library, the command and the page."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import TUMORLENS, Timing, chromium, dashboard, data_folder, run_process, seconds
from benchmarks.panel_rivals import Elimination
from core.io import load_cohort
from core.panel import Study, logistic, prepare_study, reference_design
from core.panel.features import PanelFeatures
from core.paths import SAMPLE_DATA

# The plain way to one of the curves' 15 rankings: read with pandas, flag mutated genes, and run scikit-learn's RFE.
PLAIN_SCRIPT = """
import pathlib, sys, pandas as pd, scipy.sparse as sp
from sklearn.feature_selection import RFE
from sklearn.svm import LinearSVC
def read(pattern): return pd.read_csv(next(pathlib.Path(sys.argv[1]).glob(pattern)), sep="\\t", comment="#", dtype=str)
clinical = read("*clinical*")
labels = clinical.set_index(clinical.columns[0])["cancer_type"].dropna().sample(frac=0.6, random_state=0)
calls = read("*mutations*")[["Tumor_Sample_Barcode", "Hugo_Symbol"]].dropna().drop_duplicates()
rows, genes = labels.index.get_indexer(calls.iloc[:, 0]), pd.factorize(calls.iloc[:, 1])[0]
cells = rows[rows >= 0].astype("int32"), genes[rows >= 0].astype("int32")
flags = sp.csr_array(([1.0] * len(cells[0]), cells), (len(labels), genes.max() + 1))
RFE(LinearSVC(C=0.02), n_features_to_select=50, step=0.1).fit(flags, labels)
"""


def timings() -> Iterator[Timing]:
    cohorts = {"360 simulated tumours": SAMPLE_DATA / "cohort", "TCGA": data_folder() / "tcga"}
    for name, path in cohorts.items():
        yield from _library(name, prepare_study(load_cohort([path]), "cancer_type"))
        yield _command(name, path)
    yield from _page()


def _library(name: str, study: Study) -> Iterator[Timing]:
    problem = Elimination(study)
    ours, theirs = seconds(problem.ours, 2), seconds(problem.scikit_learn)
    yield Timing(f"SVM-RFE over the driver genes, {name}", ours, "RFE(LinearSVC), same schedule", theirs)
    columns = reference_design().panels[100].model.classifiers["both"].features.columns
    features = np.ascontiguousarray(PanelFeatures(columns, graded=True).matrix(study.data))
    ours = seconds(lambda: logistic.fit_logistic(features, study.truth, len(study.classes)), 2)
    theirs = seconds(lambda: LogisticRegression(C=1 / logistic.PENALTY, max_iter=1000).fit(features, study.truth))
    yield Timing(f"One point of a curve, 100 genes, {name}", ours, "LogisticRegression", theirs)


def _command(name: str, path: Path) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        command = [*TUMORLENS, "panel", path, "--label", "cancer_type", "--size", 50, "--out", folder]
        wall, peak = run_process(["env", f"TUMORLENS_HOME={folder}", *command])
    plain = run_process([TUMORLENS[0], "-c", PLAIN_SCRIPT, path])[0]
    baseline = "pandas and RFE(LinearSVC): one ranking, of mutations only"
    return Timing(f"`panel --size 50`: 16 rankings, curves and files, {name}", wall, baseline, plain, peak)


def _page() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as home, dashboard(Path(home)) as address, chromium() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(120_000)

        def open_page() -> None:
            tab.goto(f"{address}/gene_panel")
            tab.locator(".js-plotly-plot").first.wait_for()

        def slide() -> None:
            tab.get_by_role("slider").press("ArrowLeft")
            tab.get_by_test_id("stMetricValue").first.get_by_text(expected).wait_for()

        def design() -> None:
            tab.get_by_role("button", name="Try the simulated cohort").click()
            tab.get_by_text("simulated tumours").wait_for()

        expected = f"{reference_design().panels[40].accuracy:.1%}"
        cold = seconds(open_page)
        yield Timing("Gene panel page, second visit", seconds(open_page), "first visit to a new server", cold)
        yield Timing("Gene panel page, moving the slider", seconds(slide), "one second", 1.0)
        yield Timing("Gene panel page, designing for the simulated cohort", seconds(design))
