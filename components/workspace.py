"""What one browser tab carries from page to page."""

from dataclasses import dataclass

import streamlit as st

from core.cohort import Cohort
from core.io import Source
from core.models.interface import TissueModel


@dataclass
class Workspace:
    tumour_files: tuple[Source, ...] = ()  # what the Predict page reads
    tumours: Cohort | None = None  # and what it read from them
    cohort: Cohort | None = None  # loaded and filtered on the Data page
    cohort_name: str = ""
    label: str | None = None  # the cohort's clinical column of classes
    sample: str | None = None  # the selected sample
    model: TissueModel | None = None  # trained or opened by the user


def workspace() -> Workspace:
    """This tab's workspace."""
    return st.session_state.setdefault("workspace", Workspace())
