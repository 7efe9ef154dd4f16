"""How the exome and panel networks are trained from TCGA."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.cohort import Cohort
from core.features.counting import codes, sample_rows
from core.features.drivers import driver_genes, gene_flags, has_effect, learn_hotspots, pathway_members, recurrent_sites
from core.features.inputs import INPUTS, MUTATIONS, SPECTRUM, available_inputs
from core.genome import gene_table
from core.models.profiles import Profiles
from core.models.reference.assays import EXOME, PANEL, usable_inputs
from core.models.reference.encoding import PANEL_GENES, Learnt, encode_exome, encode_panel, keep_mutations

from .perturbation import add_artefacts, coarsen_segments, swap_pipeline, thin_calls, vary_spectra
from .training import Settings, View

PATIENT_WEIGHTS = {"bins": 4.8, "focal": 2.4, "shapes": 2.4, "arms": 2, "steps": 2, "sex": 1.6, "age": 2}
DRIVER_WEIGHTS = {"genes": 4, "hotspots": 2.6, "effects": 2.2}


def learn_sites(cohort: Cohort, most: int) -> dict[str, np.ndarray]:
    """Hotspots with their flanks, and the commonest single sites, from calls that change the protein."""
    cohort = keep_mutations(cohort, ~has_effect(cohort.mutations, "silent"))
    return {**learn_hotspots(cohort, most), "sites": np.tile(recurrent_sites(cohort, most), (2, 1))}


class ExomeRecipe:
    kind = EXOME
    inputs: tuple[str, ...] = INPUTS
    settings = Settings(
        {
            **DRIVER_WEIGHTS,
            **PATIENT_WEIGHTS,
            "types": 6,
            "burden": 3.2,
            "density": 0.8,
            "broad density": 1.1,
            "spectrum": 8,
        },
        members=3,
        units=384,
        epochs=35,
        views=14,
        input_dropout=0.4,
    )

    def __init__(self, tcga: Cohort, recalled: Cohort) -> None:
        """`recalled` holds many of the same patients as another pipeline called them."""
        self.cohort, self.recalled = tcga, recalled
        self.labels = tcga.column("cancer_type")
        self.patients = tcga.patients
        self.description = (
            f"The reference model, trained on {len(self.labels):,} TCGA exomes of {self.labels.nunique()} types."
        )

    def profiles(self) -> Profiles:
        return Profiles.of_classes(self.cohort, self.labels)

    def learn(self, samples: pd.Index) -> Learnt:
        return learn_sites(self.cohort.subset(samples), most=550)

    def training_views(self, samples: pd.Index, learnt: Learnt, rng: np.random.Generator) -> Iterator[View]:
        cohort = self.cohort.subset(samples)
        present = available_inputs(cohort)
        yield encode_exome(cohort, learnt), present
        while True:
            varied = thin_calls(swap_pipeline(cohort, self.recalled, rng), rng)
            varied = vary_spectra(add_artefacts(varied, rng), rng)
            yield encode_exome(coarsen_segments(varied, rng, chance=0.35), learnt), present

    def test_view(self, samples: pd.Index, learnt: Learnt, rng: np.random.Generator) -> View:
        cohort = self.cohort.subset(samples)
        return encode_exome(cohort, learnt), usable_inputs(cohort, EXOME)[0]


class PanelRecipe(ExomeRecipe):
    """Each exome is cut down to a panel drawn at random, so that no maker's gene list is built in."""

    kind = PANEL
    inputs = (*(name for name in INPUTS if name != SPECTRUM), PANEL_GENES)
    settings = Settings(
        {**DRIVER_WEIGHTS, **PATIENT_WEIGHTS, "types": 2.5, "burden": 2, "design": 1.5},
        members=2,
        units=224,
        epochs=35,
        views=12,
        input_dropout=0.2,
    )

    def __init__(self, tcga: Cohort, recalled: Cohort) -> None:
        super().__init__(tcga, recalled)
        self.description = self.description.replace("exomes", "exomes, cut down to simulated gene panels,")

    def learn(self, samples: pd.Index) -> Learnt:
        """Also each gene's appeal to a panel's designer: how often it is hit, in the type where that is most."""
        cohort = self.cohort.subset(samples)
        changed = keep_mutations(cohort, ~has_effect(cohort.mutations, "silent"))
        hit = gene_flags(changed, driver_genes()).groupby(self.labels).mean()
        chance = gene_table().loc[driver_genes(), "coding_length"] * 4e-6
        appeal = (hit.sub(hit.median() + chance, axis=1).max().clip(lower=0.005)) * (
            1 - 0.95 * pathway_members()["Other processes"]
        )
        return {**learn_sites(cohort, most=550), "appeal": appeal.to_numpy()}

    def training_views(self, samples: pd.Index, learnt: Learnt, rng: np.random.Generator) -> Iterator[View]:
        cohort = self.cohort.subset(samples)
        while True:
            yield self._on_panels(
                coarsen_segments(swap_pipeline(cohort, self.recalled, rng), rng, chance=1), learnt, rng
            )

    def test_view(self, samples: pd.Index, learnt: Learnt, rng: np.random.Generator) -> View:
        return self._on_panels(coarsen_segments(self.cohort.subset(samples), rng, chance=1), learnt, rng)

    def _on_panels(self, cohort: Cohort, learnt: Learnt, rng: np.random.Generator) -> View:
        designs = _draw_panels(learnt["appeal"], rng)
        # Panels read deeply, and mostly advanced tumours, so they find more passengers than the same genes of a TCGA
        # exome hold. Calls from further genes stand in for those.
        extra = rng.uniform(0, 1.5, (len(designs), 1)) * designs.mean(axis=1, keepdims=True)
        reached = designs | ((rng.random(designs.shape) < extra) & ~gene_table()["driver"].to_numpy())
        design = rng.integers(len(designs), size=len(cohort.samples))
        gene = codes(cohort.mutations["gene"])
        cohort = keep_mutations(cohort, (gene >= 0) & reached[design[sample_rows(cohort, cohort.mutations)], gene])
        cohort = keep_mutations(cohort, ~has_effect(cohort.mutations, "silent"))
        present = usable_inputs(cohort, PANEL)[0]
        present[PANEL_GENES] = present[MUTATIONS]
        return encode_panel(cohort, learnt, designs[design]), present[list(self.inputs)]


def _draw_panels(appeal: np.ndarray, rng: np.random.Generator, panels: int = 500) -> np.ndarray:
    """Panels by genes. Most have 250 to 600 genes and a fifth have 50 to 250; the larger reach past the drivers."""
    genes = gene_table()
    sizes = np.where(rng.random(panels) < 0.8, rng.integers(250, 600, panels), rng.integers(50, 250, panels))
    drivers = np.minimum(0.9 * sizes, 100 + 0.2 * sizes).astype(int)
    ranks = (-np.log(appeal) - 0.6 * rng.gumbel(size=(panels, len(appeal)))).argsort(axis=1).argsort(axis=1)
    # Cancer genes are about twice as long as the average gene.
    designs = rng.random((panels, len(genes))) < 2 * (sizes - drivers)[:, None] / len(genes)
    designs[:, genes["driver"]] = ranks < drivers[:, None]
    return designs
