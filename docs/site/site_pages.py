"""What the site adds to the Markdown: the navigation, a front page and the live playground."""

import shutil
from pathlib import Path

from docutils import nodes

import rosenblatt as rb

PLAYGROUNDS = {
    "docs/playground": ("en", "Open the playground in a whole window"),
    "docs/playground.zh": ("zh", "在整个窗口中打开实验台"),
}


def add_navigation(app, name, source):
    if name != app.config.root_doc:
        return
    for caption, pages in app.config.navigation.items():
        entries = "".join(f"{title} <{page}>\n" for title, page in pages.items())
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def make_playground_live(app, tree, name):
    """The page itself takes the place of its picture."""
    if name not in PLAYGROUNDS:
        return
    lang, title = PLAYGROUNDS[name]
    page = f"../playground.{lang}.html"
    live = f'<a href="{page}">{title}</a><iframe src="{page}" title="{title}"></iframe>'
    next(tree.findall(nodes.image)).replace_self(nodes.raw("", live, format="html"))


def write_other_pages(app, error):
    if error:
        return
    site = Path(app.outdir)
    shutil.copy(site / f"{app.config.root_doc}.html", site / "index.html")
    for lang, _ in PLAYGROUNDS.values():
        rb.playground(html=site / f"playground.{lang}.html", lang=lang)


def setup(app):
    app.add_config_value("navigation", {}, "env")
    app.connect("source-read", add_navigation)
    app.connect("doctree-resolved", make_playground_live)
    app.connect("build-finished", write_other_pages)
