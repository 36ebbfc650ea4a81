"""The playground's size, and its time for a frame while a point is dragged among 200."""

import math
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import header, row
from playwright.sync_api import sync_playwright

import rosenblatt as rb

MOVES = 300

# From a move's first listener to the first task after its frame has been laid out and painted.
STOPWATCH = """() => {
  window.times = [];
  addEventListener("pointermove", () => {
    const start = performance.now(), channel = new MessageChannel();
    channel.port1.onmessage = () => times.push(performance.now() - start);
    requestAnimationFrame(() => channel.port2.postMessage(0));
  }, true);
}"""


BARE = """<svg width=900 height=700><circle id=dot class=positive cx=400 cy=300 r=8 /></svg>
<script>onpointermove = (event) => dot.setAttribute("cx", event.clientX)</script>"""


def clouds(n, apart):
    """Two Gaussian classes with all 17 digits, which is the most work for fractions."""
    y = np.resize([1, -1], n)
    X = np.random.default_rng(0).normal(size=(n, 2))
    return X + 5 + apart / 2 * y[:, None], y


def prepare(tab, form, panel, to_the_end):
    tab.select_option("#form", form)
    tab.select_option("#grid", "off")
    for box in "#pocket", "#average", f"#tab-{panel}":
        tab.check(box)
    tab.click("#last" if to_the_end else "#forward")
    tab.wait_for_selector("#plot[aria-busy=false]", timeout=120_000)


def drag(tab):
    """Move the first point round and round, and give the time of each frame."""
    x, y, width, height = tab.locator("circle.positive").first.bounding_box().values()
    x, y = x + width / 2, y + height / 2
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.evaluate(STOPWATCH)
    for k in range(1, MOVES + 1):
        tab.mouse.move(x + 90 * (math.cos(k / 12) - 1), y + 90 * math.sin(k / 12))
    times = tab.evaluate("times")
    tab.mouse.up()
    assert len(times) > MOVES / 2
    return (f"{x:.1f}" for x in np.percentile(times, [50, 95, 100]))


# Among more than 30 points the panel waits for the drag to end, so 30 is its hardest case.
CASES = [
    ("200 apart, after one update", 200, 4.5, "primal", "update", False),
    ("200 apart, run to the end", 200, 4.5, "primal", "update", True),
    ("the same, with the Gaussian kernel", 200, 4.5, "rbf", "update", True),
    ("200 overlapping, run to the limit", 200, 1.5, "primal", "update", True),
    ("the same, with the polynomial kernel", 200, 1.5, "poly", "update", True),
    ("30 apart, with the Gram matrix", 30, 4.5, "dual", "update", True),
    ("the same, with Novikoff's picture", 30, 4.5, "primal", "theorems", True),
    ("the same, with the table", 30, 4.5, "primal", "table", True),
]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        chromium = shutil.which("chromium")
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        tab, sizes = browser.new_page(viewport={"width": 1280, "height": 720}), []
        header("points", "median, ms", "95th percentile", "slowest")
        tab.set_content(BARE)
        row("one circle on a bare page, to compare", *drag(tab))
        for k, (name, n, apart, *settings) in enumerate(CASES):
            rb.playground(*clouds(n, apart), html=(path := Path(folder) / f"{k}.html"))
            tab.goto(path.as_uri())
            prepare(tab, *settings)
            before = tab.inner_html("#rows")
            row(name, *drag(tab))
            assert tab.inner_html("#rows") != before
            sizes.append(path.stat().st_size)
        print(f"\nChromium {browser.version}. The largest file is {max(sizes) / 1000:.0f} KB.")
