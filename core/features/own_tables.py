"""Adding the user's own sample-by-feature tables to a cohort."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..cohort import Cohort, among
from ..errors import InputError
from ..io import ReadOptions, load_cohort
from ..io.formats.matrices import read_numbers
from ..io.joining.barcodes import match_names
from ..io.parsed_file import ParsedFile
from ..io.text import cells
from ..io.text.columns import key, listed
from ..io.text.source import Readable, as_source
from ..io.text.table import open_table
from ..runtime.progress import Progress, silent

_NAME = re.compile(r"\w[\w.-]{0,39}")
_FEATURE_HEADINGS = {"gene", "genesymbol", "hugosymbol", "geneid", "feature", "probe", "probeid", "signature"}


def add_features(cohort: Cohort, tables: Mapping[str, pd.DataFrame | Readable]) -> Cohort:
    """The cohort with each table as a feature set of that name.

    A table is a file or a DataFrame of numbers, with samples along either side; empty cells are unknown values.

    >>> table = pd.DataFrame({"cg01": [0.1, 0.9], "cg02": [0.5, 0.4]}, ["A", "B"])
    >>> add_features(Cohort(), {"methylation": table}).samples.tolist()
    ['A', 'B']
    """
    for name, given in tables.items():
        if not _NAME.fullmatch(name) or name.upper() == "ALL":
            raise InputError(f"A feature set cannot be called '{name}'. Use one word, such as methylation.")
        if name.casefold() in map(str.casefold, cohort.features):
            raise InputError(f"There are two feature tables called '{name}'. Rename one.")
        known = cohort.samples.union(cohort.clinical.index.astype("str"))
        file = None
        if isinstance(given, pd.DataFrame):
            table, origin = _numbers_of(given, name), f"The table {name}"
        else:
            table, file = _read(given)
            origin = file.source.name
        records, table = len(table), _by_sample(table, known, origin)
        matched = among(table.index, known).sum()
        note = f"{origin} is the feature set {name}: {table.shape[1]:,} features of {len(table):,} samples"
        note += f", {matched:,} of them in the other files." if len(known) else "."
        cohort = replace(cohort, features={**cohort.features, name: table}, notes=(*cohort.notes, note))
        if file:
            file.records = records
            file.set_samples(table.index.tolist())
            cohort = replace(
                cohort, reports=(*cohort.reports, file.report()), simulated=cohort.simulated or file.simulated
            )
    return cohort


def load_with_features(
    files: Iterable[Readable],
    tables: Mapping[str, Readable],
    *,
    options: ReadOptions | None = None,
    progress: Progress = silent,
) -> Cohort:
    """`load_cohort`, then `add_features`. A table that also lies among the `files` is read only as features."""
    contents = (as_source(table).content for table in tables.values())
    own = [content for content in contents if isinstance(content, Path)]
    return add_features(load_cohort(files, options=options or ReadOptions(), without=own, progress=progress), tables)


def _read(given: Readable) -> tuple[pd.DataFrame, ParsedFile]:
    """The first column names the rows. Columns of text that follow it, such as a description, are passed over."""
    table = open_table(given)
    file = ParsedFile(table.source, "features", "feature table", table.simulated)
    start = 1
    while start < len(table.names) - 1 and _describes_rows(table.names[start], table.first_cells(start)):
        file.warnings.append(f"The column '{table.names[start]}' describes the rows, so it is not a feature.")
        start += 1
    (rows,), values = read_numbers(table, [0], range(start, len(table.names)))
    return pd.DataFrame(values, pd.Index(rows, name=table.names[0]), list(table.names[start:]), copy=False), file


def _describes_rows(name: str, first_cells: list[str]) -> bool:
    return key(name) == "entrezgeneid" or bool(first_cells and cells.parse_numbers(first_cells)[1].mean() > 0.5)


def _numbers_of(table: pd.DataFrame, name: str) -> pd.DataFrame:
    table = table.set_index("sample") if "sample" in table.columns else table
    if text := [str(column) for column, kind in table.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]:
        raise InputError(f"The table {name} has columns that are not numbers: {listed(text)}. Remove them.")
    return pd.DataFrame(table.to_numpy(np.float32, na_value=np.nan), table.index, table.columns, copy=False)


def _by_sample(table: pd.DataFrame, known: pd.Index, origin: str) -> pd.DataFrame:
    """The table with a row a sample, named as the other files name it."""
    rows, columns = ([str(name).strip() for name in side] for side in table.axes)
    in_rows, in_columns = (len(match_names(side, known)) + known.isin(side).sum() for side in (rows, columns))
    if len(known) and not in_rows + in_columns:
        raise InputError(
            f"{origin} names none of the cohort's samples, such as {listed(known[:3])}. "
            "Put their names in its first column or its header."
        )
    values = table.to_numpy()
    if in_columns > in_rows or (in_columns == in_rows and key(str(table.index.name)) in _FEATURE_HEADINGS):
        rows, columns, values = columns, rows, values.T
    renamed = match_names(rows, known)
    samples = pd.Index([renamed.get(name, name) for name in rows], dtype="str", name="sample")
    features = pd.Index(columns, dtype="str")
    for names, what in ((samples, "samples"), (features, "features")):
        if names.empty or not names.is_unique:
            twice = listed(names[names.duplicated()].unique())
            fault = f"has these {what} more than once: {twice}. Rename or remove one" if twice else f"has no {what}"
            raise InputError(f"{origin} {fault}.")
    if np.isinf(values).any():
        raise InputError(f"{origin} has infinite values, as the logarithm of 0 gives. Replace or empty them.")
    return pd.DataFrame(np.ascontiguousarray(values), samples, features, copy=False)
