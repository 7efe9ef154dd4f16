"""Writing results: whole or not at all, and safe to open in a spreadsheet."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from .errors import InputError

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            scratch = Path(folder) / path.name
            yield scratch
            scratch.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error


def write_file(path: Path, content: bytes | str) -> None:
    """Write a file atomically, creating its folder."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def to_tsv(table: pd.DataFrame) -> str:
    """A table as TSV, without its index. Booleans are true/false; text like a formula gains an apostrophe."""
    cells = table.rename(columns=_as_text)
    for position, dtype in enumerate(table.dtypes):
        if pd.api.types.is_bool_dtype(dtype):
            cells.isetitem(position, table.iloc[:, position].map({True: "true", False: "false"}))
        elif not pd.api.types.is_numeric_dtype(dtype):
            cells.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    return cells.to_csv(sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table as TSV, atomically."""
    write_file(path, to_tsv(table))


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and len(cell) > 1 and cell.lstrip(" ").startswith(_FORMULA_START)
    return f"'{cell}" if is_formula else cell
