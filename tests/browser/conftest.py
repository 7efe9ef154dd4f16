import shutil

import pytest

from benchmarks import harness


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """The address of a running dashboard."""
    with harness.dashboard(tmp_path_factory.mktemp("home")) as address:
        yield address


@pytest.fixture
def tab(browser):
    """A fresh browser tab at laptop size."""
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
    context = browser.new_context(viewport={"width": 1366, "height": 900})
    context.set_default_timeout(120_000)
    yield context.new_page()
    context.close()
