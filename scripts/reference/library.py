"""Every real tumour as the model observes it, with the other versions of it that only its files can give."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tumorlens.core.cohort import Cohort, empty_mutations
from tumorlens.core.features.counting import codes, loci
from tumorlens.core.features.regional_density import window_counts
from tumorlens.core.genome import gene_table
from tumorlens.core.models.reference.assays import EXOME, GENOME, PANEL, Assay
from tumorlens.core.models.reference.mutations import TERT_PROMOTER, Lexicon
from tumorlens.core.models.reference.tumours import Tumours, observe

from .cohorts import CLASSES, VAGUE, panel_genes
from .densities import Densities, cross_fitted, on_grch37
from .lexicon import learn_lexicon
from .panels import PanelHabits
from .rows import stack, with_facts, with_measures

GROUPS = 8  # a training tumour reads tendency tables that were made without its group


@dataclass(frozen=True)
class Library:
    """`facts` of each source's tumours add `sample`, `source`, `study`, `label`, `fold`, `group` and `teaches`."""

    lexicon: Lexicon
    densities: Densities
    habits: PanelHabits
    # `impact`, the same `typed`, `met`, `tcga`, the same `unannotated`, `outside`, `genomes` and `spectra`
    real: dict[str, Tumours]
    versions: dict[str, Tumours]  # of `impact` and `tcga`: the real ones, then the same rows again as varied

    @classmethod
    def of(cls, cohorts: dict[str, Cohort], data: Path) -> "Library":
        genes, rng = panel_genes(data), np.random.default_rng(0)
        lexicon = learn_lexicon((cohorts[name].mutations for name in ("impact", "met", "external", "tcga")), genes)
        genomes = cohorts["genomes"]
        pooled = on_grch37(pd.read_csv(data / "genomes" / "pooled_snv_counts_1mb.hg38.tsv.gz", sep="\t"))
        counted = pooled, window_counts(genomes), genomes.column("label")
        densities = Densities.of(*counted)

        def observed(cohort: Cohort, source: str, kind: str | None) -> Tumours:
            tumours = observe(cohort, lexicon, densities.axes, Assay(kind) if kind else None)
            clinical = cohort.clinical.reindex(cohort.samples).reset_index(names="sample")
            vague = clinical["ONCOTREE_CODE"].isin(VAGUE) if source == "impact" else False
            return with_facts(
                tumours,
                **clinical[["sample", "study", "label", "fold"]],
                source=source,
                group=pd.util.hash_array(clinical["sample"].to_numpy(object)) % GROUPS,
                teaches=clinical["label"].isin(CLASSES) & ~np.asarray(vague),
            )

        kinds = {"impact": PANEL, "met": PANEL, "tcga": EXOME, "genomes": GENOME, "spectra": GENOME}
        real = {name: observed(cohorts[name], name, kind) for name, kind in kinds.items()}
        real["genomes"] = with_measures(real["genomes"], {"density": cross_fitted(*counted, genomes.column("fold"))})
        real["outside"] = stack([observed(cohorts[name], "outside", None) for name in ("external", "compiled")])
        impact, tcga = cohorts["impact"], cohorts["tcga"]
        real["typed"] = observed(_typed(impact), "impact", PANEL)
        real["unannotated"] = observed(_unannotated(tcga), "tcga", EXOME)
        recalled = _recalled(tcga, cohorts["recalled"])
        varied = {
            "impact": [impact, _unannotated(impact)],
            "tcga": [recalled, _unannotated(tcga), _unannotated(recalled)],
        }
        versions = {
            name: stack([real[name], *(observed(_other_segments(x, rng), name, kinds[name]) for x in others)])
            for name, others in varied.items()
        }
        habits = PanelHabits.of(real["impact"], gene_table().index.isin(genes), lexicon.cancer_genes)
        return cls(lexicon, densities, habits, real, versions)


def _typed(cohort: Cohort) -> Cohort:
    """With its mutations as a report lists them: by gene and protein change."""
    mutations = cohort.mutations
    promoter = (loci(mutations) >= TERT_PROMOTER[0]) & (loci(mutations) <= TERT_PROMOTER[1])
    protein = mutations["protein"].astype("str").mask(promoter, "promoter")
    listed = mutations.assign(gene=mutations["gene"].mask(promoter, "TERT"), protein=protein, kind="mutation")
    listed = listed.dropna(subset="gene").drop_duplicates(["sample", "gene", "protein"])
    table = pd.concat(
        [cohort.alterations.astype({"protein": "str"}), listed.filter(cohort.alterations.columns)], ignore_index=True
    )
    table = table.astype({**cohort.alterations.dtypes, "protein": "category"})
    return replace(
        cohort, mutations=empty_mutations(), alterations=table, reported=cohort.reported.assign(mutations=True)
    )


def _unannotated(cohort: Cohort) -> Cohort:
    """As from a raw VCF."""
    blank = {
        name: cohort.mutations[name].where(np.zeros(len(cohort.mutations), bool)) for name in ("effect", "protein")
    }
    return replace(cohort, mutations=cohort.mutations.assign(**blank))


def _recalled(cohort: Cohort, recalled: Cohort) -> Cohort:
    """With the calls that another real pipeline made on the same reads, where there are any."""
    recalled = recalled.subset(cohort.samples)
    tables = [cohort.subset(cohort.samples.difference(recalled.samples)).mutations, recalled.mutations]
    mutations = pd.concat(tables, ignore_index=True).astype(
        {"ref": "category", "alt": "category", "protein": "category"}
    )
    return replace(cohort, mutations=mutations.astype({"sample": cohort.mutations["sample"].dtype}))


def _other_segments(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """At lower purity, or corrected for purity; and for some, from a platform that misses short segments."""
    segments, size = cohort.segments, len(cohort.assayed("segments"))
    shortest = np.where(rng.random(size) < 0.5, 10 ** rng.uniform(4.5, 6.5, size), 0)
    segments = segments[(segments["end"] - segments["start"]).to_numpy() >= shortest[codes(segments["sample"])]]
    purity, jitter = (
        x[codes(segments["sample"])] for x in (rng.lognormal(0.05, 0.35, size), rng.exponential(0.025, size))
    )
    log2 = np.log2(np.maximum(1 + purity * (2.0 ** segments["log2"].to_numpy() - 1), 0.03)) + rng.normal(0, jitter)
    return replace(cohort, segments=segments.assign(log2=log2.astype(np.float32)))
