"""Pages at three sizes: typed lists, batches, cohorts and own tables, against the library doing the same work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import browsing, harness
from benchmarks.harness import Baseline, Timing, scratch, sizes
from benchmarks.inputs import write_cohort, write_expression
from benchmarks.time_own_features import simulated_table
from benchmarks.time_reports import simulated_findings
from tumorlens.core import Cohort, evaluation, load_cohort, predict
from tumorlens.core.biology.oncoplot import oncoplot

WARMING_SECONDS = 5


def timings() -> Iterator[Timing]:
    with scratch() as folder, harness.chromium() as browser, harness.dashboard(folder / "home") as address:

        @contextmanager
        def opened(page: str = "") -> Iterator[Any]:
            tab = browsing.new_tab(browser)
            tab.goto(f"{address}/{page}")
            browsing.settle(tab)
            tab.evaluate(browsing.WATCH_FOR_PROGRESS)
            yield tab
            tab.context.close()

        with opened() as tab:
            time.sleep(WARMING_SECONDS)
            for items in sizes(4, 20):
                yield _typed(tab, items)
        for tumours in sizes(100, 800):
            files = write_cohort(folder / f"cohort {tumours}", tumours)
            with opened() as tab:
                yield from _batch(tab, files, f"{tumours:,} exomes")
            with opened("data") as tab:
                yield from _cohort(tab, files, f"{tumours:,} exomes")
        for samples in sizes(100, 200):
            with opened("data") as tab:
                yield from _own_table(tab, folder / f"table {samples}", samples)


def _against_library(timing: Timing, work: Callable[[], object]) -> Timing:
    name, taken = Baseline("the library").at(1, work)
    return replace(timing, baseline="; ".join(filter(None, [timing.baseline, name])), baseline_seconds=taken)


def _entered(tab: Any, name: str, label: str, text: object) -> Timing:
    box = tab.get_by_role("textbox", name=label).first
    box.fill(str(text))
    return browsing.timed(tab, name, tab.locator("h1").click)


def _clicked(tab: Any, name: str, role: str, label: str) -> Timing:
    return browsing.timed(tab, name, tab.get_by_role(role, name=label, exact=True).first.click)


def _typed(tab: Any, items: int) -> Timing:
    text = ", ".join(" ".join(row) for row in simulated_findings(items).to_numpy())
    timing = _entered(tab, f"Predict, a typed list to its card: {items:,} items", "Alterations", text)
    return _against_library(timing, partial(predict, Cohort(), alterations=text))


def _batch(tab: Any, files: Path, what: str) -> Iterator[Timing]:
    calls = files / "mutations.maf"
    give = partial(tab.locator("input[type=file]").first.set_input_files, calls)
    yield _against_library(browsing.timed(tab, f"Predict, an upload: {what}", give, 1000), partial(predict, calls))
    tab.get_by_role("combobox", name="Tumour").first.click()
    yield browsing.timed(tab, f"Predict, another tumour's card: {what}", tab.get_by_role("option").nth(1).click)
    yield _entered(tab, f"Predict, a finding added to one tumour: {what}", "Alterations", "ERBB2 amplification")


def _cohort(tab: Any, files: Path, what: str) -> Iterator[Timing]:
    def read() -> evaluation.Labelled:
        return evaluation.label_cohort(load_cohort(files), "cancer_type")

    loading = _entered(tab, f"Data, read and searched for duplicates: {what}", "Or a folder or archive", files)
    yield _against_library(loading, read)
    labelled = read()
    yield _against_library(
        _clicked(tab, f"Data, oncoplot: {what}", "tab", "Oncoplot"), partial(oncoplot, labelled.cohort)
    )
    mapping = browsing.timed(tab, f"Cohort map, first PCA: {what}", browsing.menu_link(tab, "Cohort map").click)
    yield _against_library(mapping, partial(evaluation.map_cohort, labelled, "ALL"))
    layout = _clicked(tab, f"Cohort map, first UMAP: {what}", "tab", "UMAP")
    yield _against_library(layout, partial(evaluation.umap_layout, labelled, "ALL"))


def _own_table(tab: Any, folder: Path, samples: int) -> Iterator[Timing]:
    table, clinical = simulated_table(samples)
    write_expression(folder, Cohort(expression=table, clinical=clinical))
    what = f"{len(table):,} × {table.shape[1]:,}"
    browsing.fill(tab, "Or a feature table", folder / "expression.tsv")
    yield _entered(tab, f"Data, an own table: {what}", "Or a folder or archive", folder / "clinical.tsv")
    name = f"Feature sets, compared on an own table: {what}"
    timing = browsing.timed(tab, name, browsing.menu_link(tab, "Feature sets").click)
    if tab.get_by_role("button", name="Compare", exact=True).count():  # a large one waits to be asked
        timing = _clicked(tab, name, "button", "Compare")
    labelled = evaluation.label_cohort(Cohort(features={"own": table}, clinical=clinical), "kind")
    yield _against_library(timing, partial(evaluation.compare, labelled, [evaluation.Recipe("own")]))
