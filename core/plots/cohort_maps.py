"""A cohort's burden and its maps."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.maps import SHOWN_COMPONENTS, CohortMap
from ..evaluation.workbench import Overview
from .theme import BLUE, GREY, ORANGE, SKY, colours, markers, plain, styled, translucent, type_label

MOST_COLOURS = 50
MOST_PAIRED = 2100
MOST_SHAPES = 10_000  # beyond this, WebGL draws the points faster, but an SVG holds them as one picture
MANY_POINTS = 2000
_PLAIN, _STRIKING = {"color": SKY, "symbol": "circle"}, {"color": ORANGE, "symbol": "x"}
_FIXED_MARKERS = {
    "right": _PLAIN,
    "not mutated": _PLAIN,
    "wrong": _STRIKING,
    "mutated": _STRIKING,
    "unknown": {"color": translucent(GREY, 0.4), "symbol": "circle"},
    "not sequenced": {"color": translucent(GREY, 0.4), "symbol": "circle"},
    "other": {"color": GREY, "symbol": "circle"},
}
_DRAWING_ORDER = {
    "unknown": -1,
    "not sequenced": -1,
    "other": -1,
    "wrong": 1,
    "mutated": 1,
}  # what the eye looks for lies on top
_LEGEND = {"itemsizing": "constant", "font_size": 11, "tracegroupgap": 0}
_LABEL_HEIGHT, _LETTER_WIDTH = 0.03, 0.011  # as shares of the map
_LONGEST_LABEL = 18
_LEGEND_ROW = 19  # pixels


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


def sample_map(
    points: pd.DataFrame,
    colouring: pd.Series,
    chosen: str | None,
    placed: pd.DataFrame,
    *,
    group: Collection[str] = (),
    shapes: bool = False,
) -> go.Figure:
    """Samples in two dimensions, the chosen one ringed, and `placed` tumours as stars. `customdata` is the row.

    Samples outside a `group` are pale. With `shapes`, even a large cohort is drawn as vectors.
    """
    # Plain dicts are checked once, by the figure, where Plotly's own traces would be checked twice.
    kind = partial(dict[str, Any], type="scatter" if shapes or len(points) <= MOST_SHAPES else "scattergl")
    size = 5 if len(points) > MANY_POINTS else 7
    values, names = points.to_numpy(np.float32), np.array([plain(name) for name in points.index.tolist()], object)
    in_group = points.index.isin(group)
    traces = [
        kind(
            x=_listed(values[rows, 0]),
            y=_listed(values[rows, 1]),
            customdata=rows.tolist(),
            text=names[rows],
            mode="markers",
            hovertemplate=f"%{{text}}<br>{hover}<extra></extra>",
            selectedpoints=np.flatnonzero(in_group[rows]).tolist() if in_group.any() else None,
            **style,
        )
        for rows, hover, style in _coloured(colouring.reindex(points.index), size)
    ]
    outline = {"width": 2, "color": "#111"}
    if chosen in points.index:
        ring = {"symbol": "circle-dot", "size": 16, "color": "#fff", "line": outline}
        x, y = values[points.index.get_loc(chosen)]
        traces.append(kind(x=[x], y=[y], mode="markers", marker=ring, name="Selected", hoverinfo="skip"))
    if len(placed):
        star = {"symbol": "star", "size": 22, "color": "#ffd500", "line": outline}
        x, y = map(_listed, placed.to_numpy().T)
        labels = [plain(name) for name in placed.index]
        traces.append(kind(x=x, y=y, text=labels, mode="markers", marker=star, name="Your tumours", hoverinfo="text"))
    layout = {"legend": _legend(colouring), "showlegend": True, "annotations": _class_labels(points, colouring)}
    height = max(560, 135 + _LEGEND_ROW * len(traces))
    figure = styled(go.Figure(traces, layout), height=height, x=points.columns[0], y=points.columns[1])
    return _bare(figure)


def component_pairs(cohort_map: CohortMap, colouring: pd.Series) -> go.Figure:
    """Every pair of the first five components, for at most `MOST_PAIRED` samples, evenly spread over the cohort.

    The panels share one pair of axes, which a browser draws several times faster than a matrix of plots.
    """
    points = cohort_map.coordinates.iloc[:: -(-len(cohort_map.coordinates) // MOST_PAIRED), :SHOWN_COMPONENTS]
    values, count = points.to_numpy(np.float32), points.shape[1]
    values = 0.05 + 0.9 * (values - values.min(axis=0)) / np.ptp(values, axis=0).clip(min=1e-9)
    down, across = np.tril_indices(count, -1)
    x, y = values[:, across] + across, values[:, down] + count - 1 - down
    traces = [
        dict(
            type="scattergl",
            x=_listed(x[rows].T, 3),
            y=_listed(y[rows].T, 3),
            mode="markers",
            hovertemplate=f"{hover}<extra></extra>",
            **style,
        )
        for rows, hover, style in _coloured(colouring.reindex(points.index), 3 if len(points) > 500 else 4, len(down))
    ]
    ticks = {"tickvals": _listed(np.arange(count - 1) + 0.5), "range": [0, count - 1]}
    frames = [
        {"type": "rect", "x0": left, "x1": left + 1, "y0": low, "y1": low + 1, "line": {"color": GREY, "width": 0.5}}
        for left, low in zip(across.tolist(), (count - 1 - down).tolist(), strict=True)
    ]
    axes = {"xaxis": {**ticks, "ticktext": points.columns[:-1]}, "yaxis": {**ticks, "ticktext": points.columns[:0:-1]}}
    figure = go.Figure(traces, {"legend": _legend(colouring), "shapes": frames, **axes})
    return _bare(styled(figure, height=max(680, 135 + _LEGEND_ROW * len(traces))))


def scree(cohort_map: CohortMap) -> go.Figure:
    """Each component's share of the variance."""
    bars = go.Bar(x=cohort_map.scree.index, y=cohort_map.scree["variance"], marker_color=BLUE, hoverinfo="x+y")
    return styled(go.Figure(bars), height=240, y="Share of variance").update_yaxes(tickformat=".1%")


