"""Copy-number segments: SEG in its spellings, CNVkit, and callers of absolute copy number."""

from bisect import bisect
from functools import cache

import numpy as np
import pandas as pd

from ..genome import (
    BUILDS,
    CHROMOSOME,
    BuildEvidence,
    aligned_blocks,
    chromosome_codes,
    chromosome_lengths,
    locus,
    split_locus,
)
from . import cells
from .builds import Declared, build_in_file_name, settle_build
from .mutations import OTHER_CONTIG, sites
from .options import ReadOptions
from .part import Part, is_placeholder
from .table import Table

FEWEST_COPIES = 0.25  # stands for none at all, whose logarithm does not exist
_OVERHANG = 10_000  # binned callers round a chromosome's end up


def is_segments(table: Table) -> bool:
    """Whether the table has intervals with a copy-number value."""
    has = table.columns.has
    return has("chrom", "pos", "end") and (has("log2") or has("copies") or has("major", "minor"))


def read_segments(table: Table, options: ReadOptions, others_build: str | None) -> Part:
    """`others_build` is the build of the mutation files, which serves if nothing else tells."""
    columns = table.columns
    is_cnvkit = {"gene", "log2", "start"} <= set(table.names)
    part = Part(table.source, "segments", "CNVkit" if is_cnvkit else "SEG", table.simulated)
    values = ["log2"] if columns.has("log2") and "copies" not in columns.mapped else ["copies"]
    places = {role: table.place_of(role) for role in ("chrom", "pos", "end")}
    for role in values if columns.has(*values) else ["major", "minor"]:
        places[role] = table.place_of(role) if role in values else columns.candidates(role)[0]
    sample = columns.first("sample", "id", "patient")
    if sample is not None or places["chrom"] == 1:  # by IGV's definition, the first column is the sample
        places["sample"] = sample or 0
    part.choices["columns"] = columns.describe(places)
    text = table.read(places, text=set(places) - {"sample", "chrom"})
    part.records = len(text)
    contigs = text["chrom"].array
    rows = pd.DataFrame(
        {
            "sample": _samples(text, part),
            "chrom": chromosome_codes(contigs.categories)[contigs.codes],
            "start": np.where(
                (start := cells.positions(text["pos"], table.where(places["pos"]))) < 0, -1, start + is_cnvkit
            ),
            "end": cells.positions(text["end"], table.where(places["end"])),
            "log2": sum(
                cells.required_numbers(text[r], table.where(places[r]))
                for r in places
                if r in (*values, "major", "minor")
            ),
        }
    )
    part.set_samples(rows["sample"].cat.categories.tolist())
    rows = part.drop(rows, rows["sample"].isna().to_numpy(), "no sample name")
    rows = part.drop(rows, rows["chrom"].to_numpy() < 0, OTHER_CONTIG)
    rows = part.drop(rows, ((rows["start"] < 0) | (rows["end"] < rows["start"])).to_numpy(), "no valid start and end")
    rows = part.drop(rows, rows["log2"].isna().to_numpy(), "no value")
    rows = part.drop(rows, _repeats(rows), "repeat of another record")
    rows = rows.assign(start=rows["start"].clip(lower=1), log2=_as_log2(rows, "log2" in places, options, part))
    borrowed = Declared(others_build, "the mutation files") if others_build else None
    evidence = _evidence(rows)
    declared = build_in_file_name(part) or (None if evidence.build else borrowed)
    part.build, why = settle_build(part, evidence, declared, options.build)
    if part.build is None:
        part.object_to_all(why)
        rows = rows[:0]
    else:
        part.choices["build"] = f"{part.build}, {why}"
        rows = rows if part.build == "GRCh37" else _lifted(rows, part)
    chrom = rows["chrom"].to_numpy()
    end = np.minimum(rows["end"].to_numpy(), chromosome_lengths("GRCh37")[chrom])
    rows = rows.assign(
        chrom=pd.Categorical.from_codes(chrom, dtype=CHROMOSOME), end=end, start=rows["start"].clip(upper=end)
    )
    used = np.bincount(rows["sample"].array.codes, minlength=len(part.samples)) > 0
    rows["sample"] = rows["sample"].cat.set_categories(rows["sample"].cat.categories[used])
    part.table = rows.astype({"log2": "float32"}).reset_index(drop=True)
    return part


def _samples(text: pd.DataFrame, part: Part) -> pd.Categorical:
    if "sample" in text:
        samples = cells.relabel(text["sample"], lambda name: None if cells.is_missing(name) else name.strip())
        if len(samples.categories) > 1 or not all(map(is_placeholder, samples.categories)):
            return samples
    return pd.Categorical.from_codes(np.zeros(len(text), np.int8), pd.Index([part.name_after_file()], dtype="str"))


