"""Which cohort the workbench's pages show, and the comparison that they share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from components.jobs import run
from components.page import literal, show_table
from components.workspace import workspace
from core.evaluation import Comparison, Recipe, label_cohort
from core.evaluation.comparison import usual_feature_sets
from core.evaluation.labels import LEAST_CLASS_SIZE
from core.evaluation.maps import CohortMap
from core.evaluation.study import REFERENCES, OwnStudy, ReferenceStudy, Study
from core.features.combination import ALL, ALL_SETS, covered_sets
from core.features.registry import FEATURE_SETS
from core.models.classifier import METHODS
from core.progress import Progress

OWN = "own"
KEPT: dict[str, Any] = {"persist_state": "session"}  # a widget that remembers its value on other pages
LEAST_SIZE = "cohort least size"
SMALL_COHORT = 1000
BARE_MUTATIONS = "OGM+TYPES+BURDEN"  # what any VCF gives
SETS_HELP = "\n".join(
    [
        *(f"- **{name}**: {entry.description}" for name, entry in FEATURE_SETS.items()),
        f"- **{ALL}**: those of {', '.join(ALL_SETS)} that the cohort has",
    ]
)
_SHOWN_FIRST = ("OGM", "MS96", "RMD", "CNA", "OGM+MS96", "OGM+MS96+RMD", ALL)


def choose_study() -> Study:
    """The user's cohort once one is loaded, or a reference."""
    space = workspace()
    titles = ({OWN: f"Your cohort: {space.cohort_name}"} if space.cohort and space.label else {}) | REFERENCES
    left, right = st.columns([3, 1], vertical_alignment="center")
    choice = left.segmented_control(
        "Cohort",
        list(titles),
        default=next(iter(titles)),
        required=True,
        format_func=lambda key: literal(titles[key]) if key == OWN else titles[key],
        key=f"cohort shown {id(space.cohort) if OWN in titles else ''}",
        label_visibility="collapsed",
        **KEPT,
    )
    if OWN not in titles:
        right.page_link("pages/data.py", label="Load your own cohort", icon=":material/upload:")
    return own_study() if choice == OWN else ReferenceStudy(choice)


def own_study() -> OwnStudy:
    """The workspace's cohort under its label."""
    cohort, name, label = workspace().cohort, workspace().cohort_name, workspace().label
    least_size = st.session_state.get(LEAST_SIZE, LEAST_CLASS_SIZE)
    assert cohort and label

    def prepare(progress: Progress) -> OwnStudy:
        progress(0.5, "Sorting the samples into classes")
        study = OwnStudy(name, label_cohort(cohort, label, least_size=least_size))
        _ = (
            study.key,
            study.overview,
            study.labelled.inputs,
            study.labelled.assay,
        )  # worked out here, under the progress bar
        return study

    return run("cohort study", (cohort, label, least_size), prepare)


def set_options(study: OwnStudy) -> list[str]:
    """The usual combinations, then every single set that some sample has the inputs for."""
    single = covered_sets(study.labelled.inputs, tuple(FEATURE_SETS), 0)
    joined = [name for name in ("RMD+MS96", BARE_MUTATIONS) if set(name.split("+")) <= set(single)]
    return list(dict.fromkeys([*usual_feature_sets(study.labelled), *joined, ALL, *single]))


def choose_feature_set(study: Study, kind: str, preferred: str = ALL) -> str:
    """One combination: any for the user's cohort, and for a reference those whose `kind` of result was shipped."""
    options = set_options(study) if isinstance(study, OwnStudy) else study.offered(kind)
    name = st.selectbox(
        "Feature set",
        options,
        next((options.index(name) for name in (preferred, ALL) if name in options), 0),
        key=f"cohort {kind} set {study.key} {preferred}",
        accept_new_options=isinstance(study, OwnStudy),
        help=f"For your own cohort, type any combination, such as RMD+CNA.\n{SETS_HELP}",
        **KEPT,
    )
    return name or options[0]


def shipped_recipes(study: ReferenceStudy) -> list[Recipe]:
    return [Recipe(name, method) for method in METHODS for name in study.offered(method)]


def chosen_recipes(study: Study) -> tuple[Recipe, ...]:
    """What the Feature sets page was last asked to compare; at first, the paper's comparison."""
    key = f"cohort recipes {study.key}"
    if key not in st.session_state:
        if isinstance(study, OwnStudy):
            repeats = 3 if len(study.labelled.labels) <= SMALL_COHORT else 1
            recipes = [Recipe(name, repeats=repeats) for name in usual_feature_sets(study.labelled)]
        else:
            recipes = [Recipe(name) for name in _SHOWN_FIRST if name in study.offered("default")]
        choose_recipes(study, recipes)
    return st.session_state[key]


def choose_recipes(study: Study, recipes: Iterable[Recipe]) -> None:
    st.session_state[f"cohort recipes {study.key}"] = tuple(recipes)


def current_comparison(study: Study) -> Comparison:
    recipes = chosen_recipes(study)
    return run("cohort comparison", (study.key, recipes), lambda progress: study.compare(recipes, progress))


def current_map(study: Study, feature_set: str) -> CohortMap:
    return run("cohort map", (study.key, feature_set), lambda progress: study.map(feature_set, progress))


def show_notes(study: Study, notes: Iterable[str]) -> None:
    """A result's data and settings."""
    st.caption(literal(f"{study.title}. {' '.join(notes)}"))


def show_numbers(table: pd.DataFrame, name: str, **options: Any) -> Any:
    """`show_table` with three decimals."""
    formats = {column: st.column_config.NumberColumn(format="%.3f") for column in table.select_dtypes("floating")}
    return show_table(table, name, column_config=formats | options.pop("column_config", {}), **options)


def show_tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one is computed. The open one is remembered on other pages."""
    last = f"cohort last tab {key}"
    start = (
        st.session_state.get(f"cohort first tab {key}")
        if f"cohort tab {key}" in st.session_state
        else st.session_state.get(last)
    )
    st.session_state[f"cohort first tab {key}"] = start
    for tab, name in zip(
        st.tabs(list(views), default=start, key=f"cohort tab {key}", on_change="rerun"), views, strict=True
    ):
        if tab.open:
            st.session_state[last] = name
            with tab:
                views[name]()


def sample_list(table: pd.DataFrame, name: str, key: str, **options: Any) -> None:
    """A sortable table of samples. Choosing a row makes it the selected sample on every page."""

    def choose() -> None:
        if rows := st.session_state[key]["selection"]["rows"]:
            workspace().sample = table["sample"].iloc[rows[0]]

    show_numbers(table, name, key=key, on_select=choose, selection_mode="single-row", **options)
