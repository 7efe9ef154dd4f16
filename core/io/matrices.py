"""Gene matrices: expression, and copy number by gene (GISTIC, and cBioPortal's wide and long tables)."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..genome import canonical_symbols
from . import cells, limits
from .barcodes import match_names
from .columns import key, listed
from .options import ReadOptions
from .part import Part, is_placeholder
from .table import Table

# The log2 ratio that stands for each discrete call, from deep deletion to amplification.
_CALLS, _CALL_RATIOS = (-2, -1, 0, 1, 2), (-1.3, -0.5, 0, 0.4, 1.3)
_ANNOTATIONS = {"hugosymbol", "genesymbol", "gene", "genename", "symbol", "geneid", "entrezgeneid", "entrezid"}
_ANNOTATIONS |= {"locusid", "cytoband", "description", "name", "ensemblid", "ensemblgeneid", "genetype", "length"}
_COPY_NUMBER_NAME = re.compile(r"(?i)(?<![a-z])(cna|cnv|scna|log2cna|gistic)(?![a-z])|by_genes|copy.?number")
_FEWEST_COLUMNS = 20


def read_numbers(table: Table, labels: Sequence[int], places: Sequence[int]) -> tuple[list[list[str]], np.ndarray]:
    """Some columns as text, and others as one matrix."""
    if not places:
        raise InputError(f"{table.name} has no columns of numbers. Add one for each sample.")
    texts: list[list[str]] = [[] for _ in labels]
    blocks, rows = [], 0
    for block in table.blocks(dict.fromkeys([*labels, *places], pa.string())):
        columns = block.columns
        for text, column in zip(texts, columns, strict=False):
            text += [cell.strip() for cell in column.to_pylist()]
        flat = pa.chunked_array([chunk for column in columns[len(labels) :] for chunk in column.chunks], pa.string())
        values, wrong = cells.parse_numbers(flat)
        if wrong.any():
            column, row = divmod(int(wrong.argmax()), len(block))
            value = flat[int(wrong.argmax())].as_py()[:40]
            raise InputError(
                f"{table.where(places[column])}, record {rows + row + 1:,}: '{value}' is not a number. Mend it."
            )
        blocks.append(values.astype(np.float32).reshape(len(places), len(block)).T)
        rows += len(block)
    return texts, np.concatenate(blocks)


def sample_names(names: Sequence[str], part: Part) -> pd.Index:
    """A matrix's samples, which must differ."""
    if len(names) == 1 and (is_placeholder(names[0]) or key(names[0]) in ("count", "counts", "mutations")):
        names = [part.name_after_file()]
    index = pd.Index(names, dtype="str", name="sample")
    given = set(names)
    if twice := [*index[index.duplicated()], *(name[:-1] for name in names if name[-1:] == "_" and name[:-1] in given)]:
        raise InputError(f"{part.source.name} has these samples more than once: {listed(twice)}. Rename or remove one.")
    if "" in given:
        raise InputError(f"{part.source.name} has a row with no sample name. Name or remove it.")
    part.set_samples(list(names))
    return index


def _label_count(table: Table) -> int:
    """How many first columns describe the row."""
    return next((place for place, name in enumerate(table.names) if place and key(name) not in _ANNOTATIONS), 1)


