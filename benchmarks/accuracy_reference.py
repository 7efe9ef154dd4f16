"""Print the model card's tables: `python -m benchmarks.accuracy_reference [FITS]`.

With the folder of fits that `scripts.build_reference_model` kept, also the checks that need the folds' networks.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.cohort import Cohort
from core.io import load_cohort
from core.models.reference.assays import EXOME, GENOME, KINDS, PANEL
from core.models.reference.model import assay_model
from core.prediction import predict

from .harness import data_folder

MAF = "mutations + variant classes"
EVERYTHING = f"{MAF} + MS96 + copy number + sex + age"
SHOWN = {
    EXOME: [
        "mutations",
        MAF,
        f"{MAF} + sex + age",
        f"{MAF} + MS96",
        f"{MAF} + copy number",
        f"{MAF} + MS96 + copy number",
        EVERYTHING,
        "copy number",
    ],
    PANEL: ["mutations", f"{MAF} + sex + age + panel genes", f"{MAF} + copy number + sex + age + panel genes"],
    GENOME: ["mutations", "MS96", "mutations + MS96"],
}
MSK_CODES = {"CRC": "COADREAD", "MEL": "SKCM", "CCRCC": "KIRC", "HCC": "LIHC"}


def show(title: str, table: pd.DataFrame) -> None:
    cells = table.map(
        lambda x: "" if pd.isna(x) else x if isinstance(x, str) else f"{x:,.0f}" if x > 20 else f"{x:.3f}"
    )
    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1), *cells.reset_index().to_numpy().tolist()]
    print(f"\n{title}\n\n" + "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows), flush=True)


def cross_validated() -> None:
    for kind in KINDS:
        figures = pd.DataFrame({name: c.figures for name, c in assay_model(kind).calibrations.items()}).T
        show(kind, figures.loc[SHOWN[kind]])
        show(f"{kind}: all {len(figures)} combinations", figures.agg(["min", "max"]))
    calibrations = assay_model(EXOME).calibrations
    columns = {
        f"{measure}, {title}": getattr(calibrations[name], measure)
        for title, name in (("MAF", MAF), ("all inputs", EVERYTHING))
        for measure in ("recall", "precision")
    }
    show("by type", pd.DataFrame(columns))


def summary(table: pd.DataFrame, truth: pd.Series) -> dict[str, float]:
    right = table["prediction"].to_numpy() == truth.to_numpy()
    return {
        "tumours": len(table),
        "top-1": right.mean(),
        "declined": (table["prediction"] == "").mean(),
        "confident": table["confident"].mean(),
        "confident and right": pd.Series(right[table["confident"]]).mean(),
    }


def labelled(cohort: Cohort, types: Iterable[str]) -> tuple[Cohort, pd.Series]:
    truth = cohort.column("cancer_type").replace(MSK_CODES)
    truth = truth[truth.isin(list(types))]
    return cohort.subset(truth.index), truth


def other_hospitals() -> Iterator[tuple[str, dict[str, float]]]:
    exomes = load_cohort(data_folder() / "external_exomes")
    for types in (
        ["BRCA"],
        ["PAAD"],
        ["PRAD"],
        ["BRCA", "PAAD", "PRAD"],
        ["other:ampullary"],
        ["other:medulloblastoma"],
    ):
        cohort, truth = labelled(exomes, types)
        yield f"exomes: {', '.join(types)}", summary(predict(cohort).table, truth)
    cohort, truth = labelled(load_cohort(data_folder() / "msk_met"), assay_model(PANEL).classes)
    yield "MSK-MET, mutations", summary(predict(replace(cohort, clinical=pd.DataFrame())).table, truth)
    yield "MSK-MET, with the clinical table", summary(predict(cohort).table, truth)
    lung = replace(load_cohort(data_folder() / "formats" / "lung_msk_2017.tar.gz"), clinical=pd.DataFrame())
    yield "MSK lung, mutations + copy number", summary(predict(lung).table, pd.Series("LUAD", lung.samples))


def out_of_fold_checks(fits: Path) -> Iterator[tuple[str, dict[str, float]]]:
    from core.models.reference.assays import usable_inputs
    from core.models.reference.encoding import encode_exome, encode_genome
    from scripts.build_reference_model import fold_fits, load_recipe
    from scripts.reference.perturbation import spectra_of_own_calls
    from scripts.reference.validation import folds_of, judge, view_scores

    recipes = {kind: load_recipe(kind, data_folder()) for kind in (EXOME, GENOME)}

    def judged(kind: str, cohort: Cohort, inputs: str) -> dict[str, float]:
        recipe, model, calls = recipes[kind], assay_model(kind), []
        folds, calibration = folds_of(recipe), model.calibrations[inputs]
        for fold, fit in enumerate(fold_fits(recipe, fits)):
            part = cohort.subset(folds.index[folds == fold])
            view = (encode_exome if kind == EXOME else encode_genome)(part, fit.learnt), usable_inputs(part, kind)[0]
            truth = pd.Index(model.classes).get_indexer(recipe.labels[part.samples])
            settings = calibration.temperature, calibration.confident_from, calibration.set_from
            calls.append(judge(view_scores(fit.network, view, model.classes)[inputs], truth, *settings))
        table = pd.concat(calls)
        return summary(table.assign(prediction=table["call"].astype(str).replace("-1", "")), table["truth"].astype(str))

    tcga, recalled = (load_cohort(data_folder() / name) for name in ("tcga", "tcga_other_pipeline.maf.gz"))
    yield "re-called patients, first pipeline", judged(EXOME, tcga.subset(recalled.samples), MAF)
    yield "re-called patients, other pipeline", judged(EXOME, recalled, MAF)
    own = replace(tcga, spectra=spectra_of_own_calls(tcga, np.random.default_rng(0)))
    yield "MS96 of coding passengers (simulated)", judged(EXOME, own, f"{MAF} + MS96")
    genomes = load_cohort(data_folder() / "pcawg")
    for inputs in ("mutations", "mutations + MS96"):
        yield f"real genomes, {inputs}", judged(GENOME, genomes, inputs)
    spectra = load_cohort(data_folder() / "pcawg_spectra")
    common = spectra.column("cancer_type").groupby(spectra.column("cancer_type")).transform("size") >= 20
    yield "real spectra of types with 20 or more", judged(GENOME, spectra.subset(common.index[common]), "MS96")


if __name__ == "__main__":
    cross_validated()
    show("other hospitals", pd.DataFrame(dict(other_hospitals())).T)
    if len(sys.argv) > 1:
        show("out of fold", pd.DataFrame(dict(out_of_fold_checks(Path(sys.argv[1])))).T)
