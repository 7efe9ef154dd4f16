"""Pages: a cold start, then every page, tab and example, in Chromium at laptop size.

A click's time runs until every figure is drawn. One that takes over a second also gives when its progress showed.
With TUMORLENS_RELEASE, the same clicks in that release are the baseline.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import browsing, harness
from benchmarks.harness import Timing
from benchmarks.inputs import write_vcf

EXAMPLES = ("An exome VCF", "A typed panel report", "A vendor's file", "With copy number and MS96", "A batch")
# What to click on each page. Every tab that is there at first, or that a click brings, is clicked too.
CLICKS = {
    "Data": (),
    "Cohort map": (),
    "Feature sets": (),
    "Errors": (),
    "Importance": (),
    "Robustness": (),
    "Gene panel": (),
    "Metastasis": ("Score new patients", "Try the simulated patients and model", "Learn from a cohort"),
    "Somatic calls": (),
    "Germline risk": ("Try the simulated example",),
}
GENOME_CALLS = (2_500, 25_000, 250_000)
READING_SECONDS = 2  # that a newcomer spends on the first page before the first click


def timings() -> Iterator[Timing]:
    with harness.chromium() as browser:
        earlier = {row.name: row.seconds for row in _tour(browser, harness.released())} if harness.release() else {}
        for row in _tour(browser, harness.TUMORLENS):
            if row.name in earlier:
                baseline = "; ".join(filter(None, [row.baseline, harness.release_name()]))
                row = replace(row, baseline=baseline, baseline_seconds=earlier[row.name])
            yield row


def _tour(browser: Any, launcher: Sequence[str]) -> Iterator[Timing]:
    tab = browsing.new_tab(browser)
    start = time.time()
    with harness.scratch() as folder, harness.dashboard(folder, launcher=launcher) as address:
        tab.goto(address)
        tab.get_by_role("heading", name="Predict").wait_for()
        yield Timing("Cold start of the process: first paint", time.time() - start)
        yield Timing("Cold start of the process: Predict is ready", browsing.settle(tab) - start)
        tab.evaluate(browsing.WATCH_FOR_PROGRESS)
        time.sleep(READING_SECONDS - 0.5)  # settling took the rest
        for example in EXAMPLES:
            yield from _click(tab, "Predict", example)
        yield from _uploads(tab, folder)
        for page in () if harness.QUICK else CLICKS:
            yield from _page(tab, page)
        yield from _own_cohort(tab)
    tab.context.close()


def _click(tab: Any, page: str, name: str) -> Iterator[Timing]:
    """Nothing, if this release has no such control."""
    for role in "tab", "button", "radio":
        if (target := tab.get_by_role(role, name=name, exact=True)).count():
            yield browsing.timed(tab, f"{page}: {name}", target.first.click)
            return


def _uploads(tab: Any, folder: Path) -> Iterator[Timing]:
    for calls in GENOME_CALLS[: 1 if harness.QUICK else None]:
        browsing.click(tab, "An exome VCF")  # which the upload replaces
        vcf = write_vcf(folder / f"simulated_{calls}.vcf", calls)
        give = partial(tab.locator("input[type=file]").first.set_input_files, vcf)
        yield browsing.timed(tab, f"Predict: upload a simulated genome of {calls:,} calls", give, quiet_ms=1000)
        assert tab.get_by_test_id("stAlert").filter(has_text="%").count(), "A refusal was timed, not a call."
    browsing.click(tab, "With copy number and MS96")


def _page(tab: Any, page: str) -> Iterator[Timing]:
    yield browsing.timed(tab, f"{page}: first visit", browsing.menu_link(tab, page).click)
    if page == "Errors":
        browsing.point_at(tab, tab.locator(".st-key-confusion .point").nth(1))
        yield browsing.timed(
            tab, "Errors: a cell to its explanation and card", lambda: (tab.mouse.down(), tab.mouse.up())
        )
    if page == "Gene panel":
        yield browsing.timed(tab, f"{page}: move the slider", partial(tab.get_by_role("slider").press, "ArrowLeft"))
    has_reference = tab.get_by_role("radio", name="Real patients").count()  # whose tabs share names with a cohort's
    yield from _tabs(tab, f"{page}, real patients" if has_reference else page)
    for name in CLICKS[page]:
        for row in _click(tab, page, name):
            yield row
            yield from _tabs(tab, page)


def _tabs(tab: Any, page: str) -> Iterator[Timing]:
    for name in tab.get_by_role("tab", selected=False).all_inner_texts():
        yield from _click(tab, page, name.strip())


def _own_cohort(tab: Any) -> Iterator[Timing]:
    browsing.visit(tab, "Data")
    yield from _click(tab, "Data", "Load the simulated example")
    for page in "Cohort map", "Feature sets", "Errors":
        yield browsing.timed(tab, f"{page}: first visit with the simulated cohort", browsing.menu_link(tab, page).click)
