"""The site that `python run.py docs` has built, as a reader meets it with no network."""

from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from oracles import ROOT

import rosenblatt as rb

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site():
    if not (folder := ROOT / "build" / "site").is_dir():
        pytest.skip("build the site first, with python run.py docs")
    return folder


@pytest.fixture
def read(browser, site):
    """Opens a page. The test fails if that raises an error or asks for anything from a network."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda x: x.url.startswith(("file:", "data:")) or faults.append(x.url))

    def open_page(name, width=1280):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(f"{site.as_uri()}/{name}")
        return tab

    yield open_page
    tab.close()
    assert faults == []


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = {""}, []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.ids.add(found.get("id"))
        self.links += [(tag, urlsplit(found[x])) for x in ("href", "src") if found.get(x)]


def test_every_link_leads_to_a_file_and_to_a_place_in_it(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    assert site / "index.html" in pages
    for path, page in pages.items():
        for tag, link in page.links:
            if link.scheme:
                assert tag == "a" or link.scheme == "data", f"{path} needs a network"
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file(), f"{path} links to {link.geturl()}"
            assert target not in pages or unquote(link.fragment) in pages[target].ids


def test_the_api_has_each_public_name_and_no_private_member(site):
    ids = Page(site / "docs" / "reference" / "api.html").ids
    assert {f"rosenblatt.{name}" for name in [*rb.__all__, "Model.predict"]} <= ids
    assert "rosenblatt.Model.record" not in ids


@pytest.mark.parametrize("name", ["chapter", "chapter.zh"])
def test_the_mathematics_is_typeset(read, name):
    tab = read(f"docs/{name}.html")
    assert tab.locator("math mfrac").count() > 3
    assert not {"$", "\\"} & set("".join(tab.locator("article p").all_inner_texts()))


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("Firth", "regression"),
        ("half_life", "models"),
        ("学号", "homework.zh"),
        ("误分类点", "tutorial.zh"),
    ],
)
def test_search_finds_a_page(read, words, page):
    read(f"search.html?q={words}").wait_for_selector(f"#search-results a[href*='/{page}.html']")


def test_the_playground_is_live(read):
    frame = read("docs/playground.html").frame_locator("iframe")
    before = frame.locator("#plot").inner_html()
    frame.locator("#forward").click()
    assert frame.locator("#plot").inner_html() != before


def test_no_page_is_wider_than_a_phone(read, site):
    for path in [site / "index.html", *(site / "docs").rglob("*.html")]:
        tab = read(path.relative_to(site).as_posix(), width=375)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375, path
