"""The dashboard's page list."""

import streamlit as st

from components.page import ROUTED

PAGES = {
    "One tumour": [
        ("predict", "Predict", "search"),
        ("somatic_calls", "Somatic calls", "biotech"),
    ],
    "A cohort": [
        ("data", "Data", "folder_open"),
        ("cohort_map", "Cohort map", "scatter_plot"),
        ("feature_sets", "Feature sets", "bar_chart"),
        ("errors", "Errors", "grid_on"),
        ("importance", "Importance", "sort"),
        ("robustness", "Robustness", "shield"),
        ("gene_panel", "Gene panel", "checklist"),
    ],
    "Risk": [
        ("metastasis", "Metastasis", "timeline"),
        ("germline_risk", "Germline risk", "hub"),
    ],
}

st.session_state[ROUTED] = True
st.navigation(
    {
        group: [st.Page(f"pages/{script}.py", title=title, icon=f":material/{icon}:") for script, title, icon in pages]
        for group, pages in PAGES.items()
    },
    expanded=True,
).run()
