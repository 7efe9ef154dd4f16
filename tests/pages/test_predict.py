import pytest

from tests.pages.driving import as_read, click, give, labelled, reload
from tumorlens.core.runtime.paths import SAMPLE_DATA

TUMOURS = SAMPLE_DATA / "tumours"
EXOME, COLON, SEGMENTS, BATCH = (
    TUMOURS / f"simulated_{name}" for name in ("exome.vcf", "colon.maf", "colon.seg", "batch.maf")
)


@pytest.fixture
def app(open_page):
    return open_page("predict")


def banners(app):
    return as_read(" ".join(message.value for message in (*app.success, *app.warning)))


def result(app):
    return app.session_state["workspace"].predictions


def facts(app):
    """What the controls show, which must be what the card used."""
    shown = app.selectbox(key="sex").value, app.number_input(key="age").value
    sample = app.session_state["workspace"].sample
    card = result(app).card(sample if sample in result(app).cohort.samples else result(app).cohort.samples[0])
    used = {fact.name: fact.value for fact in card.facts}
    assert (used.get("Sex"), used.get("Age")) == (shown[0], shown[1] and str(shown[1]))
    return shown


def describe(app, sex, age):
    app.selectbox(key="sex").set_value(sex).run().number_input(key="age").set_value(age).run()


def test_each_example_gives_a_card_marked_as_simulated(app):
    for label in ("A typed panel report", "An exome VCF", "With copy number and MS96", "A batch"):
        click(app, label)
        assert not app.exception
        assert "Simulated" in app.header[0].value
        assert "call" in banners(app)


def test_a_typed_list_is_called_and_each_item_is_accounted_for(app):
    app.text_area(key="alterations").set_value("TMPRSS2-ERG fusion, PTEN loss, KRSA G12D").run()
    assert "Prostate" in banners(app)
    assert "“KRSA G12D” was not understood" in banners(app)
    assert any("TMPRSS2::ERG fusion · PTEN loss" in as_read(caption.value) for caption in app.caption)
    assert "Simulated" not in app.header[0].value


def test_an_upload_is_called_beside_a_bad_file_and_outlives_a_change_of_page(app):
    give(app, "Files", ("empty.vcf", b""), COLON)
    assert "empty" in app.error[0].value
    app.switch_page("pages/data.py").run().switch_page("pages/predict.py").run()
    give(app, "Files", SEGMENTS)
    assert "Colorectal" in banners(app)
    assert {"mutations", "copy number"} <= set(result(app).table["inputs_used"][0].split(" + "))


def test_ruling_out_the_call_is_said_and_leaves_no_confident_one(app):
    give(app, "Files", EXOME).multiselect(key="ruled out").set_value(["SKCM"]).run()
    assert "points to Skin melanoma (SKCM), which was ruled out" in banners(app)
    assert not app.success


def test_a_wrong_genome_path_gets_a_message(app, tmp_path):
    give(app, "Files", EXOME).text_input(key="genome").set_value(str(tmp_path / "absent.fa")).run()
    assert "Cannot read the genome" in app.error[0].value


def test_facts_stay_with_their_patient_as_files_come_and_go(app):
    describe(give(app, "Files", COLON), "female", 56)
    assert facts(give(app, "Files", SEGMENTS)) == facts(reload(app, "predict")) == ("female", 56)
    give(app, "Files", EXOME)
    assert result(app).cohort.column("sex").dropna().to_dict() == {"SIM-COLON": "female"}
    assert facts(click(click(app, COLON.name), SEGMENTS.name)) == (None, None)


def test_another_patient_under_the_same_name_starts_afresh(app):
    describe(give(app, "Files", ("tumour.vcf", EXOME.read_bytes())), "male", 70)
    labelled(app.selectbox, "Assay").set_value("exome").run()
    click(app, "tumour.vcf")
    give(app, "Files", ("tumour.vcf", EXOME.read_bytes().rsplit(b"\n", 2)[0]))
    assert facts(app) == (None, None)
    assert labelled(app.selectbox, "Assay").value is None


def test_what_is_typed_before_an_upload_is_kept_for_one_tumour_and_not_given_to_a_batch(app):
    describe(app, "male", 61)
    assert facts(give(app, "Files", EXOME)) == ("male", 61)
    describe(click(app, "New patient"), "female", 40)
    assert facts(give(app, "Files", BATCH)) == (None, None)
    assert "not known whose" in app.info[0].value
    describe(app, "female", 40)
    assert result(app).cohort.column("sex").count() == 1


def test_a_typed_list_joins_the_next_upload_only_when_the_user_says_that_it_is_the_same_patient(app):
    app.text_area(key="alterations").set_value("TMPRSS2-ERG fusion, PTEN loss").run()
    give(app, "Files", COLON)
    assert result(app).cohort.alterations.empty
    assert "TMPRSS2-ERG fusion" in as_read(app.info[0].value)
    click(app, "Use it for SIM-COLON")
    assert set(result(app).cohort.alterations["gene"]) == {"TMPRSS2", "PTEN"}
    assert not any("not known whose" in note.value for note in app.info)


def test_what_is_typed_replaces_a_clinical_tables_value_and_says_so(app):
    give(app, "Files", COLON, ("clinical.tsv", b"sample\tsex\nSIM-COLON\tmale\n"))
    app.selectbox(key="sex").set_value("female").run()
    assert result(app).card("SIM-COLON").facts == (("Sex", "female", "entered, in place of male in clinical.tsv"),)


def test_an_example_makes_way_for_the_users_file(app):
    give(click(app, "A typed panel report"), "Files", EXOME)
    assert result(app).cohort.alterations.empty
    assert facts(app) == (None, None)
    click(app, "New patient")
    assert not app.header
    assert result(app) is None
