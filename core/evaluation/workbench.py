"""What the workbench's pages draw on: the user's cohort, computed on demand, or a reference's shipped results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..cohort import Cohort, among
from ..features.assays import EXOME, GENOME
from ..features.combination import Combination
from ..features.mutation_types import mutation_counts
from ..models.profiles import Profiles
from ..runtime.paths import RESOURCES
from ..runtime.progress import Progress, silent
from .batches import batch_check, batch_columns
from .comparison import Comparison, check_recipes
from .importance import Importance, rank_features
from .labels import Labelled
from .learning import learning_curve
from .maps import CohortMap, Layout, map_cohort, umap_layout
from .outcome import Outcome, Recipe
from .robustness import Check, dropout, shuffled_labels, smaller_assays
from .stored import decode
from .validation import cross_validate

REFERENCES = {"tcga": "TCGA exomes", "pcawg": "PCAWG genomes", "msk": "MSK panels"}
EXAMPLE, EXAMPLE_LABEL, SMALL_COHORT_REPEATS = "example", "cancer_type", 3
CHECKS: dict[str, Callable[..., Check]] = {
    "dropout": dropout,
    "assays": smaller_assays,
    "shuffled": shuffled_labels,
    "learning": learning_curve,
}


@dataclass(frozen=True, eq=False)
class Overview:
    """A cohort at a glance."""

    notes: tuple[str, ...]
    samples: pd.DataFrame  # by sample: `label`, and `burden`, its number of mutations (NaN if not sequenced)

    @classmethod
    def of(cls, labelled: Labelled) -> "Overview":
        cohort = labelled.cohort
        burden = mutation_counts(cohort).where(among(cohort.samples, cohort.assayed("mutations")))
        burden = burden.fillna(cohort.spectra.sum(axis=1))
        return cls(labelled.describe(), pd.DataFrame({"label": labelled.labels, "burden": burden}))

    def classes(self) -> pd.DataFrame:
        """Each class's size and median burden, the largest first."""
        table = self.samples.groupby("label")["burden"].agg(samples="size", median_mutations="median")
        return table.sort_values("samples", ascending=False, kind="stable").rename_axis("class").reset_index()


@dataclass(frozen=True, eq=False)
class OwnWorkbench:
    """Any analysis of a labelled cohort. `as_read` is the cohort before it was cut to the genes that all assays cover.

    If it `is_example`, unchanged, the first comparison is read from the shipped results.
    """

    title: str
    labelled: Labelled
    as_read: Cohort
    is_example: bool = False

    @property
    def key(self) -> str:
        return self.labelled.digest

    @cached_property
    def overview(self) -> Overview:
        return Overview.of(self.labelled)

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.of_classes(self.labelled.cohort, self.labelled.labels)

    @cached_property
    def checks(self) -> list[str]:
        """The names for `check` that this cohort's data allow."""
        cohort = self.labelled.cohort
        allowed = {
            "dropout": len(cohort.mutations) + len(cohort.spectra),
            "assays": self.labelled.assay in (GENOME, EXOME),
        }
        batches = [f"batch.{column}" for column in batch_columns(self.labelled)]
        return [name for name in CHECKS if allowed.get(name, True)] + batches

    def compare(self, recipes: Sequence[Recipe], *, progress: Progress = silent) -> Comparison:
        def run(recipe: Recipe, step: Progress) -> Outcome:
            shipped = ReferenceWorkbench(EXAMPLE).path("default", recipe.feature_set)
            if (
                self.is_example
                and recipe == Recipe(recipe.feature_set, repeats=SMALL_COHORT_REPEATS)
                and shipped.exists()
            ):
                return _open(Outcome, shipped)
            return cross_validate(self.labelled, recipe, progress=step, explain=True)

        return Comparison.of(check_recipes(self.labelled, recipes), run, progress)

    def scores(self, recipe: Recipe, sample: str) -> bool:
        """Whether the sample has the recipe's inputs."""
        inputs = self.labelled.inputs
        return bool(Combination.parse(recipe.feature_set, inputs).covers(inputs).get(sample, False))

    def map(self, feature_set: str, *, progress: Progress = silent) -> CohortMap:
        return map_cohort(self.labelled, feature_set, progress=progress)

    def layout(self, feature_set: str, *, progress: Progress = silent) -> Layout:
        return umap_layout(self.labelled, feature_set, progress=progress)

    def importance(self, feature_set: str, *, progress: Progress = silent) -> Importance:
        return rank_features(self.labelled, feature_set, progress=progress)

    def check(self, name: str, recipes: Sequence[Recipe], *, progress: Progress = silent) -> Check:
        """One of `CHECKS`, or "batch.COLUMN"."""
        recipes = check_recipes(self.labelled, recipes)
        if name in CHECKS:
            return CHECKS[name](self.labelled, recipes, progress=progress)
        return batch_check(self.labelled, name.removeprefix("batch."), recipes, progress=progress)


@dataclass(frozen=True)
class ReferenceWorkbench:
    """The same methods, answered from the files that scripts/build_workbench.py wrote. `key` is in `REFERENCES`.

    >>> ReferenceWorkbench("pcawg").compare([Recipe("OGM"), Recipe("MS96")]).best.name
    'MS96'
    """

    key: str

    @property
    def title(self) -> str:
        return REFERENCES[self.key]

    @property
    def overview(self) -> Overview:
        return _open(Overview, self.path("overview", "samples"))

    @property
    def profiles(self) -> Profiles:
        return _open(Profiles, self.path("profiles", "classes"))

    @property
    def checks(self) -> list[str]:
        return self.offered("check")

    def path(self, kind: str, name: str) -> Path:
        return RESOURCES / "workbench" / self.key / f"{kind}.{name}.zip"

    def offered(self, kind: str) -> list[str]:
        """The names for which a kind of result was shipped, the shortest first."""
        pattern = self.path(kind, "*")
        names = [path.stem.removeprefix(f"{kind}.") for path in pattern.parent.glob(pattern.name)]
        return sorted(names, key=lambda name: (name.count("+"), name))

    def compare(self, recipes: Sequence[Recipe], *, progress: Progress = silent) -> Comparison:
        return Comparison.of(recipes, lambda r, _: _open(Outcome, self.path(r.method, r.feature_set)), progress)

    def scores(self, recipe: Recipe, sample: str) -> bool:
        return sample in self.compare([recipe]).best.samples.index

    def map(self, feature_set: str, *, progress: Progress = silent) -> CohortMap:
        return _open(CohortMap, self.path("map", feature_set))

    def layout(self, feature_set: str, *, progress: Progress = silent) -> Layout:
        return _open(Layout, self.path("layout", feature_set))

    def importance(self, feature_set: str, *, progress: Progress = silent) -> Importance:
        return _open(Importance, self.path("importance", feature_set))

    def check(self, name: str, recipes: Sequence[Recipe], *, progress: Progress = silent) -> Check:
        return _open(Check, self.path("check", name))


Workbench = OwnWorkbench | ReferenceWorkbench


@cache
def _open(kind: Any, path: Path) -> Any:
    """Shipped results are public, so every browser tab may share one copy."""
    return decode(kind, path.read_bytes())
