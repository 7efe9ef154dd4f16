"""The Errors page's matrix, list and card."""

import pandas as pd
import streamlit as st

from components.card import show_card
from components.cohort_study import KEPT, sample_list, show_numbers
from components.jobs import run
from components.page import download, literal, show_figure
from components.workspace import workspace
from core.cancer_types import full_name
from core.evaluation import Comparison, Outcome
from core.evaluation.maps import CohortMap
from core.evaluation.mistakes import calls_by_feature_set, nearest_samples, sample_card
from core.evaluation.study import OwnStudy, Study
from core.output import to_tsv
from core.plots.cohort_comparison import confusion_matrix

SUSPECT_HELP = (
    "The model gives another class 80% or more and the label 5% or less, and most of the sample's nearest "
    "neighbours carry that other class. It is a reason to check the label, not proof against it."
)
_LIST_COLUMNS = {
    "sample": st.column_config.TextColumn(),
    "prediction": st.column_config.TextColumn("called"),
    "probability": st.column_config.NumberColumn("p", format="%.2f", help="The probability of the call."),
    "suspect_label": st.column_config.CheckboxColumn("suspect", help=SUSPECT_HELP),
}


def show_matrix(study: Study, outcome: Outcome) -> None:
    """The confusion matrix. A click on a cell sets the list's two filters."""
    key, filters, classes = "cohort confusion", _filter_keys(study), outcome.probabilities.columns

    def open_cell() -> None:
        for point in st.session_state[key]["selection"]["points"][-1:]:
            st.session_state.update(zip(filters, classes[[point["y"], point["x"]]], strict=True))
            st.session_state["cohort suspects"] = False
            _forget_sample()

    chosen = st.session_state.get(filters[0]), st.session_state.get(filters[1])
    show_figure(confusion_matrix(outcome, chosen), key, on_select=open_cell, selection_mode="points")
    download(
        "Download matrix", "confusion.tsv", lambda: to_tsv(outcome.confusion().reset_index(names="label \\ predicted"))
    )


def choose_sample(study: Study, outcome: Outcome, review: pd.DataFrame) -> str | None:
    """The filtered list of samples. Returns the selected sample, or else the first one listed."""
    classes = list(outcome.probabilities.columns)
    shown, state = review, [study.key, outcome.name]
    for column, title, name, key in zip(
        st.columns(2), ("Label", "Called"), ("label", "prediction"), _filter_keys(study), strict=True
    ):
        wanted = column.selectbox(title, classes, None, key=key, placeholder="Any", on_change=_forget_sample, **KEPT)
        shown = shown if wanted is None else shown[shown[name] == wanted]
        state.append(wanted)
    title = f"Only the {review['suspect_label'].sum():,} likely wrong labels"
    if st.toggle(title, key="cohort suspects", help=SUSPECT_HELP, on_change=_forget_sample):
        shown = shown[shown["suspect_label"]]
    st.caption(f"{len(shown):,} samples, the most confident mistakes first. Tick one to open its card below.")
    order = ["sample", "label", "prediction", "probability", "suspect_label"]
    key = f"cohort review {state} {len(shown)}"
    sample_list(
        shown, "samples", key, column_order=order, column_config=_LIST_COLUMNS, height=460 if len(classes) > 9 else 280
    )
    if workspace().sample in outcome.samples.index:
        return workspace().sample
    return None if shown.empty else shown["sample"].iloc[0]


def show_sample(study: Study, comparison: Comparison, outcome: Outcome, cohort_map: CohortMap, sample: str) -> None:
    """The sample's card, its calls under the other feature sets, and its neighbours."""
    st.header(f"{literal(sample)}, labelled {literal(full_name(outcome.samples.at[sample, 'label']))}", anchor=False)
    profiles = run("cohort profiles", study.key, lambda _: study.profiles)
    show_card(sample_card(outcome, sample, profiles, study.labelled.cohort if isinstance(study, OwnStudy) else None))
    if not isinstance(study, OwnStudy):
        st.caption("A reference sample's own mutations do not come with TumorLens, so only class averages are drawn.")
    left, right = st.columns(2)
    with left:
        st.subheader("Under each feature set", anchor=False)
        show_numbers(calls_by_feature_set(comparison, sample), "calls")
    with right:
        st.subheader("Nearest neighbours", anchor=False, help="By the principal components of all the main sets.")
        sample_list(nearest_samples(outcome, cohort_map, sample), "neighbours", f"cohort neighbours {sample}")


def _filter_keys(study: Study) -> tuple[str, str]:
    return f"cohort labelled as {study.key}", f"cohort called {study.key}"


def _forget_sample() -> None:
    workspace().sample = None
