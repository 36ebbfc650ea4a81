"""Writes the manual's pictures into images/. It needs Chromium, pdftoppm and the extra `test`."""

import doctest
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

from playwright.sync_api import sync_playwright

import rosenblatt as rb

DOCS = Path(__file__).resolve().parent
EXAMPLES = DOCS.parent / "examples"


def plots():
    """These guides save the plots that they show."""
    for page in "tutorial.md", "features.md":
        text = (DOCS / page).read_text(encoding="utf-8").replace("```", "\n")
        doctest.run_docstring_examples(text, {}, name=page)


def sheet():
    rb.assign(EXAMPLES / "roster.csv", "week1", from_one=True, seed=1)
    subprocess.run(
        ["pdftoppm", "-png", "-singlefile", "-r", "90", "-H", "850", "week1/sheets.pdf", "sheet"],
        check=True,
    )


def pages(browser):
    formula = "relapsed ~ age + treated + site"
    for name, result, height in (
        ("check", rb.check(EXAMPLES / "trial.csv", formula=formula), 735),
        ("verdict", rb.check(EXAMPLES / "xor.csv"), 800),
        ("train", rb.train(EXAMPLES / "customers.csv", cv=5, class_weight="balanced"), 895),
    ):
        result.to_html(page := Path(f"{name}.html").resolve())
        tab = browser.new_page(viewport={"width": 1000, "height": height})
        tab.goto(page.as_uri())
        tab.screenshot(path=f"{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as driver:
        plots()
        sheet()
        pages(driver.chromium.launch(executable_path=shutil.which("chromium")))
        for picture in Path().glob("*.png"):
            shutil.copy(picture, DOCS / "images")
