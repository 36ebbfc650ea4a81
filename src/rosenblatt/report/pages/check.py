"""The page of a check, for someone who has nothing else: what was checked, and what was found."""

import json
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rosenblatt.core.deadline import Deadline
from rosenblatt.core.files import Json
from rosenblatt.core.language import say
from rosenblatt.core.messages import counted, listed, through_origin
from rosenblatt.core.sample import Origin, Sample
from rosenblatt.regression.separation import Separation
from rosenblatt.report.pages.cards import verdict_figure
from rosenblatt.report.pages.markup import MAX_BYTES, Cell, Grid, data_url, fits, render
from rosenblatt.report.pages.proofs import joint_grid, proof_grids, rows_grid, runs, side_names
from rosenblatt.report.text import separation as words
from rosenblatt.report.text.pairs import MARKS, pairs_summary, remarks, statuses
from rosenblatt.report.text.regression_remedies import remedies
from rosenblatt.report.text.verdict import findings, reconciled
from rosenblatt.report.wording import sentence, short, short_names
from rosenblatt.separability.findings import time_ran_out
from rosenblatt.separability.verdict import JointVerdict, PairVerdicts, Verdict

MAX_PAIRS, MAX_PICTURES, MAX_COEFFICIENTS = 300, 12, 2000
CELLS = 24_000
"""What the tables of rows share."""
GRACE = 0.5
"""The seconds past the time limit in which a picture or a table may still be begun."""
SECONDS_A_ROW = 2e-6


def check_page(found: Verdict | PairVerdicts) -> str:
    if found.only_diagnosis:
        return separation_page(found.only_diagnosis)
    several = found if isinstance(found, PairVerdicts) else None
    verdicts = found.pairs if isinstance(found, PairVerdicts) else [found]
    sample, separation = verdicts[0].evidence.problem.sample, found.separation
    separation = separation if separation and separation.estimates else None
    articles, notes = _articles(verdicts)
    page = partial(
        render,
        "check.html",
        title=say(
            "Can a hyperplane{origin} separate the classes?", origin=through_origin(found.intercept)
        ),
        checked=_checked(
            sample.origin, sample.n_rows, sample.names, sample.width, _classes(sample)
        ),
        caveats=sample.origin.caveats,
        warnings=found.warnings,
        diagnosis=separation and _diagnosis(separation),
        overview=several and _overview(several, len(articles)),
        articles=articles,
        notes=notes,
        command=any(x.status != "undecided" for x in [found, *verdicts])
        and _command(sample.origin),
    )
    content = json.dumps(found.certificate).encode()
    whole = page(address=data_url("application/json", content))
    return whole if fits(whole) else page(address=None, megabytes=f"{len(content) / 1e6:.1f}")


def separation_page(found: Separation) -> str:
    model, matrix = found.model, found.model.design.matrix
    return render(
        "check.html",
        title=say("Are this regression's estimates finite?"),
        checked=_checked(model.origin, matrix.shape[0], matrix.names, matrix.shape[1], None),
        caveats=model.origin.caveats,
        warnings=found.warnings,
        diagnosis=_diagnosis(found),
        overview=None,
        articles=[],
        notes=[],
        command=None,
    )


def _classes(sample: Sample) -> str:
    sizes = zip(short_names(sample.spellings, 40), sample.counts, strict=True)
    return listed([f"{name} ({counted(count, 'row')})" for name, count in sizes], 100)


def _checked(
    origin: Origin, n_rows: int, names: Sequence[str] | None, width: int, classes: str | None
) -> dict[str, str]:
    left_out = origin.left_out
    facts = {
        say("Data"): say("a table in memory") if origin.path is None else _file_name(origin.path),
        say("Label column"): origin.label and short(origin.label, 200),
        say("Classes"): classes,
        say("Rows"): f"{n_rows:,}",
        say("Columns"): f"{width:,}"
        + (f": {listed([*map(short, names[:60])], 60, width)}" if names else ""),
        say("Left out"): left_out
        and f"{counted(len(left_out), 'incomplete row')}: {runs(left_out)}",
    }
    return {name: str(fact) for name, fact in facts.items() if fact}


def _file_name(path: str) -> str:
    return say("standard input") if path == "-" else Path(path).name or path


def _command(origin: Origin) -> str:
    if origin.path is None or origin.reading is None:
        return f'rosenblatt.verify("certificate.json", {"X, y" if origin.reading is None else "X"})'
    return (
        f"rosenblatt verify {shlex.quote(Path(origin.path).name or origin.path)} certificate.json"
    )


