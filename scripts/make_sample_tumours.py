"""Write the Predict page's examples to sample_data/tumours/. Run as `python -m scripts.make_sample_tumours`."""

import numpy as np
import pandas as pd

from tumorlens.core.cancer_types import CANCER_TYPES
from tumorlens.core.features.drivers import driver_genes
from tumorlens.core.genome import SBS96
from tumorlens.core.models.reference.encoding import PASSENGERS
from tumorlens.core.models.reference.trained import shipped
from tumorlens.core.runtime.output import write_file
from tumorlens.core.runtime.paths import SAMPLE_DATA

from .make_sample_cohort import BANNER, EXONS, RECIPES, Recipe, mutations, segments, spectrum

FOLDER = SAMPLE_DATA / "tumours"
IN_TCGA = sorted([*CANCER_TYPES][:32])
BATCH = [("GBM", ""), ("BRCA", "Luminal"), ("LUAD", ""), ("COADREAD", "CIN"), ("SKCM", ""), ("LUSC", "")]


def typical(kind: tuple[str, str]) -> Recipe:
    """A recipe whose common drivers are always there, with passengers enough to show its spectrum."""
    recipe = RECIPES[kind]
    drivers = {gene: 1.0 for gene, share in recipe.drivers.items() if share >= 0.3}
    return recipe._replace(drivers=drivers, burden=round(1.4 * recipe.burden))


def calls(kind: tuple[str, str], shares: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    """Passengers favour the genes that they do in real tumours of the type, as the reference model has them."""
    table = shipped().network.arrays[f"{PASSENGERS} table"]  # it starts with `IN_TCGA` by gene, then by neighbourhood
    enrichment = table[:, len(IN_TCGA) + IN_TCGA.index(kind[0])].astype(float)
    sizes = ((EXONS["end"] - EXONS["start"]) * ~EXONS["gene"].isin(driver_genes())).to_numpy()
    weights = sizes * np.exp(enrichment[EXONS["gene"].cat.codes])
    found = mutations(typical(kind), weights / weights.sum(), shares, random)
    found.loc[found["Hugo_Symbol"] == "APC", "Variant_Classification"] = "Nonsense_Mutation"  # its drivers all truncate
    return found.astype({"Chromosome": EXONS["chrom"].dtype}).sort_values(["Chromosome", "Start_Position"])


def write_by_sample(name: str, column: str, tables: dict[str, pd.DataFrame]) -> None:
    write_file(
        FOLDER / name, BANNER + pd.concat(tables, names=[column]).droplevel(1).to_csv(sep="\t", lineterminator="\n")
    )


def as_vcf(table: pd.DataFrame) -> str:
    snvs = table.loc[table["Tumor_Seq_Allele2"] != "-", "Chromosome":"Tumor_Seq_Allele2"]
    lines = [f"{chrom}\t{pos}\t.\t{ref}\t{alt}\t.\tPASS\t.\n" for chrom, pos, ref, alt in snvs.to_numpy()]
    header = (
        "##fileformat=VCFv4.2\n##source=TumorLens simulated tumour\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    )
    return header + "".join(lines)


def write_exome(random: np.random.Generator) -> None:
    melanoma = "SKCM", ""
    write_file(FOLDER / "simulated_exome.vcf", as_vcf(calls(melanoma, spectrum(RECIPES[melanoma], random), random)))


def write_colon(random: np.random.Generator) -> None:
    colon = "COADREAD", "CIN"
    shares = spectrum(RECIPES[colon], random)
    table = calls(colon, shares, random)
    write_by_sample("simulated_colon.maf", "Tumor_Sample_Barcode", {"SIM-COLON": table})
    write_by_sample("simulated_colon.seg", "ID", {"SIM-COLON": segments(RECIPES[colon], 1, random)})
    counts = pd.DataFrame({"SIM-COLON": random.multinomial(len(table), shares)}, pd.Index(SBS96, name="MutationType"))
    write_file(FOLDER / "simulated_colon_sbs96.tsv", BANNER + counts.to_csv(sep="\t", lineterminator="\n"))


def write_batch(random: np.random.Generator) -> None:
    batch = {f"SIM-{kind[0]}": calls(kind, spectrum(RECIPES[kind], random), random) for kind in BATCH}
    write_by_sample("simulated_batch.maf", "Tumor_Sample_Barcode", batch)


if __name__ == "__main__":
    for write in (write_exome, write_colon, write_batch):
        write(np.random.default_rng(29))  # picked for examples that read clearly; they say nothing about accuracy
