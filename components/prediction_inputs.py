"""The Predict page's files, examples and settings."""

import threading
from typing import Any

import streamlit as st

from components import jobs
from components.page import input_errors, literal
from components.uploads import local_path, upload
from components.workspace import workspace
from core.cancer_types import CANCER_TYPES, full_name
from core.genome.download import SIZE, download_genome, genome_path
from core.io import Source
from core.models.reference.assays import KINDS
from core.paths import SAMPLE_DATA
from core.plots.card import profile_figures
from core.prediction import load_model, predict

EXAMPLES = {
    "An exome VCF": ["simulated_exome.vcf"],
    "With copy number and MS96": ["simulated_colon.maf", "simulated_colon.seg", "simulated_colon_sbs96.tsv"],
    "A batch": ["simulated_batch.maf"],
}


def tumour_files() -> tuple[Source, ...]:
    """The files last uploaded, chosen as an example or handed over by another page."""
    space, state = workspace(), st.session_state
    # Streamlit forgets an uploader on another page, which must not count as the user clearing it.
    before = state.get("uploaded tumours", ()) if "tumour files" in state else ()
    uploaded = state["uploaded tumours"] = upload(
        "Mutation files (VCF or MAF), and any copy-number, SBS96 or clinical tables that go with them",
        "tumour files",
        help="GRCh37 or GRCh38, plain or compressed. Files stay in this machine's memory.",
    )
    if uploaded != before:
        space.tumour_files = uploaded
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Or try a simulated example:", width="content")
        for label, names in EXAMPLES.items():
            if st.button(label):
                space.tumour_files = tuple(Source(name, SAMPLE_DATA / "tumours" / name) for name in names)
    return space.tumour_files


def prediction_settings(files: tuple[Source, ...]) -> dict[str, Any]:
    """Keyword arguments for `predict`."""
    state = st.session_state
    if files:
        # What was said of one patient must not carry over to the next.
        if not set(files) & set(state.get("described files", files)):
            state.update({"sex": None, "age": None, "ruled out": [], "assay": None})
        state["described files"] = files
    with st.expander("Patient, assay, genome and model", icon=":material/settings:"):
        left, middle, right = st.columns([1, 1, 2])
        unknown: dict[str, Any] = {"placeholder": "Not given", "persist_state": "session"}
        settings = {
            "sex": left.selectbox("Sex", ["female", "male"], None, key="sex", **unknown),
            "age": middle.number_input("Age", 0, 120, None, key="age", **unknown),
        }
        ruled_out = right.multiselect(
            "Types already ruled out",
            sorted(CANCER_TYPES, key=full_name),
            format_func=full_name,
            key="ruled out",
            persist_state="session",
        )
        left, right = st.columns(2)
        with left:
            kind = st.selectbox(
                "Assay", KINDS, None, key="assay", placeholder="Told from the calls", persist_state="session"
            )
            panel = upload("A panel's genes: a list, a cBioPortal panel file or a BED", "panel file")
        with right:
            settings["genome"] = _genome()
            model = _model()
    if model is not None:
        return {**settings, "model": model}
    return {**settings, "assay": panel[0] if panel else kind, "ruled_out": tuple(ruled_out)}


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Once a server: load the networks and Plotly's classes while the first visitor looks for a file."""

    def work() -> None:
        result = predict(SAMPLE_DATA / "tumours" / "simulated_exome.vcf")
        for figure in profile_figures(result.card(result.cohort.samples[0])).values():
            figure.to_json()

    threading.Thread(target=work, daemon=True).start()


def _genome() -> Any:
    path = local_path("Genome on this machine (FASTA or 2bit), for MS96", "genome", help="Either build serves both.")
    if path is None and not genome_path().exists():
        asked = st.button(f"Download GRCh37 from UCSC ({SIZE / 1e6:.0f} MB)", help="Nothing about your files is sent.")
        if asked or jobs.started("genome", None):
            jobs.run("genome", None, download_genome)
    return path or (genome_path() if genome_path().exists() else None)


def _model() -> Any:
    space, state = workspace(), st.session_state
    files = upload("A model saved by TumorLens, in place of the reference model", "model file")
    if files and files != state.get("opened model"):
        with input_errors():
            space.model, state["use own model"] = load_model(files[0]), True
    state["opened model"] = files
    if space.model is None:
        return None
    st.caption(literal(space.model.description))
    return space.model if st.toggle("Use this model", key="use own model", persist_state="session") else None
