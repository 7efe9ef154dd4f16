"""Gene panel: which few genes to sequence, and how well they tell the classes apart."""

import streamlit as st

from components import panel_results as results
from components.page import setup
from components.panel import choose_design, show_gene_lists

setup("Gene panel", "Find the fewest genes whose mutations and copy number still tell cancer types apart.")
design, study = choose_design()
size = results.choose_size(design)
results.show_headline(design, size)
views = {
    "Accuracy": lambda: results.show_accuracy(design, size),
    "Genes": lambda: results.show_genes(design.panels[size]),
    "By type": lambda: results.show_per_class(design.panels[size]),
    "Your gene list": lambda: show_gene_lists(study),
    "Export": lambda: results.show_export(design, size),
}
for tab, show in zip(st.tabs(list(views), key="panel tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show()
