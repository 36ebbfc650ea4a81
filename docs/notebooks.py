"""Writes the chapter's notebooks from its pages. Run it after changing either page."""

import doctest
import json
import re
from pathlib import Path

PAGES = [Path(__file__).with_name(name) for name in ("chapter.md", "chapter.zh.md")]


def notebook_of(page: Path) -> str:
    """Each block of Python is a cell, without the output that the page shows."""
    cells = []
    for k, part in enumerate(re.split(r"(?s)```pycon\n(.*?)```", page.read_text("utf-8"))):
        if k % 2:
            code = "".join(x.source for x in doctest.DocTestParser().get_examples(part))
            code = re.sub(r"(?m)^import .*\n", r"\g<0>\n", code)  # As ruff would have it
            cell = {"cell_type": "code", "execution_count": None, "outputs": []}
        else:
            code, cell = part, {"cell_type": "markdown"}
        if code.strip():
            cells.append(cell | {"metadata": {}, "source": code.strip().splitlines(keepends=True)})
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    whole = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        page.with_suffix(".ipynb").write_text(notebook_of(page), "utf-8", newline="\n")
