"""Own features: a wide table compared, the search for duplicates, and the learning curve."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, learning_curve
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Baseline, Timing, command, library, scratch, sizes
from benchmarks.inputs import SEED, TYPES, write_expression
from tumorlens.core import Cohort, evaluation
from tumorlens.core.evaluation import Recipe
from tumorlens.core.features.duplicates import find_duplicates
from tumorlens.core.features.own_tables import add_features

USUAL = 500
FEATURES_A_SAMPLE = 4  # so the largest table has 5,000 samples and 20,000 columns


def timings() -> Iterator[Timing]:
    folds, script = (Baseline(f"{read}five folds of a logistic regression") for read in ("", "pandas, then "))
    curve, neighbours = Baseline("scikit-learn's learning_curve"), Baseline("exact nearest neighbours")
    for samples in sizes(100, USUAL):
        table, clinical = simulated_table(max(samples, 10 * TYPES))
        what, labels = f"{len(table):,} × {table.shape[1]:,}", clinical["kind"]
        cohort = add_features(Cohort(clinical=clinical), {"own": table})
        labelled, own = evaluation.label_cohort(cohort, "kind"), [Recipe("own")]
        against = folds.at(samples, partial(cross_val_predict, _plain(), table, labels))
        yield library(f"`compare()` on an own table: {what}", partial(evaluation.compare, labelled, own), against)
        with scratch() as folder:
            write_expression(folder, Cohort(expression=table, clinical=clinical))
            against = script.at(samples, partial(_read_and_compare, folder / "expression.tsv", labels))
            options = ["--label", "kind", "--features", f"own={folder / 'expression.tsv'}", "--out", folder / "out"]
            yield command(f"`compare --features`: {what}", ["compare", folder / "clinical.tsv", *options], against)
        against = neighbours.at(samples, partial(_nearest, table))
        yield library(f"`find_duplicates()`: {what}", partial(find_duplicates, cohort), against)
        narrow = table.iloc[:, :200]
        labelled = evaluation.label_cohort(add_features(Cohort(clinical=clinical), {"own": narrow}), "kind")
        plain = partial(
            learning_curve, _plain(), narrow, labels, train_sizes=[0.25, 0.5, 1], shuffle=True, random_state=0
        )
        work = partial(evaluation.learning_curve, labelled, own)
        yield library(f"`learning_curve()`: {len(table):,} × 200", work, curve.at(samples, plain))


def simulated_table(samples: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    random, kind = np.random.default_rng(SEED), np.arange(samples) % TYPES
    shape, names = (samples, FEATURES_A_SAMPLE * samples), pd.Index([f"S{n}" for n in range(samples)], name="sample")
    values = random.standard_normal(shape, np.float32) + random.standard_normal((TYPES, shape[1]), np.float32)[kind] / 8
    return pd.DataFrame(values, names).add_prefix("f"), pd.DataFrame({"kind": [f"type {n}" for n in kind]}, names)


def _plain() -> object:
    return make_pipeline(StandardScaler(), LogisticRegression())


def _read_and_compare(path: Path, labels: pd.Series) -> None:
    cross_val_predict(_plain(), pd.read_csv(path, sep="\t", comment="#", index_col=0), labels)


def _nearest(table: pd.DataFrame) -> None:
    NearestNeighbors(n_neighbors=10).fit(table).kneighbors()
