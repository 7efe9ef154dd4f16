"""Joining files on sample, and saying how they joined."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..cohort import Cohort
from .barcodes import match_names, patient_of
from .columns import listed
from .mutations import stack
from .part import Part, file_stem

MOLECULAR = ("mutations", "spectra", "segments", "gene_copy_number", "expression")


def join(parts: list[Part], notes: list[str], failures: list[str]) -> Cohort:
    """The first kind in `MOLECULAR` that has a sample gives it its name."""
    tables: dict[str, pd.DataFrame] = {}
    known: dict[str, bool] = {}  # each sample, and whether it is named after its file
    for kind in MOLECULAR:
        if not (group := [part for part in parts if part.kind == kind]):
            continue
        _keep_apart(group, notes)
        own = {name: part.named_by_file for part in group for name in part.samples}
        if known:
            renames = _matches(own, known, f"the {kind.replace('_', ' ')}", notes)
            for part in group:
                _rename(part, renames)
        known = known | {name: part.named_by_file for part in group for name in part.samples if name not in known}
        frames = [part.table for part in group]
        tables[kind] = stack(frames) if kind in ("mutations", "segments") else pd.concat(frames)
    if clinical := _clinical([part for part in parts if part.kind == "clinical"], known, notes):
        tables["clinical"] = clinical[0]
    cohort = Cohort(**tables)  # type: ignore[arg-type]
    # A SEG on no known build only costs a sample its copy number, unless that was all it had.
    usable = set(cohort.samples.tolist())
    objections = {
        name: why
        for part in parts
        for name, why in part.objections.items()
        if part.kind == "mutations" or name not in usable
    }
    reports = tuple(part.report() for part in parts)
    simulated = any(part.simulated for part in parts)
    return Cohort(
        **tables,
        reports=reports,
        notes=tuple(notes),
        failures=tuple(failures),
        objections=objections,
        simulated=simulated,
    )


def _rename(part: Part, names: Mapping[str, str]) -> None:
    if not any(name in names for name in part.samples):
        return
    part.samples = [names.get(name, name) for name in part.samples]
    part.objections = {names.get(name, name): why for name, why in part.objections.items()}
    part.contents = part.contents.rename(index=names)
    if part.kind in ("mutations", "segments"):
        part.table["sample"] = part.table["sample"].cat.rename_categories(lambda name: names.get(name, name))
    else:
        part.table = part.table.rename(index=names)


def _keep_apart(parts: list[Part], notes: list[str]) -> None:
    """Files of one kind that share a sample name are joined only if they are plainly pieces of one set of calls."""
    runs: dict[str, list[Part]] = {}
    for part in parts:
        if part.run and part.named_by_file:
            runs.setdefault(part.run, []).append(part)
    for run in runs.values():
        if len(run) == 2 and _are_pieces(run, run[0].samples[0], run[1].samples[0]):
            _rename(run[1], {run[1].samples[0]: run[0].samples[0]})
    holders: dict[str, list[Part]] = {}
    for part in parts:
        for name in part.samples:
            holders.setdefault(name, []).append(part)
    joined, clashes = [], []
    renames: dict[str, dict[str, str]] = {}
    for name, group in ((name, group) for name, group in holders.items() if len(group) > 1):
        if _are_pieces(group, *[name] * len(group)):
            joined.append(name)
            continue
        clashes.append(name)
        pairs: dict[str, list[Part]] = {}
        for part in group:
            pairs.setdefault(str(part.source.place.parent / file_stem(part.source.place.name)), []).append(part)
        for stem, pair in pairs.items():
            together = len(pair) > 1 and _are_pieces(pair, *[name] * len(pair))
            for part in pair:
                renames.setdefault(part.source.name, {})[name] = f"{name} ({stem if together else part.source.name})"
    if joined:
        files = listed(part.source.name for part in holders[joined[0]])
        notes.append(
            f"Files that hold different parts of one tumour's calls were joined for {listed(joined)}: {files}."
        )
    if clashes:
        notes.append(
            f"More than one {parts[0].kind.replace('_', ' ')} file has a sample called {listed(clashes)}. They were kept "
            "apart, with the file's name added. If they are one tumour, merge the files first."
        )
    for part in parts:
        _rename(part, renames.get(part.source.name, {}))
    for name in joined:
        # One piece that looks germline spoils the whole.
        if why := next((part.objections[name] for part in holders[name] if name in part.objections), None):
            for part in holders[name]:
                part.objections[name] = why
                sample = part.table["sample"].cat.set_categories(
                    part.table["sample"].cat.categories.drop(name, errors="ignore")
                )
                part.table = part.table.assign(sample=sample)[sample.notna()].reset_index(drop=True)


def _are_pieces(parts: list[Part], *names: str) -> bool:
    """Whether the files are one tumour's SNVs and its indels, or one chromosome each."""
    if parts[0].kind != "mutations" or len({part.run for part in parts if part.run}) > 1:
        return False
    if parts[0].named_by_file and len({part.source.place.parent for part in parts}) > 1:
        return False
    contents = np.array([part.contents.loc[name] for part, name in zip(parts, names, strict=True)])
    return any(has.sum(axis=0).max() <= 1 and has.sum(axis=1).max() <= 1 for has in (contents[:, :2], contents[:, 2:]))


