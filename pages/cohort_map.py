"""Cohort map: which tumours resemble each other."""

import streamlit as st

from tumorlens.components.shared.frame import opening

with opening(
    "Cohort map", "Tumours with similar genomes lie close together. Those from the Predict page appear as stars."
):
    from tumorlens.components.cohort.colouring import choose_colouring
    from tumorlens.components.cohort.map import find_sample, fitting_sets, project_uploads, show_map, show_points
    from tumorlens.components.cohort.workbench import choose_feature_set, choose_workbench, current_map, show_notes
    from tumorlens.components.shared.jobs import run
    from tumorlens.components.shared.page import show_figure, show_tabs
    from tumorlens.core.evaluation.maps import SHOWN_COMPONENTS
    from tumorlens.core.evaluation.workbench import OwnWorkbench
    from tumorlens.core.plots.cohort_maps import MOST_PAIRED, component_pairs, scree


workbench = choose_workbench()
left, middle, right = st.columns([1, 2, 1])
with left:
    feature_set = choose_feature_set(workbench, "map", *fitting_sets())
with middle:
    colouring = choose_colouring(workbench)
cohort_map = current_map(workbench, feature_set)
uploads = project_uploads(workbench, feature_set, cohort_map)
with right:
    find_sample(workbench, uploads)


def show_umap() -> None:
    layout = run(
        "cohort layout", (workbench.key, feature_set), lambda progress: workbench.layout(feature_set, progress=progress)
    )
    show_map(workbench, layout.coordinates, colouring, layout.place(cohort_map, uploads))
    st.caption("UMAP keeps neighbours together. The distances between its clusters mean little.")


def show_pca() -> None:
    names = list(cohort_map.coordinates.columns[:SHOWN_COMPONENTS])
    with st.container(horizontal=True):
        axes = [st.selectbox(way, names, at, key=f"cohort {way}", width=120) for at, way in enumerate(("Across", "Up"))]
    if axes[0] == axes[1]:
        st.info("Choose two different components.")
    else:
        show_map(workbench, cohort_map.coordinates[axes], colouring, uploads[axes])
        st.caption("The principal components (PCs) are the directions in which the samples differ most.")


def show_pairs() -> None:
    st.caption("The share of the variance that each principal component (PC) holds, then every pair of the first five.")
    if len(cohort_map.coordinates) > MOST_PAIRED:
        st.caption(f"The pairs show an even share of the samples, {MOST_PAIRED:,} at most.")
    show_figure(scree(cohort_map), "scree")
    show_points(component_pairs(cohort_map, colouring), "component pairs")


# A reference's UMAP is ready. The user's own takes seconds, so their page opens on PCA.
views = (
    {"PCA": show_pca, "UMAP": show_umap}
    if isinstance(workbench, OwnWorkbench)
    else {"UMAP": show_umap, "PCA": show_pca}
)
show_tabs(f"cohort tab map {next(iter(views))}", {**views, "Scree and pairs": show_pairs})
show_notes(workbench, cohort_map.notes)
