"""The one way each to show text, errors, tables, figures and tabs."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from tumorlens.components.shared.columns import column_config
from tumorlens.core.errors import InputError, page_wording
from tumorlens.core.plots.theme import svg_export
from tumorlens.core.runtime.output import to_tsv


def literal(text: object) -> str:
    """Users' text escaped for anything that Streamlit reads as Markdown: labels, captions, messages."""
    # The word joiner stops `:emoji:` codes and bare links, which are found after escapes are undone.
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    return re.sub(r"(:(?=\S)|@|(?i:www)(?=\\\.))", "\\1\u2060", escaped)


def message(text: object) -> str:
    """The library's error, warning or note as a page shows it: `literal`, and without command-line flags."""
    return literal(page_wording(text))


def glossary(terms: Mapping[str, str]) -> str:
    """Terms and their meanings as a Markdown list."""
    return "\n".join(f"- **{term}**: {meaning}" for term, meaning in terms.items())


def heading(title: str, meaning: str | None = None) -> None:
    """A section's title, with an explanation behind a question mark."""
    st.subheader(title, anchor=False, help=meaning)


def mark_simulated(text: str) -> None:
    """Say that what follows is not real data."""
    st.info(text, icon=":material/science:")


@contextmanager
def input_errors() -> Iterator[None]:
    """Show bad input as a message, and end the page there."""
    try:
        yield
    except InputError as error:
        st.error(message(error))
        st.stop()


def download(label: str, name: str, make: Any) -> None:
    """A button that calls `make` for the file's content only when it is clicked."""
    # Streamlit files a download under a hash of its name, its type and only three samples of its bytes. Without the
    # token, two visitors whose reports differ elsewhere would get the same one.
    kind = f"application/octet-stream; token={uuid4().hex}"
    st.download_button(label, make, name, kind, on_click="ignore", icon=":material/download:", key=f"download {name}")


def download_run(command: str, settings: Mapping[str, Any], make_files: Callable[[], Mapping[str, Any]]) -> None:
    """A button for a zip of what `tumorlens COMMAND` would write, with the run.json that repeats it.

    `settings` are `page_run`'s keywords, and `make_files` gives the files by name.
    """

    def archive() -> bytes:
        from tumorlens.core.cli.runs import page_run
        from tumorlens.core.plots.bundle import run_archive

        return run_archive(page_run(command, **settings), make_files())

    download("Download all results", f"{command.replace(' ', '_')}_results.zip", archive)


def show_table(table: pd.DataFrame, name: str, **options: Any) -> Any:
    """Show a table with a button that downloads it as `name`.tsv. Options and result are `st.dataframe`'s."""
    options["column_config"] = column_config(table) | options.get("column_config", {})
    shown = st.dataframe(table, hide_index=True, placeholder="", **options)
    download("Download table", f"{name}.tsv", lambda: to_tsv(table))
    return shown


def show_figure(figure: go.Figure, key: str, **options: Any) -> Any:
    """Show a figure whose camera button saves SVG. Options and result are `st.plotly_chart`'s."""
    # WebGL's default of four dots to a pixel takes twice as long on a machine without a graphics card.
    return st.plotly_chart(figure, key=key, config=svg_export(key) | {"plotGlPixelRatio": 1}, **options)


def show_tabs(key: str, views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    """Tabs of which only the open one is computed, as `view(*arguments)`."""
    if st.session_state.get(key) not in views:
        st.session_state[key] = next(iter(views))
    for tab, view in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view(*arguments)
