"""Limiting the search to hallmark genes and their close neighbours in an interaction network."""

from collections.abc import Collection

import pandas as pd

from ..errors import InputError
from ..io import read_table, read_text
from ..io.source import Readable, as_source

MIN_LINKS = 3
GENE_COLUMNS = ("gene", "genes", "symbol", "gene_symbol", "hugo_symbol", "gene_name")


def extend_hallmarks(hallmarks: Collection[str], interactions: pd.DataFrame) -> frozenset[str]:
    """The hallmark genes, and every gene linked to at least three of them. The first two columns are the links."""
    a, b = interactions.iloc[:, 0], interactions.iloc[:, 1]
    links = pd.DataFrame({"gene": pd.concat([a, b]), "partner": pd.concat([b, a])}).dropna().drop_duplicates()
    counts = links.loc[links["partner"].isin(list(hallmarks)), "gene"].value_counts()
    return frozenset([*hallmarks, *counts.index[counts >= MIN_LINKS]])


def load_hallmarks(hallmarks: Readable | None, interactions: Readable | None = None) -> frozenset[str] | None:
    """The genes to search, from a list or a table with a gene column; None, meaning every gene, without a file."""
    if hallmarks is None:
        if interactions is not None:
            raise InputError("An interaction network only extends a list of hallmark genes. Give that list too.")
        return None
    lines = [line.strip(' "') for line in read_text(hallmarks).splitlines() if line.strip() and line[0] != "#"]
    if all(line.replace("-", "").replace(".", "").replace("_", "").isalnum() for line in lines):
        genes = {line for line in lines if line.casefold() not in GENE_COLUMNS}
    else:
        table = read_table(hallmarks)
        column = next((name for name in table.columns if name.casefold() in GENE_COLUMNS), table.columns[0])
        genes = set(table[column].dropna().astype("str").str.strip())
    if interactions is None:
        return frozenset(genes)
    links = read_table(interactions)
    if links.shape[1] < 2:
        raise InputError(f"{as_source(interactions).name} has one column. Give a row a link, with its two genes first.")
    return extend_hallmarks(genes, links)
