"""Somatic calls: from a tumour's reads and its normal's to a VCF."""

import streamlit as st

from components import calling, calling_training
from components.page import setup

setup(
    "Somatic calls",
    "Find the single-base changes that a tumour has and its matched normal lacks, with a classifier that weighs the "
    "reads of both.",
)
request = calling.choose_reads()
calls_tab, train_tab, features_tab, artefacts_tab = st.tabs(
    ["Calls", "Train a caller", "Select features", "Artefact groups"], key="calling tab", on_change="rerun"
)
if calls_tab.open:
    with calls_tab:
        calling.show_calls(request)
for tab, show in (
    (train_tab, calling_training.show_validation),
    (features_tab, calling_training.show_selection),
    (artefacts_tab, calling_training.show_artefacts),
):
    if tab.open:
        with tab:
            show(*calling_training.choose_sites(request))
