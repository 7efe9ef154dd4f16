"""Prediction through the page, the command and the library."""

import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.genome import CHROMOSOMES, aligned_blocks, split_locus
from core.paths import SAMPLE_DATA
from core.prediction import predict

from .harness import TUMORLENS, Timing, chromium, dashboard, data_folder, run_process, seconds

EXOME = SAMPLE_DATA / "tumours" / "simulated_exome.vcf"


def simulated_genome(path: Path, variants: int) -> Path:
    random = np.random.default_rng(variants)
    starts, ends, _, _ = aligned_blocks(to="GRCh38")
    block = random.choice(len(starts), variants, p=(ends - starts) / (ends - starts).sum())
    chrom, pos = split_locus(np.sort(random.integers(starts[block], ends[block])))
    ref = random.integers(4, size=variants)
    bases = np.array(list("ACGT"))
    columns = {"#CHROM": np.array(CHROMOSOMES)[chrom], "POS": pos, "ID": ".", "REF": bases[ref]}
    columns |= {
        "ALT": bases[(ref + random.integers(1, 4, variants)) % 4],
        "QUAL": ".",
        "FILTER": "PASS",
        "INFO": "SOMATIC",
    }
    columns |= {
        "FORMAT": "GT:AD",
        "NORMAL": "0/0:40,0",
        "TUMOR": [f"0/1:45,{n}" for n in random.integers(4, 30, variants)],
    }
    path.write_text(
        "##fileformat=VCFv4.2\n##source=TumorLens simulated\n" + pd.DataFrame(columns).to_csv(sep="\t", index=False)
    )
    return path


def uploads(folder: Path, files: dict[str, Path]) -> Iterator[Timing]:
    """From choosing the file to seeing the call, against opening the empty page."""
    with dashboard(folder) as address, chromium() as browser:
        for name, path in {"exome, the server's first": EXOME, **files}.items():
            tab = browser.new_context().new_page()
            start = time.perf_counter()
            tab.goto(address)
            tab.get_by_text("Drop in somatic calls").wait_for()
            opened = time.perf_counter() - start
            time.sleep(2)  # the time it takes to find a file
            start = time.perf_counter()
            tab.locator("input[type=file]").first.set_input_files(path)
            tab.wait_for_function("/onfident call/.test(document.body.innerText)", polling=10)
            yield Timing(f"Predict page: {name}", time.perf_counter() - start, "open the empty page", opened)
            tab.context.close()


def timings() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {"exome": EXOME} | {
            f"genome of {n:,} variants": simulated_genome(folder / f"{n}.vcf", n) for n in (250_000, 2_500_000)
        }
        predict(files.values())
        for name, path in files.items():
            parse = seconds(partial(pd.read_csv, path, sep="\t", skiprows=2, dtype=str), 3)
            yield Timing(f"`predict()`: {name}", seconds(partial(predict, path), 3), "pandas reads it", parse)
        start_up = min(run_process([sys.executable, "-c", "import pandas, sklearn.svm"])[0] for _ in range(2))
        wall, peak = min(run_process([*TUMORLENS, "predict", EXOME, "--out", folder / "out.tsv"]) for _ in range(2))
        yield Timing("`tumorlens predict`: exome, cold start", wall, "import pandas and scikit-learn", start_up, peak)
        tcga = data_folder() / "tcga"
        wall, peak = run_process([*TUMORLENS, "predict", tcga, "--out", folder / "out.tsv"])
        parse = seconds(lambda: [pd.read_csv(path, sep="\t", low_memory=False) for path in tcga.iterdir()])
        yield Timing("`tumorlens predict`: 8,326 TCGA tumours, all inputs", wall, "pandas reads them", parse, peak)
        yield from uploads(folder, dict(list(files.items())[:2]))
