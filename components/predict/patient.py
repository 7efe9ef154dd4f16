"""What is typed of a patient. It belongs to that patient's tumour, and goes when the tumour's files do."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from textwrap import shorten

import streamlit as st

from tumorlens.components.shared.page import input_errors, literal
from tumorlens.core.biopsy_sites import SITES
from tumorlens.core.cancer_types import full_name
from tumorlens.core.cohort import Cohort
from tumorlens.core.io.reports.typed import parse_alterations
from tumorlens.core.io.reports.typed.meaning import FACT, FINDING, NEGATIVE
from tumorlens.core.prediction import Patient

TYPED_EXAMPLE = Patient("female", 67, "liver", "KRAS G12D, TP53 p.Arg175His, SMAD4 loss, CDKN2A/B loss")
_KEYS = {"alterations": "alterations", "sex": "sex", "age": "age", "site": "site", "ruled_out": "ruled out"}
_PLACEHOLDER = "KRAS G12D, TP53 p.Arg175His, SMAD4 loss, ERBB2 amp, EML4-ALK fusion, TERT promoter"


@dataclass
class Patients:
    """What was typed, by sample. Under None is what was typed before any file."""

    typed: dict[str | None, Patient] = field(default_factory=dict)
    files: dict[str, frozenset[str]] = field(default_factory=dict)  # the checksums of each sample's molecular files

    def of(self, sample: str | None, classes: Collection[str]) -> Patient:
        """What was typed of this one, less any ruled-out types that the model in use does not have."""
        patient = self.typed.get(sample, Patient())
        return replace(patient, ruled_out=tuple(label for label in patient.ruled_out if label in classes))

    def follow(self, cohort: Cohort) -> None:
        """Keep each patient's facts with their tumour as files come and go."""
        files: dict[str, frozenset[str]] = dict.fromkeys(cohort.samples.tolist(), frozenset())
        for report in cohort.reports:
            for sample in report.samples if report.kind != "clinical" else ():
                if sample in files:
                    files[sample] |= {report.sha256 or report.name}
        described = {sample: patient for sample, patient in self.typed.items() if patient != Patient()}
        self.typed = {heir: patient for sample, patient in described.items() for heir in self._heir(sample, files)}
        self.files = files

    def assign(self, sample: str) -> None:
        """Take what was typed before the files to be this tumour's."""
        self.typed[sample] = self.typed.pop(None, Patient())

    def _heir(self, sample: str | None, files: dict[str, frozenset[str]]) -> list[str | None]:
        """The name that these facts now go under, if any."""
        if sample is None and files and self.typed[None].alterations == TYPED_EXAMPLE.alterations:
            return []
        if sample is None:  # a typed list was a tumour already, and perhaps another patient's
            is_theirs = len(files) == 1 and not self.files and not self.typed[None].alterations.strip()
            return [next(iter(files))] if is_theirs else [None]
        if not files:  # a typed list is still a tumour
            return [None] if self.typed[sample].alterations and len(self.files) == 1 else []
        # A further file may rename a lone tumour, and two patients' files may bear one name.
        was_alone = sum(bool(own & self.files[sample]) for own in self.files.values()) == 1
        sharing = [name for name, own in files.items() if own & self.files[sample]]
        return [sample] if sample in sharing else [*sharing] if was_alone and len(sharing) == 1 else []


def patients() -> Patients:
    """This browser's."""
    return st.session_state.setdefault("patients", Patients())


def ask_about(sample: str | None, classes: Collection[str], *, is_batch: bool) -> None:
    """The controls for one patient, who is None until there are files."""
    record = patients()
    patient = record.of(sample, classes)
    shown = vars(patient) | {"ruled_out": list(patient.ruled_out)}
    for name, key in _KEYS.items():
        if st.session_state.get(key, ...) != shown[name]:
            st.session_state[key] = shown[name]

    def keep() -> None:
        stated = Patient(**{name: st.session_state[key] for name, key in _KEYS.items()})
        record.typed[sample] = replace(stated, ruled_out=tuple(stated.ruled_out))

    whose = f" of {literal(sample)}" if is_batch else ""
    st.text_area(
        f"Alterations{whose}, typed or pasted from a panel report",
        key="alterations",
        on_change=keep,
        placeholder=_PLACEHOLDER,
        height=80,
        help="Mutations, amplifications, losses and fusions, as the report spells them. Then press Ctrl+Enter.",
    )
    sex, age, site, ruled_out = st.columns([5, 4, 6, 7])
    sex.selectbox(f"Sex{whose}", ["female", "male"], None, key="sex", on_change=keep, placeholder="")
    age.number_input("Age", 0, 120, None, key="age", on_change=keep)
    site.selectbox("Biopsy site", sorted(SITES), None, key="site", on_change=keep, placeholder="")
    ruled_out.multiselect(
        "Types ruled out",
        sorted(classes, key=full_name),
        format_func=full_name,
        key="ruled out",
        filter_mode="contains",
        select_all=False,
        on_change=keep,
    )


def offer_unassigned(sample: str) -> None:
    """Say that what was typed before the files is set aside, and offer it to a tumour that has nothing typed."""
    record = patients()
    if None not in record.typed:
        return
    listed = " ".join(record.typed[None].alterations.split())
    quoted = f" ({literal(shorten(listed, 120, placeholder='…'))})" if listed else ""
    st.info(f"What you typed before these files{quoted} is not used for them, since it is not known whose it is.")
    if sample not in record.typed:
        st.button(f"Use it for {literal(sample)}", on_click=record.assign, args=(sample,), icon=":material/link:")


def show_understood(text: str) -> None:
    """Each typed item as it was understood. One that was not stands in plain view."""
    with input_errors():
        items = parse_alterations(text).items
    used = [item for item in items if item.status in (FINDING, NEGATIVE, FACT)]
    if unused := [item for item in items if item not in used]:
        st.warning("\n".join(f"- {literal(f'“{item.text}” was {item.status}: {item.meaning}.')}" for item in unused))
    if used:
        meanings = [item.meaning if item.status != NEGATIVE else f"{item.text} ({item.meaning})" for item in used]
        st.caption(f"Understood as: {literal(' · '.join(meanings))}")
