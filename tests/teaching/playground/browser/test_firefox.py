"""The playground in a second engine. Playwright drives only its own build of that one."""

import shutil

import pytest
from playing import TICKS, page_of, place_of, state_in

import rosenblatt as rb

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    if (program := shutil.which("firefox-esr") or shutil.which("firefox")) is None:
        pytest.skip("firefox is not installed")
    marionette = pytest.importorskip("marionette_driver.marionette")
    driver = marionette.Marionette(bin=program, port=0, headless=True, gecko_log=str(tmp_path))
    driver.start_session()
    driver.set_window_rect(width=1280, height=800)
    yield driver
    driver.cleanup()


def test_firefox_plays_drags_and_reopens_a_link(firefox, tmp_path):
    from marionette_driver import Wait

    def text(name):
        return firefox.find_element("id", name).text

    def at(*x):
        ticks = firefox.execute_script(f"return ({TICKS})()", sandbox=None)
        return [round(pixel) for pixel in place_of(ticks, *x)]

    (path := tmp_path / "page.html").write_text(page_of(), encoding="utf-8")
    firefox.navigate(path.as_uri())
    firefox.find_element("css selector", "#speed [value='20']").click()
    firefox.actions.sequence("key", "keys").send_keys(" ").perform()
    Wait(firefox, 20).until(lambda _: text("outcome").startswith("Converged after 7 updates"))

    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(*at(1, 1)).pointer_down().pointer_move(*at(3, 1), 200).pointer_up().perform()
    run = rb.trace([[3, 3], [4, 3], [3, 1]], [1, 1, -1])
    ending = f"Converged after {run.updates} updates"
    Wait(firefox, 20).until(lambda _: text("outcome").startswith(ending))

    firefox.find_element("id", "copy-link").click()
    link, shown = firefox.get_url(), text("kept")
    assert state_in(link)["points"][2] == ["3", "1", -1]
    firefox.navigate("about:blank")
    firefox.navigate(link)
    assert text("outcome").startswith(ending) and text("kept") == shown
    assert f"({run.weights[0]:.0f}, {run.weights[1]:.0f})" in shown
