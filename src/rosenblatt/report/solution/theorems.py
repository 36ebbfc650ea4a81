"""How a solution ends: with Novikoff's bound, or the proof that there is no solution."""

from fractions import Fraction

import numpy as np

from rosenblatt.core.language import say
from rosenblatt.core.messages import sentences
from rosenblatt.core.numbers import update_count
from rosenblatt.report import wording
from rosenblatt.report.solution.documents import Markdown, math, number, vector
from rosenblatt.report.solution.novikoff import bound_formula, write_inequalities
from rosenblatt.report.solution.visits import owner_name
from rosenblatt.separability.findings import MistakeBound
from rosenblatt.teaching.run import Run


def write_theorem(page: Markdown, run: Run) -> None:
    setup, verdict = run.record.setup, run.record.verdict
    none = say("Why there is no solution")
    if setup.tie and not setup.intercept:  # A bias could break any tie.
        none = say("Why there is no solution without a tie")
    if verdict.rows:
        page.heading(none)
        _proof(page, run)
    elif run.stop_reason == "cycle" and setup.exact:
        page.heading(none)
        page.paragraph(
            say(
                "If there were one, Novikoff's theorem would bound the number of updates. This "
                "run is back in an earlier state, and would update for ever."
            )
        )
    else:
        page.heading(say("Novikoff's bound"))
        if verdict.bound:
            _bound(page, run, verdict.bound)
        else:
            page.paragraph(
                say(
                    "If there is a solution, this run can make at most {bound} updates. "
                    r"No value of $\gamma$ was proved here, so no number is claimed.",
                    bound=math(bound_formula(setup)),
                )
            )


def _bound(page: Markdown, run: Run, found: MistakeBound) -> None:
    setup = run.record.setup
    x = r"\phi(x_i)" if setup.kernel else "x_i"
    w_hat, x_hat = ("(w, b)", f"({x}, 1)") if setup.intercept else ("w", x)
    if setup.joint:
        page.paragraph(
            say(
                r"Let $\hat w$ hold the weights of all the classes. The lead of row $i$ over a "
                r"rival is $\hat w \cdot z_i$, where $z_i$ holds {x} twice, once negated. Let $R$ "
                r"be the largest norm of those vectors.",
                x=math(x_hat),
            )
        )
    else:
        page.paragraph(
            say(
                "Write {w} and {x}, and let $R$ be the largest {norm}.",
                w=math(rf"\hat w = {w_hat}"),
                x=math(rf"\hat x_i = {x_hat}"),
                norm=math(r"\lVert \hat x_i \rVert"),
            )
        )
    lead = r"\hat u \cdot z_i" if setup.joint else r"y_i \hat u \cdot \hat x_i"
    margin = say(
        r"Let $\hat u$ be a solution of length 1, and $\gamma$ the least {lead}.", lead=math(lead)
    )
    chosen = say(r"Any will do, so take the last state, so scaled.")
    if found.weights is not None:
        best = vector([*found.weights, *([found.bias or 0.0] if setup.intercept else [])])
        chosen = say(
            r"The largest $\gamma$ comes from {best}.",
            best=math(rf"\hat u = \hat w_{{\mathrm{{opt}}}} \approx {best}"),
        )
    page.paragraph(sentences([margin, chosen]))
    page.formula(rf"R \approx {number(found.radius)}, \qquad \gamma \approx {number(found.gamma)}")
    write_inequalities(page, run, found)
    page.paragraph(
        say(
            "So the number of updates is at most {bound}. This run made {n:,}."
            if setup.batch
            else "So in any order of the rows, the number of updates is at most {bound}. "
            "This run made {n:,}.",
            bound=update_count(found.bound),
            n=run.updates,
        )
    )


def _proof(page: Markdown, run: Run) -> None:
    record, verdict, setup = run.record, run.record.verdict, run.record.setup
    names = [f"_{{{record.named(i)}}}" for i in verdict.rows]
    shares, own = np.array(verdict.multipliers), setup.y[list(verdict.rows)]

    def total(terms: list[str], chosen: slice | np.ndarray = slice(None)) -> str:
        pairs = zip(shares[chosen], np.array(terms)[chosen], strict=True)
        return " + ".join(
            term if share == 1 else f"{number(share)} {term}" for share, term in pairs
        )

    whole = all(Fraction(wording.number(share)) == share for share in shares)
    equals = "=" if whole else r"\approx"
    if setup.joint:
        leads = [
            f"(s_{{{owner_name(a)}}}(x{i}) - s_{{{owner_name(b)}}}(x{i}))"
            for i, a, b in zip(names, own, verdict.rivals, strict=True)
        ]
        page.paragraph(say("Whatever the weights are, they cancel in this sum of leads:"))
        page.formula(f"{total(leads)} {equals} 0")
        page.paragraph(say("So these leads cannot all be above 0."))
    elif setup.intercept:
        X = record.matrix.fractions()[list(verdict.rows)]
        points = [f"x{i}" for i in names]
        page.paragraph(
            say("One point is a weighted mean of positive rows, and also of negative ones:")
        )
        page.formula(
            f"{total(points, own > 0)} {equals} {total(points, own < 0)} {equals} "
            f"{vector(shares[own > 0] @ X[own > 0])}"
        )
        page.paragraph(
            say(
                "A separating hyperplane would have the convex hull of each class on that class's "
                "side, so this point would lie on both sides. The data are not linearly separable."
            )
        )
    else:
        page.paragraph(say("With positive multipliers,"))
        page.formula(f"{total([f'y{i} x{i}' for i in names])} {equals} 0")
        page.paragraph(say(r"So no $w$ makes every $y_i (w \cdot x_i)$ positive."))
    if not whole:
        page.paragraph(
            say(
                "The multipliers are rounded here. The equation holds exactly for those in the "
                "certificate that check writes."
            )
        )
