"""The somatic caller against bcftools, one core each, on simulated pairs at 50x and 30x."""

import shlex
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import TUMORLENS, Timing, chromium, dashboard, run_process, seconds
from core.calling import Pair, call_variants, view_site
from core.calling.example import EXAMPLE_PAIR
from core.calling.scenario import Scenario
from core.calling.simulate import simulate_pair

BASELINE = "bcftools mpileup, then call"


def bcftools_seconds(pair: Pair) -> float:
    """One after the other, since a pipe would give it a second core."""
    with tempfile.TemporaryDirectory() as folder:
        files, pileup = shlex.join(map(str, (pair.genome, pair.tumour, pair.normal))), shlex.quote(f"{folder}/pileup")
        script = f"bcftools mpileup -Ou -o {pileup} -f {files} 2>&1 && bcftools call -mv {pileup} 2>&1"
        return run_process(["sh", "-c", script])[0]


def timings() -> Iterator[Timing]:
    call_variants(EXAMPLE_PAIR)  # compiles, the first time ever
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, length in ("0.5 Mb", 500_000), ("5 Mb", 5_000_000):
            pair = simulate_pair(Scenario(length, somatic_rate=0.05), seed=20_000).write(folder)
            baseline = bcftools_seconds(pair)
            library = seconds(lambda pair=pair: call_variants(pair, jobs=1))  # type: ignore[misc]
            yield Timing(f"call_variants, {name} at 50x and 30x", library, BASELINE, baseline)
            files = "--tumour", pair.tumour, "--normal", pair.normal, "--genome", pair.genome
            wall, peak = run_process([*TUMORLENS, "call", *files, "--jobs", 1, "--out", folder / "calls.vcf"])
            yield Timing(f"tumorlens call, {name} at 50x and 30x", wall, BASELINE, baseline, peak)
        yield Timing("view_site in the 5 Mb pair", seconds(lambda: view_site(pair, "chr20", 2_500_000), 3))
        yield from page_timings(folder)


def page_timings(home: Path) -> Iterator[Timing]:
    with dashboard(home) as address, chromium() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(120_000)
        start = time.perf_counter()
        tab.goto(f"{address}/somatic_calls")
        tab.get_by_text("Reference around").wait_for()
        first = time.perf_counter() - start
        yield Timing("Somatic calls page, first visit to a new server", first, BASELINE, bcftools_seconds(EXAMPLE_PAIR))
        site = tab.get_by_role("textbox", name="Site", exact=True)
        site.fill("chr20:12345")
        start = time.perf_counter()
        site.press("Enter")
        tab.get_by_text("Reference around chr20:12,345").wait_for()
        yield Timing("Somatic calls page, reads at another site", time.perf_counter() - start)
