"""The densities and redrawn substitutions that the reference model is trained on."""

import numpy as np
import pandas as pd
import pytest

from scripts.reference.densities import SHARED_AXES, UNPOOLED, Densities, cross_fitted
from scripts.reference.rows import with_facts
from scripts.reference.substitutions import coding_counts, with_genome_substitutions
from tumorlens.core import load_cohort
from tumorlens.core.features.regional_density import windows
from tumorlens.core.genome import gene_table
from tumorlens.core.models.reference.events import events_table
from tumorlens.core.models.reference.trained import shipped
from tumorlens.core.models.reference.tumours import Tumours, observe
from tumorlens.core.runtime.paths import SAMPLE_DATA


@pytest.fixture
def pooled():
    random = np.random.default_rng(0)
    return pd.DataFrame(random.poisson(500 * random.lognormal(0, 0.15, (17, len(windows())))), columns=windows().index)


def test_a_genome_is_never_read_along_an_axis_that_it_helped_to_make(pooled):
    """These genomes' labels mean nothing, so only a leak can tell them apart."""
    genomes = pd.DataFrame(np.random.default_rng(1).poisson(pooled.mean() / 500, (100, pooled.shape[1])))
    genomes, labels = genomes.set_axis(pooled.columns, axis=1), pd.Series(np.repeat(UNPOOLED, 20))

    def share_right(projections):
        return (np.array(UNPOOLED)[projections[:, SHARED_AXES:].argmax(axis=1)] == labels).mean()

    assert share_right(genomes.to_numpy() @ Densities.of(pooled, genomes, labels).axes) > 0.9
    assert share_right(cross_fitted(pooled, genomes, labels, pd.Series(np.arange(100) % 5))) < 0.35


def test_a_gene_takes_the_enrichment_of_its_own_megabase(pooled):
    pooled.loc[3, "12:25 Mb"] *= 4
    densities = Densities.of(pooled, pooled[:5], pd.Series(UNPOOLED))
    scores = pd.DataFrame(densities.by_gene(), gene_table().index)
    assert scores.loc["KRAS"].idxmax() == 3
    assert scores.loc["KRAS", 3] > 0.7 > scores.loc["TP53", 3]
    assert not scores.loc["AR"].any()  # X has no windows


def test_marked_exomes_take_their_types_substitutions_and_keep_their_drivers():
    model, cohort = shipped(), load_cohort(SAMPLE_DATA / "tumours" / "simulated_batch.maf")
    exomes = with_facts(observe(cohort, model.lexicon, model.density_axes), label="LIHC", fold=0)
    only_t_to_g = np.tile(np.repeat([0, 0, 0, 0, 0, 1e5], 16), (21, 1))
    facts = pd.DataFrame({"label": ["LIHC"] * 20 + ["other"], "fold": 0})
    every_change = events_table(np.arange(21).repeat(12), change=np.tile(np.arange(12), 21))
    real = {
        "spectra": Tumours(facts, facts, every_change, {"spectrum": only_t_to_g}),
        "genomes": Tumours(facts, facts, every_change, {"spectrum": np.ones((21, 96))}),
    }
    marked = np.arange(len(exomes)) == 2
    redrawn = with_genome_substitutions(exomes, marked, real, np.random.default_rng(0))
    before, after = coding_counts(exomes), coding_counts(redrawn)
    assert (after[~marked] == before[~marked]).all()
    assert before[2, 5] < 0.2 * before[2].sum() and after[2, 5] > 0.9 * before[2].sum()
    drivers = [x.events[gene_table()["driver"].to_numpy()[x.events["gene"]]] for x in (exomes, redrawn)]
    pd.testing.assert_frame_equal(*drivers)
