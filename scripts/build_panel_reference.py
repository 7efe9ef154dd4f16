"""Design the TCGA panels that the Gene panel page opens with: `python -m scripts.build_panel_reference TCGA_FOLDER`.

What is written holds curves, gene tables, weights and class averages, and nothing about any one patient.
"""

import sys
from dataclasses import replace
from pathlib import Path

from core.cli.common import progress_bar
from core.io import load_cohort
from core.output import write_file
from core.panel import METHOD_NAMES, PanelSettings, design_panel, prepare_study
from core.panel.results import REFERENCE_DESIGN

if __name__ == "__main__":
    with progress_bar() as progress:
        cohort = load_cohort([Path(sys.argv[1])], progress=progress)
        study = prepare_study(cohort, "cancer_type", PanelSettings(compare=tuple(METHOD_NAMES)), progress=progress)
        design = design_panel(study, progress=progress)
    write_file(REFERENCE_DESIGN, replace(design, description=f"TCGA, {design.description}").to_bytes())
