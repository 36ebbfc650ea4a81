"""The site's settings, for Sphinx. `python run.py docs` builds it from the Markdown."""

import sys
from pathlib import Path

import rosenblatt

sys.path.insert(0, str(Path(__file__).parent))

project, release = "rosenblatt", rosenblatt.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["site_api", "site_chinese", "site_mathematics", "site_pages"]

root_doc = "README"
include_patterns = ["*.md", "docs/**.md"]
exclude_patterns = [".*", "build", "node_modules"]

navigation = {
    "For students": {
        "Tutorial": "docs/tutorial",
        "The chapter and its proofs": "docs/chapter",
        "The playground": "docs/playground",
        "Debugging your program": "docs/debugging",
    },
    "For teachers": {"Homework": "docs/homework", "Other courses' rules": "docs/courses"},
    "For statisticians": {
        "Infinite estimates": "docs/regression",
        "Separability": "docs/separability",
    },
    "For engineers": {
        "Training": "docs/training",
        "A model at work": "docs/models",
        "Curves and pairs": "docs/features",
        "scikit-learn": "docs/scikit-learn",
        "Large data": "docs/large-data",
    },
    "Reference": {
        "Names and flags": "docs/reference/interface",
        "API": "docs/reference/api",
        "Input files": "docs/reference/input-files",
        "Teaching": "docs/reference/teaching",
        "Proofs": "docs/reference/proofs",
        "Regression": "docs/reference/regression",
        "The rule in training": "docs/reference/training",
        "Features": "docs/reference/features",
        "Models": "docs/reference/models",
        "Certificates": "docs/reference/certificates",
        "Model files": "docs/reference/model-files",
        "Limits": "docs/reference/limits",
    },
    "The project": {
        "Benchmarks": "docs/benchmarks",
        "Changelog": "CHANGELOG",
        "Contributing": "CONTRIBUTING",
        "Architecture": "docs/architecture",
    },
    "中文": {
        "简介": "README.zh",
        "教程": "docs/tutorial.zh",
        "感知机及其证明": "docs/chapter.zh",
        "实验台": "docs/playground.zh",
        "给程序查错": "docs/debugging.zh",
        "作业": "docs/homework.zh",
        "其他课程的规则": "docs/courses.zh",
        "教学参考": "docs/reference/teaching.zh",
    },
}

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = myst_dmath_allow_digits = False
myst_heading_anchors = 3
smartquotes = False  # They would turn the -- of a flag into a dash.
highlight_language = "text"

autodoc_typehints = "none"
autodoc_member_order = "bysource"
default_role = "literal"
napoleon_use_param = False
toc_object_entries_show_parents = "hide"

html_theme, html_title = "furo", f"rosenblatt {release}"
html_static_path, html_css_files = ["static"], ["site.css"]
html_math_renderer = "mathml"
html_search_language = "en+zh"
html_show_search_summary = False  # A page on disk may not fetch another.
html_show_copyright = html_copy_source = html_use_index = False
html_theme_options = {"top_of_page_buttons": []}
