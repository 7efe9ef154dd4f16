"""From both samples' reads over one stretch to a table of sites with their features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .features import FEATURES, Evidence, compute_features
from .pileup import Scan, pile_up, scan
from .reads import BASES, Reads, Reference

COUNTS = ("tumour_depth", "tumour_ref", "tumour_alt", "normal_depth", "normal_ref", "normal_alt")
"""Bases of quality 13 or more, overlapping mates counted once."""

_LETTERS = np.array(list(BASES))


@dataclass(frozen=True)
class Stretch:
    """The reference and both samples' reads over part of a contig."""

    contig: str
    reference: Reference
    tumour: Reads
    normal: Reads
    tumour_scan: Scan
    normal_scan: Scan

    @classmethod
    def of(cls, contig: str, reference: Reference, tumour: Reads, normal: Reads) -> "Stretch":
        return cls(contig, reference, tumour, normal, scan(tumour, reference), scan(normal, reference))

    def describe(self, positions: np.ndarray, alt: np.ndarray) -> pd.DataFrame:
        """A row a site: `chrom`, `pos` (from 1), `ref`, `alt`, `COUNTS` and `FEATURES`."""
        ref = self.reference.codes[positions - self.reference.origin]
        tumour = Evidence(pile_up(self.tumour, self.tumour_scan, self.reference, positions), ref, alt)
        normal = Evidence(pile_up(self.normal, self.normal_scan, self.reference, positions), ref, alt)
        counts = [x.astype(np.int64) for s in (tumour, normal) for x in (s.good_depth, s.ref_reads, s.alt_reads)]
        place = {"chrom": self.contig, "pos": positions + 1, "ref": _LETTERS[ref], "alt": _LETTERS[alt]}
        features = pd.DataFrame(
            compute_features(tumour, normal, self.reference, positions, alt), columns=_FEATURE_INDEX
        )
        return pd.concat([pd.DataFrame(place | dict(zip(COUNTS, counts, strict=True))), features], axis=1)


_FEATURE_INDEX = pd.Index(FEATURES)
