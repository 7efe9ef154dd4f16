"""Reading files: against `bcftools view` for VCFs, and a bare `pandas.read_csv` for tables.

`python -m benchmarks.time_reading FOLDER` writes a 5 GB MAF there, loads it, reports the peak memory and removes it.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import TUMORLENS, Timing, data_folder, run_process, seconds
from core.genome import CHROMOSOMES, chromosome_lengths, coding_exons
from core.io import load_cohort

MAF_COLUMNS = 100
ROWS_A_SAMPLE = 500
_INFO = (
    "AS_FilterStatus=SITE;AS_SB_TABLE=15,13|23,22;DP=75;ECNT=1;GERMQ=93;MBQ=36,37;MFRL=332,344;MMQ=60,60;POPAF=6;TLOD="
)


def _calls(count: int) -> pd.DataFrame:
    """Seeded SNVs in exons, in genome order."""
    random = np.random.default_rng(0)
    exons = coding_exons()
    exons = exons.iloc[np.sort(random.integers(len(exons), size=count))]
    ref, bases = random.integers(4, size=count), np.array(list("ACGT"))
    columns = {"chrom": exons["chrom"].to_numpy(), "pos": random.integers(exons["start"], exons["end"] + 1)}
    alleles = {"ref": bases[ref], "alt": bases[(ref + random.integers(1, 4, size=count)) % 4]}
    return pd.DataFrame(columns | alleles | {"reads": random.integers(3, 30, size=count)})


def write_vcf(path: Path, count: int) -> Path:
    """A simulated tumour and normal, with the fields that Mutect2 writes."""
    lengths = zip(CHROMOSOMES, chromosome_lengths("GRCh37"), strict=True)
    info = {"AS_FilterStatus": "String", "AS_SB_TABLE": "String", "POPAF": "Float", "TLOD": "Float"}
    info |= dict.fromkeys(["DP", "ECNT", "GERMQ", "MBQ", "MFRL", "MMQ"], "Integer")
    formats = {"GT": "String", "AD": "Integer", "AF": "Float"} | dict.fromkeys(["DP", "F1R2", "F2R1", "SB"], "Integer")
    lines = ["##fileformat=VCFv4.2", "##source=Mutect2, TumorLens simulated", "##tumor_sample=T"]
    lines += [f"##contig=<ID={name},length={length}>" for name, length in lengths]
    for section, fields in (("INFO", info), ("FORMAT", formats)):
        lines += [f'##{section}=<ID={name},Number=.,Type={kind},Description="">' for name, kind in fields.items()]
    lines.append("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tN\tT")
    lines += [
        f"{chrom}\t{pos}\t.\t{ref}\t{alt}\t.\tPASS\t{_INFO}{pos % 9973 / 100}\t{':'.join(formats)}\t"
        f"0/0:28,0:0.031:28:15,0:13,0:15,13,0,0\t0/1:{70 - reads},{reads}:{reads / 70:.3f}:70:20,3:21,4:20,21,3,4"
        for chrom, pos, ref, alt, reads in _calls(count).itertuples(index=False)
    ]
    path.write_text("\n".join(lines) + "\n")
    return path


def write_maf(path: Path, size: int) -> Path:
    """A simulated MAF of 100 columns and at least `size` bytes, with rows about as long as GDC's."""
    header = "Tumor_Sample_Barcode Chromosome Start_Position Reference_Allele Tumor_Seq_Allele2 t_alt_count t_depth"
    names = [*header.split(), "Variant_Classification", "NCBI_Build", "FILTER", "CONTEXT"]
    padding = [f"annotation_{number}" for number in range(MAF_COLUMNS - len(names))]
    rest = "\t".join(["", "0.25", "ENST00000378567", "protein_coding", "7"][n % 5] for n in range(len(padding)))
    rows = [
        f"\t{chrom}\t{pos}\t{ref}\t{alt}\t{reads}\t70\tSilent\tGRCh37\tPASS\tACGTA{ref}CCGTA\t{rest}\n"
        for chrom, pos, ref, alt, reads in _calls(20_000).itertuples(index=False)
    ]
    random = np.random.default_rng(0)
    with path.open("w") as file:
        written = file.write("#TumorLens simulated\n" + "\t".join(names + padding) + "\n")
        while written < size:
            name = f"simulated-{written}"
            written += file.write(name + name.join(rows[row] for row in random.choice(len(rows), ROWS_A_SAMPLE, False)))
    return path


def _bcftools(path: Path) -> None:
    subprocess.run(["bcftools", "view", path], stdout=subprocess.DEVNULL, check=True)


def _pandas(*paths: Path) -> None:
    for path in paths:
        pd.read_csv(path, sep="\t", comment="#", low_memory=False)


def _library(name: str, path: Path, baseline: str, rival: partial, repeats: int = 3) -> Timing:
    return Timing(f"Read {name}", seconds(partial(load_cohort, path), repeats), baseline, seconds(rival, repeats))


def timings() -> Iterator[Timing]:
    """Our time includes telling the build, finding genes and checking for germline calls; the baselines only parse."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        exome, genome = write_vcf(folder / "exome.vcf", 300), write_vcf(folder / "genome.vcf", 250_000)
        packed = folder / "genome.vcf.gz"
        subprocess.run(["bcftools", "view", "-Oz", "-o", packed, genome], check=True)
        bare = folder / "bare.vcf"
        subprocess.run(["bcftools", "view", "--drop-genotypes", "-o", folder / "sites.vcf", genome], check=True)
        subprocess.run(["bcftools", "annotate", "--remove", "INFO", "-o", bare, folder / "sites.vcf"], check=True)
        vcfs = {"300 calls": exome, "250,000 calls": genome, "250,000 calls, bgzipped": packed}
        for name, path in (vcfs | {"250,000 bare sites, without INFO or samples": bare}).items():
            yield _library(f"a VCF of {name}", path, "bcftools view", partial(_bcftools, path))
        for megabytes in (20, 200):
            maf = write_maf(folder / "wide.maf", megabytes * 10**6)
            yield _library(f"a {megabytes} MB, 100-column MAF", maf, "pandas.read_csv", partial(_pandas, maf), 1)
        tcga = data_folder() / "tcga"
        maf = tcga / "mutations.maf.gz"
        yield _library("the TCGA MAF (1.76 M rows, 8 columns)", maf, "pandas.read_csv", partial(_pandas, maf), 2)
        yield _library("and join the TCGA folder", tcga, "pandas.read_csv", partial(_pandas, *tcga.iterdir()), 1)
        importing, _ = run_process([sys.executable, "-c", "import pandas"])
        for name, path in (("300", exome), ("250,000", genome)):
            wall, peak = run_process([*TUMORLENS, "inspect", path])
            yield Timing(f"`inspect` on {name} calls, from a cold start", wall, "importing pandas", importing, peak)


def huge_maf(folder: Path) -> Timing:
    """Kept out of `timings`, since it needs 5 GB of disk."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        wall, peak = run_process([*TUMORLENS, "inspect", write_maf(Path(scratch) / "huge.maf", 5 * 10**9)])
    return Timing("`inspect` on a 5 GB, 100-column MAF", wall, peak_gb=peak)


if __name__ == "__main__":
    print(huge_maf(Path(sys.argv[1])))
