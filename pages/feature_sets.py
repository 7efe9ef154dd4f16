"""Feature sets: which kinds of mutation tell the classes apart."""

from components import cohort_comparison as views
from components.cohort_model import show_model, show_second_cohort
from components.cohort_study import choose_study, current_comparison, show_notes, show_tabs
from components.page import setup

setup("Feature sets", "Compare drivers (OGM), the spectrum (MS96), regional density (RMD) and copy number (CNA).")
study = choose_study()
views.choose_comparison(study)
comparison = current_comparison(study)
show_tabs(
    "feature sets",
    {
        "Summary": lambda: views.show_summary(comparison),
        "By class": lambda: views.show_classes(comparison),
        "Recall at 20% FDR": lambda: views.show_stacked_recall(comparison),
        "Complementarity": lambda: views.show_complementarity(comparison),
        "Second cohort": lambda: show_second_cohort(study),
        "Your model": lambda: show_model(study, comparison.best.name),
    },
)
show_notes(study, comparison.notes())
