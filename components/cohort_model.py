"""Going beyond cross-validation: a second cohort, and a model to keep."""

import streamlit as st

from components.cohort_comparison import show_summary
from components.cohort_loading import Files, read_files
from components.cohort_study import KEPT, chosen_recipes, show_notes
from components.jobs import run
from components.page import download, input_errors, literal
from components.reading import show_reports
from components.uploads import upload
from components.workspace import workspace
from core.evaluation import compare_on_second, train_model
from core.evaluation.labels import likely_label
from core.evaluation.study import OwnStudy, Study
from core.models.cohort_model import SHARING_NOTE, CohortModel
from core.models.saved import SavedModel
from core.progress import Progress

NEEDS_OWN = "This needs the training data, which does not come with a reference. Load a cohort on the Data page."


def show_second_cohort(study: Study) -> None:
    """Train the compared recipes on the whole cohort, and test them on uploaded files."""
    if not isinstance(study, OwnStudy):
        st.info(NEEDS_OWN)
        return
    st.markdown(
        "Cross-validation shares a cohort's quirks between training and testing. Another study's tumours do not."
    )
    files = upload("The second cohort's files or archive", "cohort second") or st.session_state.get(
        "cohort second files"
    )
    if not files:
        return
    st.session_state["cohort second files"] = files
    second = read_files(Files("second cohort", files, 0), "cohort second")
    show_reports(second, "second")
    columns = list(second.clinical.columns)
    likely = workspace().label if workspace().label in columns else likely_label(second)
    label = st.selectbox(
        "Its label", columns, columns.index(likely) if likely else None, key=f"cohort second label {id(second)}", **KEPT
    )
    if label is None:
        st.info("Choose its label. If there is none to choose, add its clinical table.")
        return
    recipes = chosen_recipes(study)
    comparison = run(
        "cohort second",
        (study.key, second, label, recipes),
        lambda progress: compare_on_second(study.labelled, second, label, recipes, progress),
    )
    show_summary(comparison, "validation")
    show_notes(study, comparison.notes())


def show_model(study: Study, best: str) -> None:
    """Train, save and open a model. Whichever came last is offered on the Predict page."""
    left, right = st.columns(2)
    with left:
        st.subheader("Train", anchor=False)
        if isinstance(study, OwnStudy):
            _train(study, best)
        else:
            st.info(NEEDS_OWN)
    with right:
        st.subheader("Open", anchor=False)
        file = st.file_uploader("A saved model", key="cohort model file", help="Opening one runs no code.")
        if file and file.file_id != st.session_state.get("cohort model opened"):
            with input_errors():
                saved = SavedModel.from_bytes(file.getvalue(), CohortModel.KIND, name=file.name)
                workspace().model = CohortModel.from_saved(saved)
            st.session_state["cohort model opened"] = file.file_id
    if isinstance(model := workspace().model, CohortModel):
        st.success(literal(model.description))
        with st.container(horizontal=True, vertical_alignment="center"):
            download("Save the model", "cohort.model", lambda: model.to_saved().to_bytes())
            st.page_link("pages/predict.py", label="Predict with it", icon=":material/search:")
        if model.holds_training_rows:
            st.caption(SHARING_NOTE)


def _train(study: OwnStudy, best: str) -> None:
    recipes = {recipe.name: recipe for recipe in chosen_recipes(study)}
    recipe = recipes[st.selectbox("On every sample, with", list(recipes), list(recipes).index(best))]
    if st.button("Train", type="primary"):
        st.session_state["cohort training"] = study, recipe
    # The request outlives the click, and the job hands over its own model, so the user may leave meanwhile.
    if request := st.session_state.get("cohort training"):
        space, (trained, asked) = workspace(), request

        def train(progress: Progress) -> CohortModel:
            space.model = model = train_model(trained.labelled, asked, progress)
            return model

        space.model = run("cohort training", (trained.key, asked), train)
        del st.session_state["cohort training"]
