"""The Data page's steps: files in, filters and label, and the account of what is left."""

import time
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from components.cohort_study import KEPT, LEAST_SIZE, show_notes
from components.jobs import run
from components.page import literal, show_figure, show_table
from components.reading import read_options
from components.uploads import local_path, upload
from components.workspace import workspace
from core import cache
from core.cancer_types import full_name
from core.cohort import Cohort
from core.evaluation import filter_cohort
from core.evaluation.labels import FOLDS, LEAST_CLASS_SIZE, MOST_CLASSES, as_text, likely_label
from core.evaluation.study import OwnStudy, Study
from core.features.contexts import add_contexts
from core.io import Source, load_cohort
from core.paths import SAMPLE_DATA
from core.plots.cohort_maps import burden_boxes
from core.progress import Progress

_CHOSEN = "cohort files"
_FILES_HELP = "VCF or MAF, SEG, an SBS96 matrix and a clinical table, or an archive of them. Each is told by content."


@dataclass(frozen=True)
class Files:
    name: str
    sources: tuple[Source, ...]
    asked_at: float  # files on disk may have changed since the last request


def choose_files() -> Files | None:
    """The files that were last uploaded, named or taken from the example."""
    round_ = st.session_state.get("uploader round", 0)
    st.session_state.setdefault("cohort genome", str(st.session_state.get("cohort genome path") or ""))
    with st.expander("Load a cohort", expanded=workspace().label is None, icon=":material/upload:"):
        left, right = st.columns(2)
        with left:
            files = upload("Files or an archive", f"cohort upload {round_}", help=_FILES_HELP)
            path = local_path("Or a folder or archive on this machine", "cohort path")
            if st.button("Load from this path", disabled=path is None) and path:
                _choose(path.name, (Source(path.name, path),))
        with right:
            files += upload("A whole folder", f"cohort folder {round_}", folder=True)
            genome = local_path(
                "Reference genome (optional)", "cohort genome", help="A FASTA or 2bit, which gives MS96."
            )
            if st.button("Load the simulated example", type="primary"):
                _choose("Simulated example", (Source("cohort", SAMPLE_DATA / "cohort"),))
    if files and files != st.session_state.get("cohort uploaded"):
        _choose(
            files[0].name.partition("/")[0] + (" and others" if len(files) > 1 and "/" not in files[0].name else ""),
            files,
        )
    st.session_state["cohort uploaded"] = files
    st.session_state["cohort genome path"] = genome
    return st.session_state.get(_CHOSEN)


def _choose(name: str, sources: tuple[Source, ...]) -> None:
    st.session_state[_CHOSEN] = Files(name, sources, time.time())
    workspace().cohort = workspace().label = None


def read_files(files: Files, key: str) -> Cohort:
    """Read under the reading options, with contexts from the Data page's genome if it has one."""
    options = read_options(files.sources, key)
    genome: Path | None = st.session_state.get("cohort genome path")

    def read(progress: Progress) -> Cohort:
        cohort = load_cohort(files.sources, options=options, progress=progress)
        return add_contexts(cohort, genome) if genome else cohort

    return run(f"{key} reading", (files, options, genome), read)


def choose_samples(files: Files, whole: Cohort) -> None:
    """Filters, a label and the smallest class. The result goes into the workspace."""
    space, key = workspace(), f"cohort {files.asked_at}"
    columns = list(whole.clinical.columns)
    left, middle, right = st.columns([2, 2, 1])
    filtered_by = middle.multiselect(
        "Filter by",
        columns,
        key=f"{key} filters",
        help="For subtypes, keep one cancer type and label by subtype.",
        **KEPT,
    )
    wanted = {}
    for column in filtered_by:
        values = sorted(as_text(whole.column(column)).value_counts().index[:MOST_CLASSES])
        wanted[column] = tuple(st.multiselect(f"Keep {literal(column)}", values, key=f"{key} keep {column}", **KEPT))
    wanted = {column: values for column, values in wanted.items() if values}
    likely = likely_label(whole)
    label = left.selectbox(
        "Label",
        columns,
        columns.index(likely) if likely else None,
        key=f"{key} label",
        help="The classes to tell apart.",
        **KEPT,
    )
    st.session_state[LEAST_SIZE] = right.number_input(
        "Smallest class", FOLDS, value=LEAST_CLASS_SIZE, key=f"{key} least", help="Rarer classes are left out.", **KEPT
    )
    cohort = run("cohort filter", (whole, tuple(wanted.items())), lambda _: filter_cohort(whole, wanted))
    marks = ["simulated"] * (whole.simulated and "simulated" not in files.name.lower())
    kept = ", ".join([*marks, *(value for values in wanted.values() for value in values)])
    space.cohort, space.cohort_name, space.label = cohort, f"{files.name} ({kept})" if kept else files.name, label
    if wanted:
        st.caption(f"The filters keep {len(cohort.samples):,} of {len(whole.samples):,} samples.")


def show_overview(study: Study) -> None:
    """Class sizes and burden, and for the user's cohort its inputs and who was left out."""
    overview = study.overview
    show_notes(study, overview.notes)
    left, right = st.columns([6, 5])
    with left:
        st.subheader("Burden by class", anchor=False, help="Boxes span the middle half, and whiskers the middle 90%.")
        if overview.samples["burden"].notna().any():
            show_figure(burden_boxes(overview), "burden")
    with right:
        st.subheader("Classes", anchor=False)
        classes = overview.classes()
        names = {"median_mutations": st.column_config.NumberColumn("median", help="Mutations per sample.")}
        show_table(classes.assign(**{"class": classes["class"].map(full_name)}), "classes", column_config=names)
    if isinstance(study, OwnStudy):
        labelled = study.labelled
        left, right = st.columns([6, 5])
        with left:
            st.subheader("Samples with each input", anchor=False, help="A feature set scores those with its inputs.")
            show_table(labelled.inputs.groupby(labelled.labels.rename("class")).sum().reset_index(), "inputs")
        with right:
            st.subheader("Left out", anchor=False)
            show_table(labelled.left_out.rename_axis("sample").reset_index(name="reason"), "left_out")


def show_housekeeping() -> None:
    """Forgetting the cohort, and clearing what was cached on disk."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Close the cohort", on_click=_close, disabled=_CHOSEN not in st.session_state)
        st.button("Clear the cache", on_click=cache.clear)
        st.caption(f"Results and trained models take {cache.size() / 1e6:,.1f} MB in your private cache folder.")


def _close() -> None:
    for key in [str(key) for key in st.session_state]:
        if key.removeprefix("jobs ").removeprefix("sources ").removeprefix("reading ").startswith("cohort"):
            del st.session_state[key]
    st.session_state["uploader round"] = st.session_state.get("uploader round", 0) + 1
    workspace().cohort = workspace().label = None
