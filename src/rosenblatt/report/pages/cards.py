"""How a run and a verdict appear in a notebook: a short summary and a picture."""

from typing import TYPE_CHECKING, Any

from rosenblatt.report.pages.figures import figure
from rosenblatt.report.pages.markup import Html, tag
from rosenblatt.report.wording import number, vector

if TYPE_CHECKING:
    from rosenblatt.api.checking import Verdict
    from rosenblatt.results.run import Run


def run_card(run: "Run") -> str:
    from rosenblatt.report.plots.run import plot_run

    model = f"w = {vector(run.weights)}, b = {number(run.bias)}"
    return _card([str(run), model], figure(lambda ax: plot_run(run, ax), str(run)))


def verdict_card(verdict: "Verdict", margin: Any) -> str:
    return _card(str(verdict).splitlines(), verdict_figure(verdict, margin))


def verdict_figure(verdict: "Verdict", margin: Any) -> Html | None:
    if verdict._matrix is None:
        return None
    from rosenblatt.report.plots.verdict import plot_verdict

    description = f"The rows and the convex hull of each class: {verdict.status}."
    return figure(lambda ax: plot_verdict(verdict, margin, ax), description)


def _card(lines: list[str], picture: Html | None) -> str:
    # These classes stop Jupyter from reading the text between two dollar signs as TeX.
    summary = [tag("p", tag("strong", lines[0])), *(tag("p", line) for line in lines[1:])]
    return str(tag("div", summary, picture, class_="tex2jax_ignore mathjax_ignore"))
