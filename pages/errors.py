"""Errors: from the confusion matrix down to one sample."""

import streamlit as st

from components.cohort_errors import choose_sample, show_matrix, show_sample
from components.cohort_study import KEPT, choose_study, current_comparison, current_map, show_notes
from components.jobs import run
from components.page import setup
from core.evaluation import review_list
from core.features.combination import ALL

setup("Errors", "Click a cell to list its samples. Every call was made by a model that never saw the patient.")
study = choose_study()
comparison = current_comparison(study)
cohort_map = current_map(study, ALL)
names = list(comparison.outcomes)
left, right = st.columns([11, 9])
with left:
    name = st.selectbox(
        "Feature set",
        names,
        names.index(comparison.best.name),
        format_func=lambda name: f"{name}: {comparison.outcomes[name].calls['correct'].mean():.1%} right",
        key=f"cohort errors of {study.key} {names}",
        help="Those compared on the Feature sets page, in their first repeat.",
        **KEPT,
    )
    outcome = comparison.outcomes[name]
    show_matrix(study, outcome)
with right:
    sample = choose_sample(study, outcome, run("cohort review", outcome, lambda _: review_list(outcome, cohort_map)))
show_notes(study, outcome.notes)
if sample:
    show_sample(study, comparison, outcome, cohort_map, sample)
