"""Predict: a tumour's report or files in, its tissue of origin out."""

import streamlit as st

from tumorlens.components.shared.frame import opening

with opening("Predict", "Where a tumour most likely arose, how sure that is, and why. For research, not diagnosis."):
    from tumorlens.components.predict.inputs import offer_examples, prediction_settings, read_tumours, tumour_files
    from tumorlens.components.predict.patient import ask_about, offer_unassigned, patients, show_understood
    from tumorlens.components.predict.results import predict_tumours, show_batch, show_case
    from tumorlens.components.shared.samples import sample_box
    from tumorlens.components.shared.workspace import workspace
    from tumorlens.core.cohort import Cohort

space = workspace()
space.tumours = space.predictions = None  # until these inputs have been scored
left, right = st.columns([2, 3], gap="medium")
with left:
    files = tumour_files()
offer_examples()
settings = prediction_settings(files)
cohort = read_tumours(files, settings) if files else None

record = patients()
record.follow(cohort or Cohort())
samples = list(record.files)
with right:
    sample = sample_box("Tumour", samples, "predicted sample") if len(samples) > 1 else next(iter(samples), None)
    ask_about(sample, settings.classes, is_batch=len(samples) > 1)
if sample is not None:
    offer_unassigned(sample)
if typed := record.of(sample, settings.classes).alterations.strip():
    show_understood(typed)
if not typed and not (cohort and (cohort.reports or cohort.unused)):
    st.info("Type a panel report's findings, or drop in its file. An exome or a genome works too.")
    st.stop()

result = space.predictions = predict_tumours(cohort, record, settings)
space.tumours = result.cohort
if len(samples) > 1:
    show_batch(result)
show_case(result, sample or result.cohort.samples[0])
