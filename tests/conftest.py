import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Gives the path of a public data file, which lives beside the project and not in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return lambda name: folder / name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ROSENBLATT_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder, and checks its exit status."""
    from click.testing import CliRunner

    from rosenblatt.cli import command

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(command, map(str, arguments), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in arguments and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def only_text(monkeypatch):
    """For a test of a page's words. Its pictures are drawn, but not made into pixels."""
    from rosenblatt.report.plots import canvas

    def draw_only(draw, height=None):
        draw(canvas.offscreen(canvas.SIZE)[1])
        return b""

    monkeypatch.setattr("rosenblatt.report.pages.markup.png", draw_only)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # Quickest first
    if chromium is None:
        pytest.skip("chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. The test fails if the page logs an error or asks for anything but itself."""
    tab, path, faults = browser.new_page(), tmp_path / "page.html", []
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error))
    own = (path.as_uri(), "data:")
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))

    def open_page(markup, width=1280, height=720):
        path.write_text(markup, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(path.as_uri())
        return tab

    yield open_page
    tab.close()
    assert faults == []