def _gene_share(names: Sequence[str]) -> float:
    """Bare numbers do not count, since any small number is some gene's Entrez id."""
    some = [name.partition("|")[0] for name in names[:: len(names) // 200 + 1]]
    found = [bool(symbol) and not name.isdecimal() for name, symbol in zip(some, canonical_symbols(some), strict=True)]
    return float(np.mean(found)) if found else 0.0


def is_matrix(table: Table) -> bool:
    """Whether the table is numbers throughout, and has genes along one side or is too wide to be anything else."""
    start, has = _label_count(table), table.columns.has
    body = [cell for row in table.layout.rows for cell in row[start : start + 200]]
    if not body or has("chrom", "pos") or cells.parse_numbers(body)[1].mean() > 0.01:
        return False
    if key(table.names[0]) in _ANNOTATIONS - {"name"} or _gene_share(table.first_cells(0)) > 0.5:
        return True
    is_clinical = any(
        re.search(r"^(age|sex|os|pfi|pfs|dfs|stage|grade)$|months|days|status", key(n)) for n in table.names
    )
    return (
        _gene_share(table.names[start:]) > 0.6
        or (len(table.names) > _FEWEST_COLUMNS and not is_clinical)
        or len(table.names) > 500
    )


def read_matrix(table: Table, options: ReadOptions, known: Collection[str], kind: str | None = None) -> Part:
    """`known` is the samples of the other files; `kind` is given where a study's own files state it."""
    part = Part(table.source, "expression", "gene matrix", table.simulated)
    start = _label_count(table)
    labels, values = read_numbers(table, range(start), range(start, len(table.names)))
    part.records = len(values)
    rows, columns = labels[0], list(table.names[start:])
    genes_in_rows, why = _orientation(table, rows, columns, known)
    part.choices["orientation"] = f"a row is a {'gene' if genes_in_rows else 'sample'}, {why}"
    if genes_in_rows:
        identifiers = [text for name, text in zip(table.names, labels, strict=False) if re.search("id$", key(name))]
        genes, samples, values = _gene_names(rows, identifiers), columns, values.T
    else:
        genes, samples = columns, rows
    matrix = pd.DataFrame(values, sample_names(samples, part), pd.Index(genes, dtype="str"), copy=False)
    is_gistic = "cytoband" in map(key, table.names[:start])
    is_discrete = np.nanmin(values, initial=0) < 0 and np.all(
        (np.abs(values) <= 2) & (values * 2 % 1 == 0) | np.isnan(values)
    )
    named = _COPY_NUMBER_NAME.search(table.source.place.name)
    if kind == "gene_copy_number" or (kind is None and (is_gistic or is_discrete or named)):
        part.kind, part.format = "gene_copy_number", "GISTIC" if is_gistic else "gene matrix"
        matrix = _as_copy_number(matrix, options, part)
    for unwanted, reason in ((matrix.columns == "", "unknown or no gene"), (None, "repeat of another gene")):
        unwanted = matrix.columns.duplicated() if unwanted is None else unwanted
        if unwanted.any():
            matrix = matrix.loc[:, ~unwanted]
            if genes_in_rows:
                part.dropped[reason] += int(unwanted.sum())
            else:
                part.warnings.append(f"{unwanted.sum():,} columns were left out: {reason}.")
    part.table = matrix
    return part


def _orientation(table: Table, rows: list[str], columns: list[str], known: Collection[str]) -> tuple[bool, str]:
    """Whether the rows are genes, and how that was told."""
    in_rows, in_columns = (len(match_names(names, known)) + len(set(known) & set(names)) for names in (rows, columns))
    if in_rows != in_columns:
        return in_columns > in_rows, "by the sample names of the other files"
    if abs((row_share := _gene_share(rows)) - (column_share := _gene_share(columns))) > 0.2:
        return row_share > column_share, "by the gene symbols"
    if table.columns.first("sample", "patient") == 0 or key(table.names[0]) in _ANNOTATIONS:
        return key(table.names[0]) in _ANNOTATIONS, "by the first column's name"
    raise InputError(
        f"{table.name}: nothing tells whether its rows are genes or samples. Call its first column 'gene' or 'sample'."
    )


def _gene_names(names: list[str], identifiers: list[list[str]]) -> list[str]:
    """A symbol that is missing, or that a spreadsheet made into a date, is restored from the row's id."""
    genes = []
    for name, *ids in zip(names, *identifiers, strict=True):
        name, _, number = name.partition("|")
        is_spoilt = cells.is_missing(name) or re.fullmatch(r"\d+-[A-Za-z]{3}|[A-Z][a-z]{2}-\d+|[\d/: -]+", name)
        restored = next(filter(None, canonical_symbols([*ids, number])), None) if is_spoilt else None
        genes.append(restored or (number if cells.is_missing(name) else name))
    return genes


def _as_copy_number(matrix: pd.DataFrame, options: ReadOptions, part: Part) -> pd.DataFrame:
    """Log2 ratios, under our gene symbols; "" for a gene that we do not know."""
    values = matrix.to_numpy()
    seen = values[~np.isnan(values)]
    scale = options.copy_number_scale
    if scale == "absolute" or (scale is None and len(seen) and seen.min() >= 0 and np.median(seen) >= 1.5):
        part.choices["scale"] = "absolute copy number; turned into log2 ratios to each tumour's median"
        values = np.log2(np.maximum(values / np.maximum(matrix.median(axis=1).to_numpy(), 1)[:, None], 1 / 8))
    elif scale is None and np.all((np.abs(seen) <= 2) & (seen * 2 % 1 == 0)):
        part.choices["scale"] = f"discrete calls from -2 to 2; turned into the log2 ratios {listed(_CALL_RATIOS)}"
        values = np.interp(values, _CALLS, _CALL_RATIOS)
    elif scale is None and part.format == "GISTIC" and "log2" not in part.source.name.casefold():
        part.choices["scale"] = "GISTIC's copy number minus 2; turned into log2 ratios"
        values = np.log2(np.maximum(1 + values / 2, 1 / 8))
    else:
        part.choices["scale"] = "log2 ratios"
    names = matrix.columns.tolist()
    symbols = canonical_symbols(names)
    if unknown := [name for name, symbol in zip(names, symbols, strict=True) if not symbol]:
        part.warnings.append(f"{len(unknown):,} genes are not known protein-coding genes: {listed(unknown)}.")
    # A gene under its own symbol goes before any alias of it, so that it is the one kept.
    order = np.argsort([name != symbol for name, symbol in zip(names, symbols, strict=True)], kind="stable")
    genes = pd.Index([symbol or "" for symbol in symbols], dtype="str")
    return pd.DataFrame(values.astype(np.float32), matrix.index, genes).iloc[:, order]


def read_long_copy_number(table: Table, options: ReadOptions) -> Part:
    """A row for each gene and sample. A pair without a row is unknown."""
    part = Part(table.source, "gene_copy_number", "long copy-number table", table.simulated)
    places = {role: table.columns.candidates(role)[0] for role in ("sample", "gene", "value")}
    places |= {"id": place for place, name in enumerate(table.names) if key(name) == "entrezgeneid"}
    text = table.read(places, text=["value"])
    part.records = len(text)
    rows = pd.DataFrame({"sample": cells.relabel(text["sample"], lambda name: name.strip() or None)})
    rows["value"] = cells.required_numbers(text["value"], table.where(places["value"]))
    symbols = [
        cells.each(text[r], lambda name: canonical_symbols([name])[0], object) for r in ("gene", "id") if r in text
    ]
    rows["gene"] = pd.Series(symbols[0], dtype="str").fillna(pd.Series(symbols[-1], dtype="str"))
    samples = sample_names(rows["sample"].cat.categories.tolist(), part)
    rows = part.drop(rows, rows["sample"].isna().to_numpy(), "no sample name")
    rows = part.drop(rows, rows["gene"].isna().to_numpy(), "unknown or no gene")
    rows = part.drop(rows, rows.duplicated(["sample", "gene"]).to_numpy(), "repeat of another record")
    gene, genes = pd.factorize(rows["gene"])
    limits.check(table.name, len(samples) * len(genes), limits.CELLS, "cells")
    values = np.full((len(samples), len(genes)), np.nan, np.float32)
    values[rows["sample"].array.codes, gene] = rows["value"]
    part.table = _as_copy_number(pd.DataFrame(values, samples, genes), options, part)
    return part
