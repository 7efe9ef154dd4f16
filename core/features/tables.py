"""Feature sets whose columns come with the data: expression, gene copy number, fusions, clinical and own tables."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort, among, as_text, find_column
from .feature_set import FeatureSet

EXPRESSION, GENE_COPY_NUMBER, FUSIONS, MUTATED_GENES = "expression", "gene copy number", "fusions", "mutated genes"
OWN, CLINICAL = "table ", "clinical "  # how the inputs, and the sets, of own tables and clinical columns begin
LEAST_CARRIERS = 3  # a rarer event or value teaches nothing, and would point to its patient in a saved model
LEAST_SHARE_MEASURED = 0.8  # of a model's columns
MOST_VALUES = 50  # a column of text with more holds names, not groups
_CALLED_LOG2 = {"amplification": 1.3, "deletion": -1.3}  # as a table of discrete calls is read


def table_inputs(cohort: Cohort) -> pd.DataFrame:
    """Samples by the tables and usable clinical columns that the cohort has: true where the sample is in one."""
    reported = cohort.reported
    held = {
        EXPRESSION: _measured(cohort.expression),
        GENE_COPY_NUMBER: cohort.gene_copy_number.index.union(reported.index[reported["copy_number"]]),
        MUTATED_GENES: cohort.assayed("mutations").union(reported.index[reported["mutations"]]),
        FUSIONS: reported.index[reported["fusions"]],
        **{OWN + name: _measured(table) for name, table in cohort.features.items()},
        **{
            CLINICAL + name: column.index[column.notna()]
            for name, column in cohort.clinical.items()
            if name != "patient" and (pd.api.types.is_numeric_dtype(column) or column.nunique() <= MOST_VALUES)
        },
    }
    usable = ~cohort.samples.isin(list(cohort.objections))
    return pd.DataFrame(
        {name: usable & among(cohort.samples, samples) for name, samples in held.items()}, cohort.samples
    )


def table_set(name: str, description: str, need: str, table: Callable[[Cohort], pd.DataFrame]) -> FeatureSet:
    """The measurements of `table(cohort)`, which has a row a sample, as a feature set."""
    compute, learn = partial(_measurements, table), partial(_learn_columns, table)
    return FeatureSet(name, description, (need,), compute, learn, mixed_units=True, layout_only=True)


def own_set(key: str) -> FeatureSet:
    """The set for an input such as "table methylation" or "clinical grade"."""
    if key.startswith(OWN):
        name = key.removeprefix(OWN)
        return table_set(name, "Your own table", key, partial(_own_table, name))
    column = key.removeprefix(CLINICAL)
    compute, learn = partial(_clinical, column), partial(_learn_values, column)
    description = f"The clinical column {column}"
    return FeatureSet(f"CLINICAL:{column}", description, (key,), compute, learn, mixed_units=True, layout_only=True)


def expression(cohort: Cohort) -> pd.DataFrame:
    """The cohort's expression matrix."""
    return cohort.expression


def copy_number_by_gene(cohort: Cohort, columns: np.ndarray) -> pd.DataFrame:
    """Log2 ratios from a gene-level table or, for other samples, from a report's amplifications and deletions."""
    genes = column_names(columns)
    events = _events(cohort, *_CALLED_LOG2)
    called = spread(cohort, events["sample"], events["gene"], events["kind"].astype("str").map(_CALLED_LOG2), genes)
    called.loc[cohort.gene_copy_number.index] = cohort.gene_copy_number.reindex(columns=genes).to_numpy(np.float32)
    return called.clip(-2, 2).add_suffix(" copy number")


def learn_copy_number_genes(cohort: Cohort) -> dict[str, np.ndarray]:
    """The genes that change in several samples, of those that nearly every row of a gene-level table measures."""
    table = cohort.gene_copy_number
    changed = (
        (table.fillna(0) != 0).sum().add(_events(cohort, *_CALLED_LOG2)["gene"].astype("str").value_counts(), None, 0)
    )
    # Which samples were measured for a gene would tell their assay.
    patchy = table.columns[table.notna().mean() < LEAST_SHARE_MEASURED]
    return as_columns(on_all_panels(cohort, changed.index[changed >= LEAST_CARRIERS].difference(patchy)))


def fusion_flags(cohort: Cohort, columns: np.ndarray) -> pd.DataFrame:
    """1 where a gene is part of a fusion."""
    fused = fused_genes(cohort)
    return spread(cohort, fused["sample"], fused["gene"], 1, column_names(columns)).add_suffix(" fusion")


def learn_fused_genes(cohort: Cohort) -> dict[str, np.ndarray]:
    """The genes that are fused in several samples."""
    samples = fused_genes(cohort)["gene"].value_counts()
    return as_columns(on_all_panels(cohort, samples.index[samples >= LEAST_CARRIERS].sort_values()))


