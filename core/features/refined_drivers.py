"""OGM with passengers in driver genes filtered out or weighted down (Salvadores 2019)."""

import numpy as np
import pandas as pd

from ..cohort import EFFECT, Cohort
from ..errors import InputError
from ..genome import gene_table
from ..genome.chromosomes import find_interval
from .counting import codes, feature_table, in_driver_gene, loci, sample_rows, tally
from .drivers import driver_genes, gene_flags, has_effect, hotspot_flags, is_truncating, pathway_members
from .inputs import LEAST_SHARE_CLASSED

CLASS_IMPACT = {"noncoding": 0.0, "silent": 0.0, "missense": 0.6, "inframe": 0.6, "splice": 0.9, "truncating": 1.0}
FULL_IMPACT_PERCENTILE = 95


def known_drivers(cohort: Cohort, hotspots: np.ndarray) -> pd.DataFrame:
    """Flags for genes and hotspots that count only changes at a hotspot and truncations of a suppressor."""
    mutations = cohort.mutations
    in_suppressor = np.append(gene_table()["role"] == "suppressor", False)[codes(mutations["gene"])]
    counted = in_suppressor & is_truncating(mutations)
    if hotspots.size:
        counted |= (find_interval(hotspots[0], hotspots[1], loci(mutations)) >= 0) & ~has_effect(
            mutations, "silent", "noncoding"
        )
    genes = gene_flags(cohort, driver_genes(), counted)
    sites = hotspot_flags(Cohort(mutations[counted]), hotspots).reindex(cohort.samples, fill_value=0)
    return pd.concat([genes, sites], axis=1).add_suffix(" driver")


def learn_full_impact(cohort: Cohort) -> dict[str, np.ndarray]:
    """The score that counts in full, since CADD, REVEL and the rest have scales of their own. NaN without scores."""
    hits = cohort.mutations[in_driver_gene(cohort.mutations)]
    if (hits["score"].notna() | hits["effect"].notna()).mean() < LEAST_SHARE_CLASSED:
        raise InputError("OGM_IMPACT needs an impact score or a variant class. Annotate the mutations, or use OGM.")
    scores = hits["score"][hits["score"] > 0]
    return {"full_impact": np.array([np.percentile(scores, FULL_IMPACT_PERCENTILE) if len(scores) else np.nan])}


def driver_impacts(cohort: Cohort, full_impact: np.ndarray) -> pd.DataFrame:
    """Each driver gene's worst mutation, from 0 to 1: by its score if it has one, else by its class."""
    hits = cohort.mutations[in_driver_gene(cohort.mutations)]
    by_class = np.array([CLASS_IMPACT[name] for name in (*EFFECT.categories, "missense")])[codes(hits["effect"])]
    by_score = (hits["score"].to_numpy() / full_impact).clip(0, 1)
    worst = np.zeros((len(cohort.samples), len(driver_genes())), np.float32)
    cells = sample_rows(cohort, hits), _driver_columns(hits)
    np.maximum.at(worst, cells, np.where(np.isnan(by_score), by_class, by_score))
    return feature_table(cohort, worst, driver_genes()).add_suffix(" impact")


def pathway_scores(cohort: Cohort) -> pd.DataFrame:
    """The mean, over a pathway's genes, of the gene's mutation rate over the tumour's rate in all coding bases."""
    mutations, lengths = cohort.mutations, gene_table()["coding_length"]
    counts = tally(cohort, _driver_columns(mutations), driver_genes())
    coding = tally(cohort, np.where(codes(mutations["gene"]) >= 0, 0, -1), ["coding"]).to_numpy().clip(min=1)
    enrichment = counts / lengths[driver_genes()] / (coding / lengths.sum())
    members = pathway_members()
    return (enrichment @ (members / members.sum())).astype(np.float32).add_suffix(" pathway score")


def _driver_columns(mutations: pd.DataFrame) -> np.ndarray:
    return np.append(driver_genes().get_indexer(gene_table().index), -1)[codes(mutations["gene"])]