def _repeats(rows: pd.DataFrame) -> np.ndarray:
    starts = np.sort(sites(rows["sample"], rows["chrom"], rows["start"]))
    return rows.duplicated().to_numpy() if np.any(starts[1:] == starts[:-1]) else np.zeros(len(rows), bool)


def _as_log2(rows: pd.DataFrame, named_log2: bool, options: ReadOptions, part: Part) -> np.ndarray:
    """Column names mislead, so the values decide: log2 ratios centre on 0, and copy numbers on 2 or more."""
    values, length = rows["log2"].to_numpy(), (rows["end"] - rows["start"] + 1).to_numpy()
    scale, why = options.copy_number_scale, "as asked"
    if scale is None:
        centre = np.average(values, weights=length) if len(values) else 0
        hardly_negative = np.sum(values < 0) <= 0.01 * len(values)
        is_absolute = hardly_negative and (not named_log2 or (centre > 0.8 and length.sum() > 10**8) or centre > 1.9)
        scale, why = "absolute" if is_absolute else "log2", f"since the values average {centre:.2f}"
    if scale == "log2":
        part.choices["scale"] = f"log2 ratios, {why}"
        return values
    part.choices["scale"] = f"absolute copy number, {why}; turned into log2 ratios to each tumour's median"
    sample, baseline = rows["sample"].array.codes, np.full(len(part.samples), 2.0)
    for code, where in pd.Series(sample).groupby(sample).indices.items():
        if length[where].sum() > 10**9:  # a file that lists only the changes says nothing of the ploidy
            baseline[code] = max(np.quantile(values[where], 0.5, weights=length[where], method="inverted_cdf"), 1)
    return np.log2(np.maximum(values / baseline[sample], FEWEST_COPIES / 2))


def _evidence(rows: pd.DataFrame) -> BuildEvidence:
    """Segments run to near the chromosomes' ends, and each build has some chromosomes longer than the other's."""
    reach = rows.groupby("chrom")["end"].max()
    over = {build: int(np.sum(reach > chromosome_lengths(build)[reach.index] + _OVERHANG)) for build in BUILDS}
    reason = "segments overrun " + " and ".join(f"{count} chromosomes of {build}" for build, count in over.items())
    better, worse = sorted(BUILDS, key=over.__getitem__)
    if over[better]:
        # Bins of up to 1 Mb overrun the right build too, but never by more than a bin.
        far = {build: np.any(reach > chromosome_lengths(build)[reach.index] + 10**6) for build in BUILDS}
        fitting = [build for build in BUILDS if not far[build]]
        return BuildEvidence(fitting[0] if len(fitting) == 1 else None, not fitting, reason)
    return BuildEvidence(better if over[worse] else None, False, reason)


def _lifted(rows: pd.DataFrame, part: Part) -> pd.DataFrame:
    """Ends move along the backbone of the alignment; one that falls in a gap moves inward to the nearest block."""
    starts, ends, targets = _backbone()
    left, right = locus(rows["chrom"], rows["start"]), locus(rows["chrom"], rows["end"])
    first = np.minimum(np.searchsorted(ends, left), len(ends) - 1)
    last = np.maximum(np.searchsorted(starts, right, side="right") - 1, 0)
    start = split_locus(targets[first] + np.maximum(left - starts[first], 0))[1]
    end = split_locus(targets[last] + np.minimum(right, ends[last]) - starts[last])[1]
    lost = (first > last) | (ends[first] < left) | (starts[last] > right)
    return part.drop(rows.assign(start=start, end=end), lost, "no counterpart on GRCh37")


@cache
def _backbone() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The aligned blocks that keep their chromosome, strand and order, so that lifted segments never overlap."""
    starts, ends, targets, directions = aligned_blocks(to="GRCh37")
    same = (directions > 0) & (split_locus(starts)[0] == split_locus(targets)[0])
    starts, ends, targets = starts[same], ends[same], targets[same]
    target_ends = targets + ends - starts
    # Longest first, each block is kept if it falls between its kept neighbours.
    kept: list[int] = []
    for block in np.argsort(starts - ends, kind="stable").tolist():
        place = bisect(kept, block)
        follows = place == 0 or target_ends[kept[place - 1]] < targets[block]
        if follows and (place == len(kept) or target_ends[block] < targets[kept[place]]):
            kept.insert(place, block)
    return starts[kept], ends[kept], targets[kept]