def with_learnt_tables(cohort: Cohort, learnt: Mapping[str, Mapping[str, np.ndarray]]) -> Cohort:
    """The cohort with, for each table that a model learnt from, whichever of its own has nearly all those columns.

    So a table need not be named as it was in training, and one of other columns is not taken for it.
    """
    given = [*cohort.features.values(), cohort.expression, cohort.gene_copy_number, cohort.clinical]
    for key in learnt:
        if key.startswith(OWN) or key == "EXPRESSION":
            name, columns = key.removeprefix(OWN), column_names(learnt[key]["columns"])
            named = _own_table(name, cohort) if key.startswith(OWN) else cohort.expression
            numeric = (table.select_dtypes("number") for table in (named, *given))
            fitting = (table for table in numeric if columns.isin(table.columns).mean() >= LEAST_SHARE_MEASURED)
            table = next(fitting, pd.DataFrame()).reindex(index=cohort.samples, columns=columns)
            tables: dict[str, Any] = (
                {"features": {**cohort.features, name: table}} if key.startswith(OWN) else {"expression": table}
            )
            cohort = replace(cohort, order=tuple(cohort.samples), **tables)
    return cohort


def column_names(columns: np.ndarray) -> pd.Index:
    """The names that a table's set learnt. They are kept as bytes of JSON, since a saved model holds only arrays."""
    return pd.Index(json.loads(columns.tobytes()), dtype="str")


def on_all_panels(cohort: Cohort, genes: pd.Index) -> pd.Index:
    """Those of the genes that all of a mixed cohort's assays cover. An event in another would tell the assay."""
    return genes[genes.isin(cohort.shared_genes.genes)] if cohort.shared_genes else genes


def as_columns(names: pd.Index) -> dict[str, np.ndarray]:
    """What a table's set learns: the inverse of `column_names`."""
    return {"columns": np.frombuffer(json.dumps(names.tolist()).encode(), np.uint8)}


def _measured(table: pd.DataFrame) -> pd.Index:
    return table.index[np.isnan(table.to_numpy(np.float32)).mean(axis=1) < 0.5] if table.size else table.index[:0]


def _own_table(name: str, cohort: Cohort) -> pd.DataFrame:
    return cohort.features.get(name, pd.DataFrame())


def _learn_columns(table: Callable[[Cohort], pd.DataFrame], cohort: Cohort) -> dict[str, np.ndarray]:
    return as_columns(table(cohort).columns)


def _measurements(table: Callable[[Cohort], pd.DataFrame], cohort: Cohort, columns: np.ndarray) -> pd.DataFrame:
    return _compressed(table(cohort).reindex(index=cohort.samples, columns=column_names(columns)))


def _compressed(table: pd.DataFrame) -> pd.DataFrame:
    """The inverse hyperbolic sine is straight near 0 and a logarithm for counts, so no scale needs to be guessed."""
    values = np.arcsinh(table.to_numpy(np.float32))
    values /= np.arcsinh(np.float32(1))  # so that flags stay 0 and 1
    return pd.DataFrame(values, table.index, table.columns, copy=False)


def _learn_values(name: str, cohort: Cohort) -> dict[str, np.ndarray]:
    """A text column's commoner values; none for numbers."""
    column = cohort.column(name)
    if pd.api.types.is_numeric_dtype(column):
        return as_columns(pd.Index([]))
    counts = as_text(column).value_counts()
    return as_columns(counts.index[(counts >= LEAST_CARRIERS) | (counts == counts.max())].sort_values())


def _clinical(name: str, cohort: Cohort, columns: np.ndarray) -> pd.DataFrame:
    column = cohort.column(name) if find_column(cohort.clinical, name) else pd.Series(np.nan, cohort.samples)
    if (values := column_names(columns)).empty:
        return _compressed(pd.to_numeric(column, errors="coerce").to_frame(name))
    text = as_text(column).str.casefold()
    return pd.DataFrame({f"{name} is {value}": text == value.casefold() for value in values}, dtype=np.float32)


def _events(cohort: Cohort, *kinds: str) -> pd.DataFrame:
    return cohort.alterations[cohort.alterations["kind"].isin(kinds)]


def fused_genes(cohort: Cohort) -> pd.DataFrame:
    """A row a `sample` and `gene` at either end of one of its fusions."""
    ends = _events(cohort, "fusion").melt("sample", ["gene", "partner"], value_name="end").dropna()
    return ends[["sample", "end"]].astype("str").drop_duplicates().rename(columns={"end": "gene"})


def spread(
    cohort: Cohort, samples: pd.Series, genes: pd.Series, values: pd.Series | float, columns: pd.Index
) -> pd.DataFrame:
    """Events as a table of samples by genes, 0 where there is none."""
    table = np.zeros((len(cohort.samples), len(columns) + 1), np.float32)  # the spare column takes other genes
    table[cohort.samples.get_indexer(samples), columns.get_indexer(genes)] = values
    return pd.DataFrame(table[:, :-1], cohort.samples, columns)
