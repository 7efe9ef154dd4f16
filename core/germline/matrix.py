"""A person x gene matrix, either way round, with or without clinical columns."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..io import cells
from ..io.columns import key
from ..io.table import Table
from .part import Part

MIN_GENES = 10
_NO, _YES, _BLANK, _OTHER = range(4)
_WORDS = {"false": _NO, "no": _NO, "true": _YES, "yes": _YES}
_COUNT = re.compile(r"(\d+)(?:[.,]0*)?")
_CLINICAL = re.compile(
    r"label|status|group|class|(is)?case|phenotype|cancer(type)?|sex|gender|age|batch|(family|patient)(id)?"
)


def gene_columns(table: Table, clinical: Collection[str]) -> list[int]:
    """The columns that hold 0/1 or counts, judged by their first cells; none if the table is no matrix."""
    named = {key(name) for name in clinical}
    places = []
    for place, name in enumerate(table.names):
        if place != _name_column(table) and key(name) not in named and not _CLINICAL.fullmatch(key(name)):
            first = Counter(table.first_cells(place))
            if 2 * sum(count for text, count in first.items() if _decode(text) == _OTHER) < first.total():
                places.append(place)
    return places if len(places) >= max(MIN_GENES, len(table.names) / 2) else []


def read_matrix(table: Table, places: list[int]) -> tuple[Part, pd.DataFrame]:
    """The gene columns, and the table's other columns as clinical data."""
    own = _name_column(table)
    others = sorted(set(range(len(table.names))) - {own, *places})
    codes, texts = [], []
    for block in table.blocks(dict.fromkeys([own, *others, *places], pa.string())):
        columns = block.columns[1 + len(others) :]
        flat = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
        codes.append(cells.each(flat, _decode, np.uint8).reshape(len(places), len(block)))
        texts.append(block.select(range(1 + len(others))))
        if (codes[-1] == _OTHER).any():
            column, row = np.argwhere(codes[-1] == _OTHER)[0]
            raise InputError(
                f"{table.where(places[column])}, row '{block[0][row]}': '{columns[column][row].as_py()[:40]}' is not "
                "0, 1 or a count of variants. Mend it."
            )
    matrix, text = np.hstack(codes), pa.concat_tables(texts)
    rows = pd.Index(cells.cleaned(text[0]).to_pandas(), dtype="str")
    if rows.hasnans or rows.has_duplicates:
        fault = "a row has no name" if rows.hasnans else f"'{rows[rows.duplicated()][0]}' has two rows"
        raise InputError(f"{table.where(own)}: {fault}. Give one named row each.")
    names = [table.names[place] for place in places]
    if own == table.columns.first("gene"):
        return Part(names, rows.tolist(), matrix.T == _YES, table.simulated, matrix.T != _BLANK), pd.DataFrame()
    clinical = {table.names[place]: _typed(column) for place, column in zip(others, text.columns[1:], strict=True)}
    return Part(rows.tolist(), names, matrix == _YES, table.simulated, matrix != _BLANK), pd.DataFrame(clinical, rows)


def _name_column(table: Table) -> int:
    return table.columns.first("sample", "gene") or 0


def _decode(text: str) -> int:
    if count := _COUNT.fullmatch(text.strip()):
        return _YES if count[1].strip("0") else _NO
    return _BLANK if cells.is_missing(text) else _WORDS.get(text.strip().casefold(), _OTHER)


def _typed(column: pa.ChunkedArray) -> np.ndarray:
    values, wrong = cells.parse_numbers(column)
    return cells.cleaned(column).to_numpy(zero_copy_only=False) if wrong.any() else values
