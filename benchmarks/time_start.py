"""A command's start: a saved model on one sample against `predict`, and a small `call train` against a release."""

from collections.abc import Iterator

from benchmarks.harness import Timing, command, release_command, scratch
from tumorlens.core import evaluation, germline, load_cohort, panel, save_model
from tumorlens.core.calling.example import EXAMPLE_PAIR, EXAMPLE_SITES
from tumorlens.core.germline.simulate import write_people
from tumorlens.core.runtime.paths import SAMPLE_DATA

EXOME = SAMPLE_DATA / "tumours" / "simulated_exome.vcf"
METHODS = "default", "logistic", "forest"
READS = "--tumour", EXAMPLE_PAIR.tumour, "--normal", EXAMPLE_PAIR.normal, "--genome", EXAMPLE_PAIR.genome


def timings() -> Iterator[Timing]:
    with scratch() as folder:
        people = germline.load_people(SAMPLE_DATA / "germline" / "training")
        write_people(people.subset(people.samples == people.samples[0]), folder / "person")
        save_model(germline.train(people, "status", "control").model, folder / "germline")
        save_model(panel.reference_design().panel.model, folder / "panel")
        labelled = evaluation.label_cohort(load_cohort(SAMPLE_DATA / "cohort"), "cancer_type")
        for method in METHODS:
            save_model(evaluation.train_model(labelled, evaluation.Recipe("OGM+RMD", method)), folder / method)
        plain = min(
            command("", ["predict", EXOME, "--out", folder / "plain.tsv"], ("", None)).seconds for _ in range(3)
        )
        runs: dict[str, list[object]] = {
            "`predict --model`, a panel's: 1 exome": ["predict", EXOME, "--model", folder / "panel"],
            **{f"`predict --model`, by {x}: 1 exome": ["predict", EXOME, "--model", folder / x] for x in METHODS},
            "`germline predict`: 1 person": ["germline", "predict", folder / "person", "--model", folder / "germline"],
            "`call`: 30 kb": ["call", *READS],
        }
        for number, (name, words) in enumerate(runs.items()):
            yield command(name, [*words, "--out", folder / str(number)], ("`predict`", plain))
        training = ["call", "train", EXAMPLE_SITES, *READS, "--out"]
        yield command(
            "`call train`: 200 sites", [*training, folder / "new"], release_command([*training, folder / "old"])
        )
