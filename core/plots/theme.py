"""Colours and text handling that every figure shares."""

import html
from collections.abc import Iterable
from itertools import cycle

import plotly.graph_objects as go

from ..cancer_types import CANCER_TYPES, full_name

# Okabe and Ito's palette for colour-blind readers, then five more from Paul Tol's muted scheme.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d6c51e")
PALETTE_LONG = (*PALETTE, "#332288", "#882255", "#44aa99", "#999933", "#aa4499")
BLUE, ORANGE, GREY = PALETTE[0], PALETTE[5], "#8a919a"


def colours(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each label. A cancer type always gets its own."""
    spare = cycle(PALETTE_LONG)
    return {x: CANCER_TYPES[x].colour if x in CANCER_TYPES else next(spare) for x in sorted(set(labels))}


def plain(text: object) -> str:
    """Users' text made safe for a Plotly label, which would otherwise read tags and templates in it."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def type_label(label: str) -> str:
    """A class's full name, safe for a Plotly label."""
    return plain(full_name(label))


def styled(figure: go.Figure, *, height: int = 380, x: str | None = None, y: str | None = None) -> go.Figure:
    """Give a figure the common margins, its height and its axis titles."""
    figure.update_layout(height=height, margin={"l": 10, "r": 10, "t": 30, "b": 10}, xaxis_title=x, yaxis_title=y)
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True)
