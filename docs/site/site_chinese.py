"""The Chinese pages say that they are Chinese, and can be searched."""

import re

from sphinx.search.en import SearchEnglish

HAN = re.compile(r"[\u4e00-\u9fff]+")


class EnglishAndChinese(SearchEnglish):
    lang = "en+zh"

    def split(self, text):
        """Chinese has no spaces, so any two to four characters may be a word."""
        runs = HAN.findall(text)
        words = [run[k : k + n] for run in runs for n in (2, 3, 4) for k in range(len(run) - n + 1)]
        return super().split(HAN.sub(" ", text)) + runs + words


def set_language(app, name, template, context, tree):
    if name.endswith(".zh"):
        context["language"] = "zh-Hans"


def setup(app):
    app.add_search_language(EnglishAndChinese)
    app.connect("html-page-context", set_language)
