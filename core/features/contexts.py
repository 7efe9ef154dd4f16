"""Sequence context for a cohort's SNVs, from a reference on either build."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..genome import base_codes, channels, lift, reverse_complement
from ..genome.sequence import open_sequence
from .counting import codes, is_snv, tally

MOST_SHARE_MISMATCHED = 0.1


def add_contexts(cohort: Cohort, genome: Path) -> Cohort:
    """Fill each SNV's `channel` from a FASTA or 2bit. A sample whose REF alleles contradict it gains an objection."""
    mutations = cohort.mutations
    snv = is_snv(mutations)
    chrom, pos = np.where(snv, codes(mutations["chrom"]), -1), mutations["pos"].to_numpy()
    flipped = np.zeros(len(pos), bool)
    with open_sequence(genome) as sequence:
        if sequence.build != "GRCh37":
            chrom, pos, flipped = lift(chrom, pos, to=sequence.build)
        text = sequence.trinucleotides(chrom, pos)
    text[flipped] = [reverse_complement(bases) for bases in text[flipped]]
    contexts = pd.Categorical(text)
    centre = base_codes([bases[1] for bases in contexts.categories])[contexts.codes]
    checked = tally(cohort, np.where(centre >= 0, centre != base_codes(mutations["ref"]), -1), ["same", "other"])
    total = checked.sum(axis=1)
    objections = {
        sample: f"{wrong:.0f} of its {total[sample]:.0f} REF alleles differ from {genome.name}. Check the file's build."
        for sample, wrong in checked["other"][checked["other"] > 1 + MOST_SHARE_MISMATCHED * total].items()
    }
    if objections and len(objections) == (total > 0).sum():
        sample, why = next(iter(objections.items()))
        raise InputError(f"{sample}: {why}")
    found = channels(contexts, mutations["ref"], mutations["alt"])
    note = (
        f"{genome.name} ({sequence.build}) gave the context of {(found >= 0).sum():,} of {snv.sum():,} SNVs; "
        f"{checked['other'].sum():,.0f} had another REF."
    )
    return replace(
        cohort,
        mutations=mutations.assign(channel=np.where(found >= 0, found, mutations["channel"])),
        objections={**cohort.objections, **objections},
        notes=(*cohort.notes, note),
    )
