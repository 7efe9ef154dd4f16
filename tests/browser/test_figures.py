"""A cold server, entered by a link and walked through in the dark theme."""

import base64
import io
import shutil
from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect

from benchmarks.browsing import click, settle, visit

SVG = "{http://www.w3.org/2000/svg}"


# The legend's entries that stick out of the legend's clip or of the picture.
CLIPPED = """() => [...document.querySelectorAll('.legendtext')].filter(text => {
    const entry = text.getBoundingClientRect(), legend = text.closest('.legend').querySelector('.bg');
    return [legend, document.documentElement].map(frame => frame.getBoundingClientRect()).some(
        box => entry.right > box.right + 1 || entry.bottom > box.bottom + 1 || entry.top < box.top - 1);
}).map(text => text.textContent)"""


def save(tab, chart):
    chart.hover()
    with tab.expect_download() as download:
        chart.locator(".modebar-btn[data-title^='Download plot']").click()
    assert download.value.suggested_filename.endswith(".svg")
    toolbar, drawing = (chart.locator(part).first.bounding_box() for part in (".modebar", ".main-svg"))
    assert toolbar["y"] + toolbar["height"] <= drawing["y"] + 2
    viewer = tab.context.new_page()
    viewer.goto("file://" + shutil.copy(download.value.path(), f"{download.value.path()}.svg"))
    assert viewer.evaluate(CLIPPED) == []
    viewer.close()
    return ElementTree.parse(download.value.path()).getroot()


def texts(svg):
    return {"".join(text.itertext()) for text in svg.iter(f"{SVG}text")}


def test_a_link_works_cold_and_every_page_saves_a_figure_as_svg(serve, new_tab, tmp_path):
    tab = new_tab(color_scheme="dark")
    with serve(tmp_path) as address:
        tab.goto(f"{address}/robustness")
        expect(tab.get_by_role("heading", name="Robustness", exact=True)).to_be_visible()
        expect(tab.get_by_test_id("stSidebarNav").get_by_text("One tumour")).to_be_visible()
        settle(tab)
        for page in "Robustness", "Data", "Importance", "Gene panel":
            visit(tab, page)
            chart = tab.locator(".js-plotly-plot").first
            svg = save(tab, chart)
            assert set(chart.locator(".ytick text").all_text_contents()) <= texts(svg)
            assert len(list(svg.iter(f"{SVG}path"))) > 20

        visit(tab, "Cohort map")
        as_vectors = save(tab, tab.locator(".js-plotly-plot"))
        assert sum("point" in path.get("class", "").split() for path in as_vectors.iter(f"{SVG}path")) > 8000
        assert {"LUAD", "Lung adenocarcinoma (LUAD)", "UVM"} <= texts(as_vectors)
        page_text = tab.locator("h1").evaluate("title => getComputedStyle(title).color")
        expect(tab.locator(".legendtext").first).to_have_css("fill", page_text)
        click(tab, "Scree and pairs", "tab")
        pictures = [
            Image.open(io.BytesIO(base64.b64decode(link.partition(",")[2])))
            for image in save(tab, tab.locator(".js-plotly-plot").last).iter(f"{SVG}image")
            for name, link in image.items()
            if name.endswith("href")
        ]
        assert max(len(picture.getcolors(2**24)) for picture in pictures) > 32
