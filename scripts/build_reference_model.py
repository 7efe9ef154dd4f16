"""Rebuild core/resources/reference_*.safetensors (docs/reference-model.md).

    pip install -e ".[reference]"
    python -m scripts.build_reference_model DATA FITS [exome] [panel] [genome]

DATA is the folder of real cohorts. FITS is a folder that keeps each finished fit, so that a run can resume
and `benchmarks.accuracy_reference` can reuse the folds. Empty it after changing features or training.
"""

import sys
from pathlib import Path

import pandas as pd

from core.io import load_cohort
from core.models.reference.assays import EXOME, KINDS, PANEL
from core.models.reference.network import Network
from core.models.saved import SavedModel
from core.paths import RESOURCES

from .reference.genomes import GenomeRecipe
from .reference.tcga import ExomeRecipe, PanelRecipe
from .reference.validation import FOLDS, Fit, Recipe, assemble, fit, folds_of


def load_recipe(kind: str, data: Path) -> Recipe:
    tcga = load_cohort(data / "tcga")
    if kind in (EXOME, PANEL):
        return (ExomeRecipe if kind == EXOME else PanelRecipe)(tcga, load_cohort(data / "tcga_other_pipeline.maf.gz"))
    pooled = pd.read_csv(data / "genomes" / "pooled_snv_counts_1mb.hg38.tsv.gz", sep="\t")
    return GenomeRecipe(load_cohort(data / "pcawg_spectra"), load_cohort(data / "pcawg"), pooled, tcga)


def kept_fit(recipe: Recipe, samples: pd.Index, path: Path, seed: int) -> Fit:
    """The fit in this file, made first if it is not there."""
    if not path.exists():
        print(f"Fitting {path.name} on {len(samples):,} samples", flush=True)
        made = fit(recipe, samples, seed)
        SavedModel("fit", {"learnt": list(made.learnt)}, {**made.learnt, **made.network.arrays}).write(path)
    saved = SavedModel.read(path, "fit")
    learnt = {name: saved.arrays[name] for name in saved.manifest["learnt"]}
    return Fit(learnt, Network({name: array for name, array in saved.arrays.items() if name not in learnt}))


def fold_fits(recipe: Recipe, fits: Path) -> list[Fit]:
    """A fit without each fold."""
    folds = folds_of(recipe)
    return [kept_fit(recipe, folds.index[folds != fold], fits / f"{recipe.kind}-{fold}", fold) for fold in range(FOLDS)]


if __name__ == "__main__":
    data, fits = map(Path, sys.argv[1:3])
    for kind in sys.argv[3:] or KINDS:
        recipe = load_recipe(kind, data)
        folds = fold_fits(recipe, fits)
        model = assemble(recipe, kept_fit(recipe, recipe.labels.index, fits / f"{kind}-all", FOLDS), folds)
        model.to_saved().write(RESOURCES / f"reference_{kind}.safetensors")
        print(pd.DataFrame({name: c.figures for name, c in model.calibrations.items()}).T.to_string())
