"""The playground as its user sees it, and its links as the manual describes them."""

import base64
import json
import zlib
from fractions import Fraction
from functools import cached_property

import rosenblatt as rb
from rosenblatt import report
from rosenblatt.core.language import speaking


def fragment(state):
    text = json.dumps(state).encode()
    return f"1.{base64.urlsafe_b64encode(text).decode().rstrip('=')}.{zlib.adler32(text):x}"


def state_in(address):
    body = address.partition("#")[2].split(".")[1]
    return json.loads(base64.urlsafe_b64decode(body + "=="))


def numbers(title):
    return [Fraction(x) for x in title.split(", ")]


def page_of(*data, lang=None, **settings):
    with speaking(lang):
        return report.playground_page(rb.playground(*data, **settings))


TICKS = """() => [...document.querySelectorAll("#plot .axes text")].slice(2).map(text => {
    const up = text.matches(".left");
    const [x, y] = ["x", "y"].map(a => +text.getAttribute(a));
    const at = new DOMPoint(x, y - 4).matrixTransform(text.getScreenCTM());
    return [+up, +text.textContent, up ? at.y : at.x];
})"""


def place_of(ticks, x1, x2):
    """Where a place is on the screen, read off the ticks of the axes."""
    place = []
    for axis, x in enumerate([x1, x2]):
        (low, start), *_, (high, end) = [tick[1:] for tick in ticks if tick[0] == axis]
        place.append(start + (end - start) * (x - low) / (high - low))
    return place


class Playground:
    def __init__(self, visit, *data, width=1280, height=720, **settings):
        self.tab = visit(page_of(*data, **settings), width, height)

    def text(self, selector):
        return self.tab.inner_text(selector).replace("\xa0", " ")

    def texts(self, selector):
        return [x.replace("\xa0", " ") for x in self.tab.locator(selector).all_inner_texts()]

    def settle(self):
        self.tab.wait_for_selector("#plot[aria-busy=false]")

    def finish(self):
        self.tab.click("#last")
        self.settle()

    def follow(self, link):
        """Go to another fragment, as a click on a link does."""
        self.tab.evaluate(
            """link => new Promise(done => {
                addEventListener("hashchange", done, {once: true});
                location.hash = link;
            })""",
            link,
        )
        self.settle()

    def weights(self, kind="last"):
        """w and then b, with every digit. A kernel has b alone."""
        cells = self.tab.locator(f"#kept .{kind} span").all()
        return [x for cell in cells for x in numbers(cell.get_attribute("title"))]

    def state(self):
        self.tab.evaluate("document.getElementById('copy-link').click()")
        return state_in(self.tab.evaluate("location.href"))

    def points(self):
        return [[Fraction(x) for x in point] for point in self.state()["points"]]

    def at(self, x1, x2):
        return place_of(self.tab.evaluate(TICKS), x1, x2)

    def click(self, x1, x2):
        self.tab.mouse.click(*self.at(x1, x2))

    def drag(self, start, end, release=True):
        self.tab.mouse.move(*self.at(*start))
        self.tab.mouse.down()
        self.tab.mouse.move(*self.at(*end), steps=4)
        if release:
            self.tab.mouse.up()
        self.settle()

    def touch(self, *places):
        """A finger comes down at the first of these places on the screen, and lifts at the last."""
        for k, (x, y) in enumerate(places):
            kind, points = "touchMove" if k else "touchStart", [{"x": x, "y": y}]
            self._screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self._screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    @cached_property
    def _screen(self):
        device = self.tab.context.new_cdp_session(self.tab)
        device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
        return device

    def is_on_screen(self, selector):
        box = self.tab.locator(selector).bounding_box()
        return box["y"] >= 0 and box["y"] + box["height"] <= self.tab.viewport_size["height"] + 1

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def set(self, field, text):
        self.tab.check("#tab-settings")
        self.tab.fill(field, text)
        self.tab.press(field, "Enter")
        self.settle()

    def paste(self, text):
        """As Ctrl+V does anywhere on the page. Gives the message if it is refused."""
        self.tab.evaluate(
            """text => {
                const clipboardData = new DataTransfer();
                clipboardData.setData("text", text);
                const event = new ClipboardEvent("paste", {clipboardData, bubbles: true});
                document.body.dispatchEvent(event);
            }""",
            text,
        )
        return self.tab.text_content("#alert-text")

    def download(self, button):
        with self.tab.expect_download() as download:
            self.tab.click(button)
        return download.value.path()
