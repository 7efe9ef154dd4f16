"""A cohort's burden and its maps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.maps import SHOWN_COMPONENTS, CohortMap
from ..evaluation.study import Overview
from .theme import BLUE, GREY, ORANGE, colours, plain, styled, type_label

MOST_COLOURS = 40
_MOST_DRAWN_SHAPES = 2000  # beyond this, WebGL draws the points
_PLAIN = dict.fromkeys(("right", "not mutated"), "#9ecae1")
_STRIKING = dict.fromkeys(("wrong", "mutated"), ORANGE)
_BACKGROUND = {"unknown": "#d0d4d9", "other": GREY}


def burden_boxes(overview: Overview) -> go.Figure:
    """Mutations per sample in each class, from the quietest class up. Whiskers span the middle 90%."""
    counts = overview.samples.dropna().assign(burden=lambda table: table["burden"].clip(lower=1))
    spans = counts.groupby("label")["burden"].quantile(np.array([0.05, 0.25, 0.5, 0.75, 0.95])).unstack()
    colour = colours(overview.samples["label"])
    figure = go.Figure(layout={"showlegend": False})
    for label, (low, q1, median, q3, high) in spans.sort_values(0.5).iterrows():
        box = {"lowerfence": [low], "q1": [q1], "median": [median], "q3": [q3], "upperfence": [high]}
        figure.add_box(x=[plain(label)], name=type_label(label), marker_color=colour[label], **box)
    figure.update_traces(hoverlabel_namelength=-1)
    return (
        styled(figure, height=420, y="Mutations per sample")
        .update_yaxes(type="log", tickvals=np.outer(10 ** np.arange(7), [1, 3]).ravel())
        .update_xaxes(type="category", dtick=1)
    )


def sample_map(points: pd.DataFrame, colouring: pd.Series, chosen: str | None, placed: pd.DataFrame) -> go.Figure:
    """Samples in two dimensions, the chosen one ringed, and `placed` tumours as stars. `customdata` is the row."""
    kind = go.Scattergl if len(points) > _MOST_DRAWN_SHAPES else go.Scatter
    size = 4 if len(points) > _MOST_DRAWN_SHAPES else 7
    values, names = points.to_numpy(np.float32), np.array([plain(name) for name in points.index], object)
    traces = [
        kind(
            x=values[rows, 0],
            y=values[rows, 1],
            customdata=rows.tolist(),
            text=names[rows],
            mode="markers",
            hovertemplate=f"%{{text}}<br>{hover}<extra></extra>",
            **style,
        ).update(marker_size=size)
        for rows, hover, style in _coloured(colouring.reindex(points.index))
    ]
    outline = {"width": 2, "color": "#111"}
    if chosen in points.index:
        ring = {"symbol": "circle-open", "size": 18, "color": "#111", "line": outline}
        x, y = values[points.index.get_loc(chosen)]
        traces.append(kind(x=[x], y=[y], mode="markers", marker=ring, name="Selected", hoverinfo="skip"))
    if len(placed):
        star = {"symbol": "star", "size": 18, "color": "#ffd500", "line": outline}
        x, y = placed.to_numpy().T
        labels = [plain(name) for name in placed.index]
        traces.append(kind(x=x, y=y, text=labels, mode="markers", marker=star, name="Your tumours", hoverinfo="text"))
    figure = styled(go.Figure(traces), height=660, x=points.columns[0], y=points.columns[1])
    legend = {"itemsizing": "constant", "font_size": 11, "tracegroupgap": 0}
    return figure.update_layout(legend=legend, showlegend=True).update_yaxes(showgrid=False, zeroline=False)


def component_pairs(cohort_map: CohortMap, colouring: pd.Series) -> go.Figure:
    """Every pair of the first five components."""
    points = cohort_map.coordinates.iloc[:, :SHOWN_COMPONENTS].astype(np.float32)
    traces = [
        go.Splom(
            dimensions=[{"label": name, "values": points[name].to_numpy()[rows]} for name in points],
            showupperhalf=False,
            diagonal_visible=False,
            hovertemplate=f"{hover}<extra></extra>",
            **style,
        ).update(marker_size=3 if len(points) > _MOST_DRAWN_SHAPES else 5)
        for rows, hover, style in _coloured(colouring.reindex(points.index))
    ]
    return go.Figure(
        traces, {"height": 680, "margin": {"t": 10}, "legend": {"itemsizing": "constant", "font_size": 11}}
    )


def scree(cohort_map: CohortMap) -> go.Figure:
    """Each component's share of the variance."""
    bars = go.Bar(x=cohort_map.scree.index, y=cohort_map.scree["variance"], marker_color=BLUE, hoverinfo="x+y")
    return styled(go.Figure(bars), height=240, y="Share of variance").update_yaxes(tickformat=".1%")


def _coloured(colouring: pd.Series) -> Iterator[tuple[np.ndarray, str, dict[str, Any]]]:
    """The rows, hover text and style of each trace: a scale for numbers, else a colour a value."""
    if pd.api.types.is_numeric_dtype(colouring):
        known = np.flatnonzero(colouring.notna())
        scale = {"color": colouring.to_numpy(float)[known], "colorscale": "Viridis", "showscale": True}
        title = {"title": {"text": plain(colouring.name), "side": "right"}, "len": 0.7, "y": 0.4}
        yield known, "%{marker.color:.3g}", {"marker": {**scale, "colorbar": title}, "showlegend": False}
        groups = pd.Series("unknown", colouring.index).where(colouring.isna())
    else:
        common = colouring.isin(colouring.value_counts().index[:MOST_COLOURS])
        groups = colouring.where(common, "other").where(colouring.notna(), "unknown")
    colour = colours(groups.dropna()) | _PLAIN | _STRIKING | _BACKGROUND
    # What the eye looks for is drawn last, on top.
    for name, rows in sorted(
        groups.groupby(groups).indices.items(), key=lambda g: (g[0] not in _BACKGROUND, g[0] in _STRIKING)
    ):
        yield rows, type_label(name), {"name": type_label(name), "marker": {"color": colour[name], "opacity": 0.85}}
