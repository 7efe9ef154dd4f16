import pandas as pd
import pytest

QUICK = ["--folds", 4, "--repeats", 1]
FOLLOW_UP = ["--time", "PFI_days", "--event", "PFI"]


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def test_training_then_scoring_new_patients(command, example_folder, result, tmp_path):
    more = ["--gmt", example_folder / "simulated_gene_sets.gmt", "--robustness", "--compare", "l1"]
    arguments = [example_folder / "cohort", "--positive", "M_STAGE=m1", *FOLLOW_UP, *QUICK, *more]
    code, _, said = command("metastasis", *arguments, "--out", tmp_path)
    assert code == 0
    assert "Simulated data" in said
    assert table(tmp_path / "potential.tsv")["potential"].tolist() == pytest.approx(result.scores["potential"], 1e-5)
    assert {"n", "events", "hazard_ratio", "p", "p_holm", "concordance"} < set(table(tmp_path / "survival.tsv"))
    assert table(tmp_path / "methods.tsv").index.tolist() == ["Ridge blend", "L1 logistic"]
    assert [len(table(tmp_path / f"{name}.tsv")) for name in ("enrichment", "robustness")] == [8, 4]
    assert "simulated data" in (tmp_path / "report.html").read_text()
    new = [example_folder / "new_patients", "--model", tmp_path / "model", "--where", "cancer_type=KIRC"]
    code, _, said = command("metastasis", *new, "--out", tmp_path)
    assert (code, len(table(tmp_path / "potential.tsv"))) == (0, 5)
    assert "not from this run, and left as they were: features.tsv, survival.tsv" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either --positive"),
        (["--positive", "M1"], "needs a name, an equals sign and a value"),
        (["--positive", "stage=IV"], "no clinical column 'stage'"),
        (["--positive", "m_stage=yes"], "No sample has m_stage = yes"),
        (["--positive", "m_stage=M1", "--time", "PFI_days"], "--time together with --event"),
        (["--positive", "m_stage=M1", "--time", "PFI", "--event", "PFI_days"], "neither an event nor censoring"),
        (["--positive", "PFI=1", *FOLLOW_UP, *QUICK], "no events among"),
        (["--positive", "m_stage=M1", "--method", "plus", "--set", "steepness=-1"], "steepness is -1"),
        (["--model", "absent.model"], "Cannot open the model"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(command, example_folder, tmp_path, arguments, message):
    code, _, said = command("metastasis", example_folder / "cohort", *arguments, "--out", tmp_path / "out")
    assert code == 2
    assert message in said
    assert not (tmp_path / "out").exists()
