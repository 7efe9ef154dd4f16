"""Timings of metastasis potential. Run as a module, it does one large fit, so that its memory can be measured."""

import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, cross_val_predict
from statsmodels.duration.hazard_regression import PHReg

from benchmarks.harness import TUMORLENS, Timing, chromium, dashboard, data_folder, run_process, seconds
from core.cohort import Cohort
from core.io import load_cohort
from core.metastasis import PLUS, Design, L1Logistic, assess_survival, read_follow_up, score_potential
from core.paths import SAMPLE_DATA

M1 = Design("m_stage", ("M1",))


def large_cohort(samples: int = 7500, genes: int = 20_000, positives: int = 553) -> Cohort:
    """Simulated expression of the paper's size: 50 gene programs, of which three weakly mark the positives."""
    rng = np.random.default_rng(0)
    programs = rng.standard_normal((samples, 50), np.float32)
    loadings = rng.standard_normal((50, genes), np.float32) / np.sqrt(np.arange(5, 55, dtype=np.float32))[:, None]
    x = programs @ (loadings / 2)
    for row in x:
        row += rng.standard_normal(genes, np.float32)
    risk = expit(0.5 * programs[:, 3:6].sum(axis=1, dtype=float) - 2)
    names = pd.Index([f"SIM-{number:05}" for number in range(samples)], name="sample")
    clinical = pd.DataFrame({"m_stage": "M0", "cancer_type": rng.integers(20, size=samples)}, names)
    clinical.loc[rng.choice(names, positives, replace=False, p=risk / risk.sum()), "m_stage"] = "M1"
    return Cohort(expression=pd.DataFrame(x, names, copy=False).add_prefix("G"), clinical=clinical, simulated=True)


def timings() -> Iterator[Timing]:
    yield from _library()
    for work, name in (("plus", "one PLUS fit"), ("default", "default, 10 folds and the final model")):
        wall, peak = run_process([sys.executable, "-m", __name__, work])
        yield Timing(f"Metastasis: {name}, simulated 7,500 x 20,000", wall, peak_gb=peak)
    cohorts = {"worked example": SAMPLE_DATA / "metastasis" / "cohort", "TCGA": data_folder() / "tcga_expression"}
    with tempfile.TemporaryDirectory() as folder:
        start = run_process([sys.executable, "-c", "import pandas, sklearn.linear_model, statsmodels.api"])[0]
        for name, path in cohorts.items():
            options = ["--positive", "m_stage=M1", "--time", "PFI_days", "--event", "PFI", "--out", folder]
            wall, peak = run_process([*TUMORLENS, "metastasis", path, *options])
            yield Timing(f"`metastasis`, {name}", wall, "importing scikit-learn and statsmodels", start, peak)
        yield from _page(Path(folder))


def _library() -> Iterator[Timing]:
    cohort = load_cohort(data_folder() / "tcga_expression")
    x, positive = cohort.expression.to_numpy(), (cohort.column("m_stage") == "M1").to_numpy()
    plus = PLUS().fit(x[:, :20], positive)  # compiles
    fit_seconds = seconds(lambda: plus.fit(x, positive))
    rows = np.argsort(~positive, kind="stable")[: 2 * positive.sum()]
    search = GridSearchCV(LogisticRegression(l1_ratio=1, solver="liblinear"), {"C": np.logspace(-2, -1, 10)}, cv=10)
    with warnings.catch_warnings(action="ignore"):
        round_seconds = seconds(lambda: search.fit(x[rows], positive[rows]))
    ours = seconds(lambda: L1Logistic().fit(x[rows], positive[rows]))
    yield Timing("Metastasis: a cross-validated L1 fit of one PLUS round", ours, "scikit-learn", round_seconds)
    yield Timing(
        "Metastasis: one PLUS fit, TCGA",
        fit_seconds,
        "its rounds alone by scikit-learn (extrapolated)",
        round_seconds * plus.n_rounds_,
    )
    results = []
    ours = seconds(lambda: results.append(score_potential(cohort, Design("m_stage", ("M1",), repeats=1))))
    ridge = seconds(lambda: cross_val_predict(RidgeCV((4e3, 2e4)), x, positive, cv=10))
    yield Timing("Metastasis: default, 10 folds, TCGA", ours, "RidgeCV, 10 folds, no ranks", ridge)
    scores, follow_up = results[0].scores, read_follow_up(cohort, "PFI_days", "PFI")
    types = [rows for _, rows in assess_survival(scores, follow_up).patients.groupby("group")]
    cox = seconds(
        lambda: [PHReg(t["time"], t[["potential"]], t["event"].to_numpy(), ties="efron").fit() for t in types]
    )
    ours = seconds(lambda: assess_survival(scores, follow_up), 3)
    yield Timing("Metastasis: Cox and concordance, 12 types", ours, "statsmodels, Cox alone", cox)


def _page(home: Path) -> Iterator[Timing]:
    with dashboard(home) as address, chromium() as browser:
        tab = browser.new_page(viewport={"width": 1366, "height": 900})
        tab.set_default_timeout(120_000)
        start = time.perf_counter()
        tab.goto(f"{address}/metastasis")
        tab.get_by_text("Metastasis potential").first.wait_for()
        title = time.perf_counter() - start
        tab.locator(".st-key-kaplan_meier_grid .scatterlayer").first.wait_for()
        yield Timing("Metastasis page: first visit, cold server", time.perf_counter() - start, "its title", title)
        at_risk = tab.locator(".st-key-kaplan_meier .textpoint").first
        before, start = at_risk.text_content(), time.perf_counter()
        tab.get_by_role("slider").press("ArrowRight")
        at_risk.filter(has_not_text=before).wait_for()
        yield Timing("Metastasis page: moving the cut", time.perf_counter() - start)


if __name__ == "__main__":
    large = large_cohort()
    if sys.argv[1] == "plus":
        PLUS().fit(large.expression, large.column("m_stage") == "M1")
    else:
        score_potential(large, M1)
