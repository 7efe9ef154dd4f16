"""The frame of a page, and the one way each to show text, errors, tables and figures."""

import re
import runpy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.errors import InputError
from core.output import to_tsv
from core.paths import PROJECT

ROUTED = "routed by app.py"


def setup(title: str, purpose: str) -> None:
    """Start a page with its title and a line on what it is for."""
    if ROUTED not in st.session_state:
        # Until app.py has run once, Streamlit serves a link to a page without it, under a menu of file names.
        runpy.run_path(str(PROJECT / "app.py"))
        st.stop()
    st.set_page_config(page_title=f"{title} · TumorLens", layout="wide")
    st.html("<style>.stMainBlockContainer { padding-top: 3rem }</style>")
    st.title(title, anchor=False)
    st.caption(purpose)


def literal(text: object) -> str:
    """Users' text escaped for anything that Streamlit reads as Markdown: labels, captions, messages."""
    # The word joiner stops `:emoji:` codes and bare links, which are found after escapes are undone.
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    return re.sub(r"(:(?=\S)|@|(?i:www)(?=\\\.))", "\\1\u2060", escaped)


@contextmanager
def input_errors() -> Iterator[None]:
    """Show bad input as a message, and end the page there."""
    try:
        yield
    except InputError as error:
        st.error(literal(error))
        st.stop()


def download(label: str, name: str, make: Any) -> None:
    """A button that calls `make` for the file's content only when it is clicked."""
    st.download_button(label, make, name, on_click="ignore", icon=":material/download:", key=f"download {name}")


def show_table(table: pd.DataFrame, name: str, **options: Any) -> Any:
    """Show a table with a button that downloads it as `name`.tsv. Options and result are `st.dataframe`'s."""
    shown = st.dataframe(table, hide_index=True, placeholder="", **options)
    download("Download table", f"{name}.tsv", lambda: to_tsv(table))
    return shown


def show_figure(figure: go.Figure, key: str, **options: Any) -> Any:
    """Show a figure whose camera button saves SVG. Options and result are `st.plotly_chart`'s."""
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg", "filename": key}}
    return st.plotly_chart(figure, key=key, config=config, **options)
