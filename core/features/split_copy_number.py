"""Copy number at driver genes against copy number where there are none (Salvadores 2019)."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..genome import gene_table
from .copy_number import BIN, arm_of, arms, interval_means
from .counting import codes, feature_table
from .regional_density import window_of, windows


def driver_copy_number(cohort: Cohort) -> pd.DataFrame:
    """Log2 ratios of the autosomal driver genes."""
    return _ratios(cohort, _driver_spans()).add_suffix(" copy number")


def passenger_copy_number(cohort: Cohort) -> pd.DataFrame:
    """Log2 ratios of the 5 Mb bins that touch no driver gene."""
    genes, tiles = _driver_spans(), windows(BIN)
    touched = [window_of(genes["chrom"].to_numpy(), genes[edge].to_numpy(), BIN) for edge in ("start", "end")]
    return _ratios(cohort, tiles.drop(tiles.index[np.concatenate(touched)])).add_prefix("passenger copy number ")


def _driver_spans() -> pd.DataFrame:
    genes = gene_table().query("driver and chrom not in ('X', 'Y')")
    return genes.assign(chrom=codes(genes["chrom"]))


def _ratios(cohort: Cohort, spans: pd.DataFrame) -> pd.DataFrame:
    """A span that no segment covers takes its arm's mean."""
    ratios = interval_means(cohort, spans).to_numpy()
    arm = arm_of(spans["chrom"].to_numpy(), spans["start"].to_numpy())
    by_arm = np.nan_to_num(interval_means(cohort, arms()).to_numpy())
    return feature_table(cohort, np.where(np.isnan(ratios), by_arm[:, arm], ratios), spans.index)
