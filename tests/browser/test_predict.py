from playwright.sync_api import expect

from benchmarks import harness
from core.paths import SAMPLE_DATA

COLON = (SAMPLE_DATA / "tumours" / "simulated_colon.maf").read_bytes()
NAME = "<b>*a*</b> :smile: :red[x] $y$ www.example.org ![](http://127.0.0.1:9/x)"


def test_upload_to_result_and_report_with_no_request_leaving_the_server(server, tab, browser, tmp_path):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(server)
    file = {"name": "calls.maf", "mimeType": "text/plain", "buffer": COLON.replace(b"SIM-COLON", NAME.encode())}
    tab.locator("input[type=file]").first.set_input_files(file)
    expect(tab.get_by_test_id("stAlert").filter(has_text="Colorectal adenocarcinoma")).to_be_visible()
    expect(tab.locator(".js-plotly-plot")).to_have_count(4)
    assert NAME in tab.locator("h2").inner_text().replace("\u2060", "")

    stranger = browser.new_context().new_page()
    stranger.goto(server)
    expect(stranger.get_by_text("Drop in somatic calls")).to_be_visible()
    stranger.context.close()

    with tab.expect_download() as download:
        tab.get_by_role("button", name="Report (HTML)").click()
    download.value.save_as(tmp_path / "report.html")
    tab.goto((tmp_path / "report.html").as_uri())
    expect(tab.get_by_role("heading", name=NAME)).to_be_visible()
    expect(tab.locator(".js-plotly-plot .bars").first).to_be_visible()
    assert [url for url in requests if not url.startswith((server, "file:", "blob:", "data:"))] == []


def test_a_link_to_a_page_works_on_a_cold_server(tab, tmp_path):
    with harness.dashboard(tmp_path) as address:
        tab.goto(f"{address}/gene_panel")
        expect(tab.get_by_role("heading", name="Gene panel", exact=True)).to_be_visible()
        expect(tab.get_by_test_id("stSidebarNav").get_by_text("One tumour")).to_be_visible()
