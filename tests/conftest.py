import os
from pathlib import Path

import pytest
from hypothesis import settings

from tumorlens.core.cli import main
from tumorlens.core.runtime.paths import PROJECT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TUMORLENS_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def data():
    """The folder of real cohorts."""
    if not os.environ.get("TUMORLENS_DATA"):
        pytest.skip("TUMORLENS_DATA is not set")
    return Path(os.environ["TUMORLENS_DATA"])


@pytest.fixture
def command(capsys):
    """Run `tumorlens ...` in this process; returns the exit code, standard output and standard error."""

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def open_page():
    """Start the app under AppTest and go to a page, named as its script is."""
    from streamlit import config
    from streamlit.testing.v1 import AppTest

    def open_(name):
        config.set_option("server.address", "127.0.0.1")
        app = AppTest.from_file(PROJECT / "app.py", default_timeout=120).run()
        return app.switch_page(f"pages/{name}.py").run()

    return open_


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name. A gzip holds the time, so two workers would collect different tests."""
    return argname if isinstance(val, bytes) else None