def _diagnosis(found: Separation) -> Json:
    head, rows, hidden = words.table_rows(
        found, MAX_COEFFICIENTS // max(1, len(found.estimates or ()))
    )
    cells = [
        [short(name, 80), *(Cell(x, "" if x == say("finite") else "flagged") for x in row)]
        for name, *row in rows
    ]
    note = " ".join(
        [*words.legend(found), *([say("{n:,} more are in --json.", n=hidden)] if hidden else [])]
    )
    grids = []
    if found.kind != "undecided" and (rows or hidden):
        grids = [Grid(say("Coefficients"), [*map(short, head)], cells, note, narrow=len(head) <= 4)]
    return {
        "status": {"none": "separable", "undecided": "undecided"}.get(found.kind, "inseparable"),
        "answer": list(map(sentence, words.answer(found))),
        "grids": grids + _decided(found, CELLS // 2),
        "remedies": list(map(sentence, remedies(found))),
        "methods": found.methods and sentence(found.methods),
    }


def _decided(found: Separation, cells: int) -> list[Grid]:
    if not found.rows:
        return []
    model, rows, matrix = found.model, found.decided, found.model.design.matrix
    outcomes, named = model.outcomes_of(rows), set(found.columns)
    first = [j for j in range(matrix.shape[1]) if matrix.name(j) in named]
    names = short_names(model.spellings)
    title = say("The {rows} that the separation decides", rows=counted(len(rows), "row"))
    return [
        rows_grid(
            title,
            matrix,
            rows,
            found.places,
            lambda i: names[outcomes[i]],
            cells,
            first,
            model.design.factors,
        )
    ]


def _blocking(verdict: Verdict, cells: int) -> list[Grid]:
    sample, found = verdict.evidence.problem.sample, verdict.blocking_rows
    if not found or not found.rows or sample.blocks.remote:
        return []
    whole, rows = sample.whole(), sample.origin.rows_at(found.rows)
    names = short_names(sample.spellings)
    title = say("The {rows}", rows=counted(len(rows), "blocking row"))
    return [
        rows_grid(
            title,
            whole.matrix,
            rows,
            found.places,
            lambda i: names[whole.codes[rows[i]]],
            cells,
        )
    ]


def _overview(found: PairVerdicts, articles: int) -> Json:
    names, number = (
        short_names(found.sample.spellings),
        {x: k for k, x in enumerate(found.pairs)},
    )

    def cell(pair: Verdict | None) -> Cell | str:
        if pair is None:
            return ""
        text = say(pair.status) if len(names) <= 10 else MARKS[pair.status]
        return Cell(
            text, pair.status, link=f"#pair{number[pair]}" if number[pair] < articles else ""
        )

    rows = [[name, *map(cell, row)] for name, row in zip(names, statuses(found), strict=True)]
    key = ""
    if len(names) > 10:
        key = ", ".join(f"{mark} = {say(status)}" for status, mark in MARKS.items())
    joint = found if isinstance(found, JointVerdict) else None
    return {
        "status": found.status,
        "sentences": [
            sentence(x)
            for x in [*([str(joint)] if joint else []), pairs_summary(found), *remarks(found)]
        ],
        "grids": [
            *(joint_grid(joint) if joint else []),
            Grid(say("Every pair"), ["", *names], rows, key),
        ],
    }


def _articles(verdicts: Sequence[Verdict]) -> tuple[list[str], list[str]]:
    """One for each pair. Pictures and tables go first to the pairs that are in some way apart."""
    deadline, shown = Deadline(verdicts[0].evidence.spare + GRACE), verdicts[:MAX_PAIRS]
    article = partial(_article, verdicts=shown, cells=CELLS // (2 * len(shown)))
    articles, late = [article(k) for k in range(len(shown))], False
    order = sorted(range(len(shown)), key=lambda k: not _is_apart(shown[k]))
    done = {"tables": 0, "pictures": 0}
    for what, most in ("tables", len(shown)), ("pictures", MAX_PICTURES):
        if len(shown) == 1 and what == "tables":
            continue
        for k in order[:most]:
            if late := late or deadline.remaining <= shown[k].n_rows * SECONDS_A_ROW:
                break
            fuller = article(k, tables=True, drawn=what == "pictures")
            if sum(map(len, articles)) - len(articles[k]) + len(fuller) > 0.6 * MAX_BYTES:
                break
            articles[k], done[what] = fuller, done[what] + 1
    notes = [time_ran_out(say("all the pictures and tables were made"))] if late else []
    if len(shown) < len(verdicts):
        notes.append(
            say(
                "Only the first {n} of {all:,} pairs are described.",
                n=len(shown),
                all=len(verdicts),
            )
        )
    if not late and len(shown) > 1:
        notes += [
            say(
                "To keep the page small, {n} of the pairs have no {what}.",
                n=len(shown) - count,
                what=say("tables") if what == "tables" else say("pictures"),
            )
            for what, count in done.items()
            if count < len(shown)
        ]
    return articles, notes


def _is_apart(verdict: Verdict) -> bool:
    return verdict.status == "separable" or bool(verdict.separation and verdict.separation.rows)


def _article(
    k: int, verdicts: Sequence[Verdict], cells: int, tables: bool = False, drawn: bool = False
) -> str:
    verdict, several = verdicts[k], len(verdicts) > 1
    grids = proof_grids(verdict, drawn, cells) + _blocking(verdict, cells) if tables else []
    if tables and several and verdict.separation and verdict.status != "separable":
        grids += _decided(verdict.separation, cells)
    name = say(" against ").join(side_names(verdict, 40)[::-1])
    lines = [*reconciled(verdict), *findings(verdict)]
    return render(
        "pair.html",
        number=k,
        heading=name if several else say("The verdict"),
        status=verdict.status,
        sentence=sentence(str(verdict)),
        remote=verdict.evidence.problem.sample.blocks.remote,
        findings=[sentence((f"{name}: " if several else "") + line) for line in lines],
        bounded=verdict.mistake_bound is not None and verdict.intercept,
        picture=verdict_figure(verdict) if drawn else None,
        grids=grids,
    )