def _listed(values: np.ndarray, decimals: int = 4) -> list[float]:
    """NumPy's arrays reach the browser in a form that Plotly takes for new data at each update, and draws again."""
    return values.astype(float).round(decimals).ravel().tolist()


def _bare(figure: go.Figure) -> go.Figure:
    """On no background or grid, and with room for the axes and legend: to widen a margin, Plotly draws again."""
    longest, clear = max((len(trace.name or "") for trace in figure.data), default=0), translucent(GREY, 0)
    margin = {"l": 80, "b": 70, "r": min(100 + 5.5 * longest, 380)}
    figure.update_layout(margin=margin, paper_bgcolor=clear, plot_bgcolor=clear)
    figure.update_layout(modebar={"bgcolor": clear, "color": GREY, "activecolor": BLUE})
    return figure.update_xaxes(showgrid=False, zeroline=False).update_yaxes(showgrid=False, zeroline=False)


def _legend(colouring: pd.Series) -> dict[str, Any]:
    """A legend that names what the colours stand for, unless a colour bar does."""
    is_scale = pd.api.types.is_numeric_dtype(colouring)
    return _LEGEND if is_scale else {**_LEGEND, "title": {"text": plain(colouring.name)}}


def _coloured(colouring: pd.Series, size: int, copies: int = 1) -> Iterator[tuple[np.ndarray, str, dict[str, Any]]]:
    """The rows, hover text and style of each trace: a scale for numbers, else a colour a value.

    A trace may draw its rows several times over.
    """
    if pd.api.types.is_numeric_dtype(colouring):
        known = np.flatnonzero(colouring.notna())
        scale = {
            "color": colouring.iloc[known].astype(float).tolist() * copies,
            "size": size,
            "colorscale": "Viridis",
            "showscale": True,
        }
        title = {"title": {"text": plain(colouring.name), "side": "right"}, "len": 0.7, "y": 0.4}
        yield known, "%{marker.color:.3g}", {"marker": {**scale, "colorbar": title}, "showlegend": False}
        groups = pd.Series("unknown", colouring.index).where(colouring.isna())
    else:
        common = colouring.isin(colouring.value_counts().index[:MOST_COLOURS])
        groups = colouring.where(common, "other").where(colouring.notna(), "unknown")
    styles = markers(set(groups.dropna()) - set(_FIXED_MARKERS)) | _FIXED_MARKERS
    for name, rows in sorted(groups.groupby(groups).indices.items(), key=lambda g: _DRAWING_ORDER.get(g[0], 0)):
        yield (
            rows,
            type_label(name),
            {"name": type_label(name), "marker": {**styles[name], "opacity": 0.85, "size": size}},
        )


def _class_labels(points: pd.DataFrame, colouring: pd.Series) -> list[dict[str, Any]]:
    """Each class's name beside its densest spot, clear of the other names, so that nobody has to match colours."""
    if pd.api.types.is_numeric_dtype(colouring):
        return []
    classes = colouring.reindex(points.index)
    names = [name for name in classes.value_counts().index[:MOST_COLOURS] if name not in _FIXED_MARKERS]
    values = points.to_numpy(float)
    low, span = values.min(axis=0), np.ptp(values, axis=0).clip(min=1e-9)
    colour, labels, taken = colours(names), [], np.empty((0, 3))
    for name in names:
        text = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        spot, reach = _densest((values[(classes == name).to_numpy()] - low) / span), _LETTER_WIDTH * (len(text) + 1) / 2
        beside = taken[np.abs(taken[:, 0] - spot[0]) < taken[:, 2] + reach, 1]
        heights = spot[1] + _LABEL_HEIGHT * np.array(
            [side * step for step in range(1, MOST_COLOURS) for side in (1, -1)]
        )
        height = next((y for y in heights if (np.abs(beside - y) >= 0.99 * _LABEL_HEIGHT).all()), spot[1])
        taken = np.vstack([taken, [spot[0], height, reach]])
        (x, y), (_, label_y) = low + span * spot, low + span * height
        arrow = {"x": x, "y": y, "ax": 0, "ay": label_y, "ayref": "y", "arrowcolor": GREY, "arrowwidth": 1}
        box = {"bgcolor": "rgba(255, 255, 255, 0.85)", "bordercolor": colour[name], "borderpad": 0}
        labels.append({"text": plain(text), "font": {"size": 10, "color": "#111"}, **arrow, **box})
    return labels


def _densest(points: np.ndarray) -> np.ndarray:
    """The point with most others near it. A mean or median could fall between a class's clusters."""
    some = points[:: 1 + len(points) // 200]
    return some[(np.linalg.norm(some[:, None] - some, axis=2) < 0.04).sum(axis=1).argmax()]
