"""The Cohort map page's views and selection."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from tumorlens.components.cohort.group import show_group
from tumorlens.components.cohort.workbench import BARE_MUTATIONS, control_key
from tumorlens.components.shared.jobs import run
from tumorlens.components.shared.page import download, literal, show_figure
from tumorlens.components.shared.samples import sample_box
from tumorlens.components.shared.workspace import workspace
from tumorlens.core.evaluation.maps import CohortMap
from tumorlens.core.evaluation.workbench import Workbench
from tumorlens.core.features.combination import ALL, ALL_SETS, Combination
from tumorlens.core.features.inputs import MUTATIONS, available_inputs
from tumorlens.core.plots.cohort_maps import MOST_SHAPES, sample_map
from tumorlens.core.runtime.output import to_tsv

_WIDTH = 980  # pixels, where the window has them
_TEXT_AS_ON_THE_PAGE = """<style>
.st-key-KEY :is(.legend, .colorbar, .cartesianlayer, .g-xtitle, .g-ytitle) text { fill: currentColor !important }
</style>"""


def fitting_sets() -> tuple[str, ...]:
    """The feature sets of the richest maps that the Predict page's tumours can go on."""
    tumours = workspace().tumours
    if tumours is None:
        return ()
    inputs = run("cohort upload inputs", tumours, lambda _: available_inputs(tumours))
    if Combination(ALL_SETS).covers(inputs).all():
        return (ALL,)
    return (BARE_MUTATIONS, "ALTERATIONS", "OGM") if inputs[MUTATIONS].all() else ("ALTERATIONS",)


def project_uploads(workbench: Workbench, feature_set: str, cohort_map: CohortMap) -> pd.DataFrame:
    """The components of the Predict page's tumours, with a word on those that cannot be placed."""
    tumours = workspace().tumours
    if tumours is None:
        return cohort_map.coordinates.iloc[:0]
    placed = run("cohort placing", (workbench.key, feature_set, tumours), lambda _: cohort_map.project(tumours))
    if missing := len(tumours.samples) - len(placed):
        which = "The tumour" if len(tumours.samples) == 1 else f"{missing:,} of the {len(tumours.samples):,} tumours"
        st.info(
            f"{which} from the Predict page cannot go on this map, which takes {literal(cohort_map.requirements)}. "
            "Try another cohort, or a feature set that needs less."
        )
    return placed


def find_sample(workbench: Workbench, placed: pd.DataFrame) -> None:
    """A search among the cohort's samples and the placed tumours."""
    names = dict.fromkeys([*placed.index, *workbench.overview.samples.index.tolist()])
    sample_box("Find a sample", names, "cohort map sample", required=False, filter_mode="contains")


def show_points(figure: go.Figure, key: str, **options: Any) -> None:
    """`show_figure` for thousands of points, which are then drawn once and not twice.

    Streamlit hands Plotly a copy of each figure just after it is drawn. Plotly draws that again if it has a template,
    another width or other modes, or if nothing says that its data are the same. Other data get a new chart anyway.
    """
    modes = {"clickmode": "event+select", "hovermode": "closest", "dragmode": "pan"} if "on_select" in options else {}
    figure.layout.template = None
    figure.update_layout(datarevision=0, width=_WIDTH, **modes)
    st.html(_TEXT_AS_ON_THE_PAGE.replace("KEY", key.replace(" ", "-")))
    show_figure(figure, key, theme=None, width=_WIDTH, **options)


def show_map(workbench: Workbench, points: pd.DataFrame, colouring: pd.Series, placed: pd.DataFrame) -> None:
    """The map, a way to the selected sample's card, and the group that was lassoed."""
    key, lasso, samples = "cohort map", control_key(workbench, "lasso"), workbench.overview.samples

    def remember() -> None:
        # The chart forgets its selection whenever the figure changes, so the samples are kept apart from it.
        rows = [point["customdata"] for point in st.session_state[key]["selection"]["points"] if "customdata" in point]
        names = tuple(points.index[np.ravel(rows).astype(int)])
        if len(names) == 1:
            workspace().sample = names[0]
        elif names:
            st.session_state[lasso] = names

    chosen, group = workspace().sample, samples.index[samples.index.isin(st.session_state.get(lasso, ()))]
    shapes = st.session_state.get("cohort map shapes", False)
    table = samples.join(points.astype(float), how="inner")
    if colouring.name != "label":
        table = table.join(colouring.rename(f"{colouring.name} (colour)") if colouring.name in table else colouring)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download coordinates", "map.tsv", lambda: to_tsv(table.reset_index()))
        if len(points) > MOST_SHAPES:
            slower = "Slower to draw, but a saved SVG then has a shape for each point in place of one picture of all."
            st.toggle("Draw points as vectors", key="cohort map shapes", help=slower)
        if chosen in samples.index or chosen in placed.index:
            page = "pages/errors.py" if chosen in samples.index else "pages/predict.py"
            st.page_link(page, label=f"Open the card of {literal(chosen)}", icon=":material/badge:")
    # After the buttons, or a tab's search for its first control would walk through every point.
    show_points(sample_map(points, colouring, chosen, placed, group=group, shapes=shapes), key, on_select=remember)
    if chosen in samples.index and chosen not in points.index:
        st.info(f"{literal(chosen)} lacks an input of this map. Choose a feature set that needs less.")
    if group.empty:
        st.caption("Click a point to select it, or take the lasso from the chart's toolbar to study a group.")
    else:
        show_group(workbench, table.reindex(group).fillna(samples), lasso)
