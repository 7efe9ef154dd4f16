"""What a DNA model's training patients were sequenced for, which new patients must have been too."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..cohort import Cohort, among
from ..features.assays import PANEL
from ..features.inputs import MUTATIONS
from ..models.assay_match import match_assay, usual_assay
from ..models.panel_gaps import TrainedPanel


@dataclass(frozen=True)
class TrainedAssay:
    """The `kind` of assay that a model's mutations came from and, for a panel, its genes."""

    kind: str
    panel: TrainedPanel | None

    @classmethod
    def of(cls, cohort: Cohort) -> "TrainedAssay":
        """The assay of a training cohort."""
        kind = usual_assay(cohort)
        return cls(kind, TrainedPanel.of(cohort) if kind == PANEL else None)

    def match(self, cohort: Cohort, genes: tuple[str, ...] | None) -> tuple[Cohort, pd.Series, list[str]]:
        """The cohort as the model should see it, why it cannot score some of the sequenced samples, and notes."""
        gaps = [gap for gap in self.panel.gaps(cohort) if len(gap.samples)] if self.panel else []
        cohort, inputs, notes = match_assay(cohort, self.kind, genes)
        reasons = notes.str.rstrip(".").where(~inputs[MUTATIONS] & among(cohort.samples, cohort.assayed("mutations")))
        for gap in (gap for gap in gaps if gap.doubtful):  # its gaps would read as wild type, and lower the burden
            lacking = f"its panel lacks {len(gap.genes):,} of the model's genes"
            reasons[gap.samples] = lacking if len(gap.genes) else "its panel is not the model's; add that panel's genes"
        return cohort, reasons.dropna(), [gap.note for gap in gaps if gap.note and not gap.doubtful]

    def to_manifest(self) -> dict[str, Any]:
        panel = self.panel and {"names": self.panel.names, "shares": self.panel.shares.round(5).to_dict()}
        return {"kind": self.kind, "panel": panel}

    @classmethod
    def from_manifest(cls, manifest: Mapping[str, Any]) -> "TrainedAssay":
        panel = manifest["panel"]
        trained = panel and TrainedPanel(tuple(map(str, panel["names"])), pd.Series(panel["shares"], dtype=float))
        return cls(str(manifest["kind"]), trained)