def _matches(own: Mapping[str, bool], known: Mapping[str, bool], what: str, notes: list[str]) -> dict[str, str]:
    """New names for the samples that other files know by another."""
    renames = match_names(own, known)
    how = (
        f", {len(renames):,} of them by barcode or spelling, as {' = '.join(next(iter(renames.items())))}"
        if renames
        else ""
    )
    taken = {*own, *renames.values()}
    free = [name for name in known if name not in taken]
    by_file = _by_file_name(
        {name: own[name] for name in own if name not in known and name not in renames},
        {name: known[name] for name in free},
    )
    if not by_file and len(own) == len(known) == len(free) == 1 and any([*own.values(), *known.values()]):
        by_file = {next(iter(own)): free[0]}
    if by_file:
        how += f", {len(by_file):,} by file name, as {' = '.join(next(iter(by_file.items())))}"
    renames |= by_file
    strangers = [name for name in own if name not in known and name not in renames]
    rest = f" Not matched: {listed(strangers)}." if strangers else ""
    notes.append(f"{len(own) - len(strangers):,} of {len(own):,} samples in {what} match the other files{how}.{rest}")
    return renames


def _leads(name: str) -> list[str]:
    """ "T1.mutect2.pass" gives "T1.mutect2" and "T1". A number is part of the name: "T1_2" gives nothing."""
    return [name[: found.start()] for found in re.finditer(r"[._-](?=[A-Za-z]{3})", name)][::-1]


def _by_file_name(own: Mapping[str, bool], known: Mapping[str, bool]) -> dict[str, str]:
    """A sample named after its file also answers to the start of that name, if no other sample does."""

    def answers(samples: Mapping[str, bool]) -> dict[str, str]:
        pairs = [(lead, name) for name, by_file in samples.items() for lead in (name, *_leads(name) * by_file)]
        uses = Counter(lead for lead, _ in pairs)
        return {lead: name for lead, name in pairs if uses[lead] == 1}

    ours, theirs = answers(own), answers(known)
    pairs = {(ours[lead], theirs[lead]) for lead in ours if lead in theirs}
    uses = Counter(name for pair in pairs for name in pair)
    return {one: other for one, other in sorted(pairs) if uses[one] == uses[other] == 1}


def _clinical(parts: list[Part], known: Mapping[str, bool], notes: list[str]) -> list[pd.DataFrame]:
    """One table by sample. Tables by sample go first, since they say whose sample each is."""
    parts = sorted(parts, key=lambda part: part.table.index.name != "sample")
    level = parts[0].table.index.name if parts else None
    names = list(known) or [name for part in parts if part.table.index.name == level for name in part.samples]
    samples = pd.Index(dict.fromkeys(names), dtype="str", name="sample")
    barcoded = pd.Series([patient_of(name) for name in samples.tolist()], samples, "str")
    if not parts and not barcoded.dropna().duplicated().any():
        return []
    whole = pd.DataFrame(index=samples)
    for part in parts:
        keys = samples.to_series()
        if part.table.index.name == "patient" and "patient" in whole:
            keys = whole["patient"].fillna(keys)
        ids = part.table.index.tolist()
        loose = match_names(keys.tolist(), ids, shared=True)
        unmatched = {name: known.get(name, False) for name in keys[~keys.isin([*ids, *loose])].tolist()}
        loose |= _by_file_name(unmatched, dict.fromkeys(ids, False)) if any(unmatched.values()) else {}
        keys = pd.Index([loose.get(name, name) for name in keys.tolist()], dtype="str")
        found = keys.isin(part.table.index)
        whole = _overlay(whole, part.table.reindex(keys).set_axis(samples), part, notes)
        if known:
            how = (
                f", {len(loose):,} of them by a shorter or longer name, as {' = '.join(next(iter(loose.items())))}"
                if loose
                else ""
            )
            rest = f" No row for: {listed(samples[~found])}." if not found.all() else ""
            spare = len(ids) - keys[found].nunique()
            rest += f" {spare:,} of its rows have no molecular data, and were left out." if spare else ""
            notes.append(f"{found.sum():,} of {len(samples):,} samples have a row in {part.source.name}{how}.{rest}")
    if barcoded.dropna().duplicated().any():
        whole["patient"] = whole["patient"].fillna(barcoded) if "patient" in whole else barcoded
    return [whole]


def _overlay(whole: pd.DataFrame, more: pd.DataFrame, part: Part, notes: list[str]) -> pd.DataFrame:
    """Add a table's columns. Where both have a value, the earlier one stands."""
    shared = whole.columns.intersection(more.columns)
    differing = []
    for name in shared:
        old, new = whole[name], more[name]
        if pd.api.types.is_numeric_dtype(old) != pd.api.types.is_numeric_dtype(new):
            old, new = (
                column.map("{:g}".format, na_action="ignore").astype("str") if column.dtype != "str" else column
                for column in (old, new)
            )
        if np.any((old != new) & old.notna() & new.notna()):
            differing.append(name)
        whole[name] = old.fillna(new)
    if differing:
        notes.append(
            f"{part.source.name} disagrees with an earlier table on {listed(differing)}; the earlier values stand."
        )
    return pd.concat([whole, more.drop(columns=shared)], axis=1)
