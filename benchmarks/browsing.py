"""Driving the dashboard in a browser, for the page benchmark, the browser tests and the screenshots."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from benchmarks.harness import TOKEN, Timing

LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 300_000
# Streamlit has finished the script, and the browser has drawn every figure and table.
_IS_SETTLED = """() => document.querySelector('.stApp[data-test-script-state=notRunning] h1') !== null
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true], [data-testid=stFileChipIconSpinner]')
    && [...document.querySelectorAll('.stPlotlyChart')].every(chart => chart.querySelector('.main-svg'))"""
_STAYS_SETTLED = f"""quiet => new Promise(done => {{
    let since = null;
    const timer = setInterval(() => {{
        since = ({_IS_SETTLED})() ? since ?? Date.now() : null;
        if (since && Date.now() - since >= quiet) {{ clearInterval(timer); done(since / 1000); }}
    }}, 40);
}})"""
# The bar along the top of the window, a progress bar, a spinner, or the placeholder of a figure.
WATCH_FOR_PROGRESS = """() => {
    const seen = () => { window.progressAt ??= Date.now() / 1000; };
    addEventListener('animationstart', event => event.animationName === 'working' && seen());
    setInterval(() => document.querySelector('.stProgress, .stSpinner, [data-testid=stSkeleton]') && seen(), 40);
    addEventListener('pointerdown', () => { window.clickedAt = Date.now() / 1000; window.progressAt = null; }, true);
}"""


def new_tab(browser: Any, *, owner: bool = True, **options: Any) -> Any:
    """A laptop's window in a browser profile of its own. The owner's is as if it had opened the printed link."""
    context = browser.new_context(**{"viewport": LAPTOP, **options})
    context.set_default_timeout(PATIENCE_MS)
    if owner:
        context.add_init_script(f"if (location.port) localStorage.tumorlensToken = '{TOKEN}'")
    return context.new_page()


def settle(tab: Any, quiet_ms: int = 500) -> float:
    """Wait until the page has been complete for a while, and return the `time.time()` at which it became so."""
    tab.wait_for_function(_IS_SETTLED, polling=100)
    return tab.evaluate(_STAYS_SETTLED, quiet_ms)


def timed(tab: Any, name: str, act: Callable[[], object], quiet_ms: int = 500) -> Timing:
    """From the click until all is drawn. Over a second, it says when `WATCH_FOR_PROGRESS` saw progress."""
    start = time.time()
    tab.evaluate("window.progressAt = window.clickedAt = null")
    act()
    done = settle(tab, quiet_ms)
    clicked, progress = tab.evaluate("[window.clickedAt, window.progressAt]")
    assert not tab.get_by_test_id("stException").count(), f"{name} failed."
    start = clicked or start
    if done - start <= 1:
        return Timing(name, done - start)
    return Timing(name, done - start, f"progress after {progress - start:.2f} s" if progress else "NO PROGRESS SHOWN")


def menu_link(tab: Any, page: str) -> Any:
    """A page's entry in the menu."""
    return tab.get_by_test_id("stSidebarNav").get_by_role("link", name=page)


def visit(tab: Any, page: str) -> None:
    """Go to a page through the menu, which keeps the session."""
    menu_link(tab, page).click()
    tab.get_by_role("heading", name=page, level=1).wait_for()
    settle(tab)


def click(tab: Any, name: str, role: str = "button") -> None:
    """Click a button, tab or link, and wait for the answer."""
    tab.get_by_role(role, name=name).filter(has_text=name).first.click()  # not the help beside a label
    settle(tab)


def choose(tab: Any, label: str, option: str) -> None:
    """Pick an option of a drop-down list."""
    box = tab.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    tab.get_by_role("option", name=option).first.click()
    tab.locator("h1").click()  # closes the list, where Escape would also empty the box
    settle(tab)


def fill(tab: Any, label: str, text: object) -> None:
    """Type into a text box, and leave it."""
    box = tab.get_by_role("textbox", name=label).first
    box.fill(str(text))
    box.blur()
    settle(tab)


def upload(tab: Any, label: str, files: Iterable[Path]) -> None:
    """Give files to the uploader with this label."""
    uploader = tab.get_by_test_id("stFileUploader").filter(has_text=label).first
    uploader.locator("input[type=file]").set_input_files(list(files))
    settle(tab, 1000)


def download(tab: Any, name: str) -> Path:
    """The file behind a download button."""
    with tab.expect_download() as started:
        tab.get_by_role("button", name=name).first.click()
    return started.value.path()


def point_at(tab: Any, mark: Any) -> None:
    """Hover over a mark of a figure. Plotly takes a click only once it has shown the mark's label."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.locator(".hovertext").wait_for()
