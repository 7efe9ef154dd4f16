"""What the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..progress import Progress, silent

CohortPaths = Annotated[list[Path], typer.Argument(metavar="COHORT...", help="A folder or archive, or the files.")]
Label = Annotated[str, typer.Option(help="The clinical column that holds each sample's class.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed for everything random.")]


def new_app() -> typer.Typer:
    """A command whose help is plain text and whose tracebacks never print patients' data."""
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def tell(message: str) -> None:
    """Say something to the person at the terminal, keeping standard output for results."""
    print(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws a bar on a terminal, and nothing in a pipe."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, message: bar.update(task, completed=share, description=message)
