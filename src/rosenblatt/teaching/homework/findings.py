"""All that one reading of an answer shows: its faults, and what could not be checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise

from rosenblatt.core.language import LANGUAGES, phrase
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.progress import progress
from rosenblatt.io.formats.layout import NumberedRow
from rosenblatt.teaching.exercise import Exercise, Step
from rosenblatt.teaching.homework.causes import cause_of_slip
from rosenblatt.teaching.homework.layout import Line, figures
from rosenblatt.teaching.homework.marks import Fault, Kind, Mark
from rosenblatt.teaching.homework.remarks import Remark
from rosenblatt.teaching.homework.replay import Move, Replay, slip_in
from rosenblatt.teaching.homework.tables import is_value
from rosenblatt.teaching.homework.workings import is_counter, workings_of
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.trace import solved
from rosenblatt.teaching.visits import visited_rows


@dataclass(frozen=True)
class Question:
    exercise: Exercise
    ordered: bool
    """Whether the mistakes must be taken in the exercise's order."""
    asks_for_states: bool = False
    """Whether each state is to be written, so that the rows alone are no answer."""

    @cached_property
    def key(self) -> Run:
        """The run of `trace`, which may end at a limit."""
        return solved(self.exercise)

    @cached_property
    def sentences(self) -> set[str]:
        """The letters of those that `trace` prints, which a student may have pasted."""
        printed = (self.key.to_text(lang=lang) for lang in LANGUAGES)
        return {_letters(line) for text in printed for line in text.split("\n")}


class Findings:
    def __init__(
        self, question: Question, replay: Replay, lines: Sequence[Line], last: list[NumberedRow]
    ) -> None:
        """`last` are the lines of the table that are no steps."""
        self.question, self.replay, self.layout = question, replay, replay.layout
        self.steps = [line for line in lines if not line.kept]
        self.kept = [line for line in lines if line.kept]
        self.faults: list[Fault] = []
        """One for each step that is wrong."""
        self.doubts: list[Fault] = []
        """What keeps an answer with no fault from being right."""
        self.misgivings: list[Fault] = []
        """What keeps an answer with faults from being wrong, since it may have been misread."""
        self.unchecked: list[str] = []
        self.blanks = 0
        self.workings = workings_of(self.layout)
        self._check_the_table()
        self._check_the_end()
        self._check_the_remarks(last)
        self._check_the_reading()
        self._check_that_it_is_whole()
        self.faults.sort(key=lambda fault: fault.step)

    @property
    def is_right(self) -> bool:
        return not (self.faults or self.doubts)

    def mark(self) -> Mark:
        reasons = (self.misgivings or self.faults) if self.faults else self.doubts
        fault = reasons[0] if reasons else None
        if fault and fault.step and self._skips_a_number(fault.step):
            fault = replace(fault, hints=[phrase("the column k jumps, so a step may be missing")])
        lang = self.question.exercise.options.lang
        return Mark(self._score(), len(self.replay.rows), self.unchecked, self.blanks, fault, lang)

    def _score(self) -> float:
        """The share of the steps that are shown to be right. A doubt costs as much as a fault."""
        if self.is_right:
            return 1.0
        if self.question.asks_for_states and not self.layout.slots:
            return 0.0
        asked, done, lost = self.question.key.updates, self.replay.tried, len(self.faults)
        if any(fault.kind == "stopped_early" for fault in self.faults):
            lacking = max(1, asked - done)
            done, lost = done + lacking, lost + lacking - 1
        if self.doubts:
            lost += max(1, self.blanks // max(1, len(self.layout.slots)))
        return max(0.0, 1 - lost / max(1, min(done, asked)))

    def _doubt(self, kind: Kind, text: str, /, **values: object) -> Fault:
        self.doubts.append(doubt := Fault(0, kind, text, values))
        return doubt

    def _doubt_column(self, name: str) -> None:
        self.unchecked.append(name)
        text = phrase("the numbers under {name} could not be checked")
        self._doubt("unchecked", text, name=quoted(name))

    def _doubt_remark(self, remark: Remark) -> Fault:
        self.unchecked.append(remark.text)
        text = phrase("{place} has numbers that could not be checked: {text}")
        place = "line", remark.number
        return self._doubt("unchecked", text, place=place, text=quoted(remark.text))

    @cached_property
    def _follows_the_key(self) -> bool:
        log = self.question.key.record.log
        if self.replay.setup.batch:
            return len(self.replay.rows) == len(log)
        return bool(self.replay.rows == log.rows.tolist())

    def _check_the_table(self) -> None:
        replay, workings = self.replay, self.workings
        with progress("Marking", "steps", len(self.steps)) as advance:
            for move in replay.moves(self.steps):
                for working in workings:
                    working.see(move)
                advance(1)
        for line in self.kept:
            if state := self._state_that_is_kept(line):
                for working in workings:
                    working.see(Move(line, state, state))

        faults = dict(replay.faults)
        if slip := replay.first_slip:
            cause = cause_of_slip(slip.result, slip.before, slip.after, replay.stepper)
            faults[slip.line.number] = replace(faults[slip.line.number], cause=cause)
        for working in workings:
            if (slips := working.faults()) is None:
                self._doubt_column(working.column.title)
            elif working.column.name and working.column.cells and not working.cells:
                self.unchecked.append(working.column.name)  # It holds only words.
            faults = (slips or {}) | faults
        self.faults[:0] = [faults[number] for number in sorted(faults)]
        self.blanks = replay.blanks + sum(working.blanks for working in workings)

    def _state_that_is_kept(self, line: Line) -> Step | None:
        """If the line has it right. An average depends on the visits, which only the key tells."""
        is_known = line.kept == "pocket" or self._follows_the_key
        if line.kept != self.question.exercise.options.keep or not is_known:
            self._doubt_column(line.cells[0])
            return None
        k = self.replay.step.k
        slips = [slip_in(line, state, k, self.layout) for state in self._results]
        if slips[0] and all(slips):
            hints = [phrase("that is in the state that is kept")]
            self.faults.append(replace(slips[0], hints=hints))
            return None
        return replace(self._results[slips.index(None)], k=k)

    @property
    def _results(self) -> list[Step]:
        """The states that may be kept beside the last."""
        keep = self.question.exercise.options.keep
        if keep == "average":
            return [self.question.key.record.kept]
        return self.replay.pocket if keep == "pocket" else []

    def _check_the_end(self) -> None:
        replay, limit = self.replay, self.question.exercise.options.max_passes
        if (fault := replay.early_stop()) is None or self._follows_the_key:
            return
        if replay.rows and replay.passes == limit and not self.question.ordered:
            text = phrase("where the last pass ends depends on the order, so give --order")
            self._doubt("unchecked", text)
        else:
            self.faults.append(fault)

    def _check_the_remarks(self, last: list[NumberedRow]) -> None:
        replay, table = self.replay, self.layout.table
        ends = [*filter(None, [replay.step, replay.unslipped]), *self._results]
        for remark in map(Remark, table.above):
            if remark.is_another_table(replay.step) or remark.is_untrue(
                [*ends, replay.start], replay.start
            ):
                self._doubt_remark(remark)
        for remark in map(Remark, table.inside):
            if not remark.is_a_subtitle:
                self.misgivings.append(self._doubt_remark(remark))

        only_stops_early = [fault.kind for fault in self.faults] == ["stopped_early"]
        conclusions = []
        for remark in map(Remark, [*last, *table.below]):
            if remark.says_more(replay.step) and self._is_pasted(remark):
                continue
            if fault := remark.fault(max(1, len(replay.rows)), ends, replay.start):
                conclusions.append(fault)
            elif remark.says_more(replay.step) or remark.is_untrue(ends, replay.start):
                doubt = self._doubt_remark(remark)
                if only_stops_early:  # The rest of the run may be in that line.
                    self.misgivings.append(doubt)
        self.faults += conclusions[:1]

    def _is_pasted(self, remark: Remark) -> bool:
        return self._follows_the_key and _letters(remark.text) in self.question.sentences

    def _check_the_reading(self) -> None:
        """Whether it is sure enough for a verdict."""
        replay, layout = self.replay, self.layout
        began_well = all(fault.step > 2 for fault in replay.faults.values())
        unsure = [
            column
            for column in layout.guessed
            if not began_well or replay.hits[column.place] <= replay.misses[column.place]
        ]
        if replay.hits.total() <= replay.misses.total():  # The run may be in other columns.
            if layout.row and not layout.knows_the_row:
                unsure.append(layout.row)
            others = (x for x in layout.others if not (replay.setup.batch and "row" in x.meanings))
            unread = (x for x in others if x.title in self.unchecked)
            unsure += [column for column in unread if any(map(is_value, column.cells))]
        if unsure:
            text = phrase("it is not clear what these columns hold: {names}")
            names = listed([column.title for column in unsure])
            self.misgivings.append(Fault(0, "unreadable", text, {"names": names}))
        if replay.setup.batch and self._adds_up_row_by_row():
            text = phrase("it has the state after each batch, and others that could not be checked")
            self.misgivings.append(Fault(0, "unchecked", text))
        has_more_to_do = layout.after and bool(replay.unslipped and replay.unslipped.due)
        later = self.steps[1:] if has_more_to_do else self.steps[1:-1]
        if layout.row and any(x.row is None and x.number in replay.faults for x in later):
            self.misgivings.append(Fault(0, "blank", phrase("a step names no row")))

        first = layout.exercise.options.first
        is_confirmed = layout.is_complete and len(set(replay.rows)) > 1
        if first != self.question.exercise.options.first and not is_confirmed:
            text = phrase("all would be right if the rows counted from {first}")
            self._doubt("unchecked", text, first=first)
        numbers = (x for line in self.steps for _, x in line.numbers.values())
        if replay.rounding == "at ties" and not any(x.is_a_machines for x in numbers):
            text = phrase(
                "a score of exactly 0 was misjudged, which only a program's rounding would excuse"
            )
            self._doubt("unchecked", text)

    def _adds_up_row_by_row(self) -> bool:
        """Whether it has the running sum of each batch, which is as right as the whole."""
        key, replay, lines = self.question.key, self.replay, iter(self.steps)
        if replay.setup.joint or len(key.rows) == key.updates:
            return False
        state, counts = replay.start.state, 0 * replay.counts
        for row in key.record.log.rows:
            state = state + replay.stepper.change(row)
            counts[row] += 1
            true = figures(replay.exercise.step(state, counts, 1))
            if not any(line.numbers and line.fits(true, replay.setup) for line in lines):
                return False
        return True

    def _check_that_it_is_whole(self) -> None:
        layout, exercise = self.layout, self.question.exercise
        if self.blanks:
            self.doubts.insert(0, Fault(0, "blank", phrase("numbers are missing from the table")))
        if exercise.options.visits and self.steps and not self._has_every_visit():
            self._doubt("blank", phrase("the question asks for each visit, with its score"))
        if not (self.question.asks_for_states and self.steps):
            return
        has_the_end = layout.after or self.replay.last_update is not self.steps[-1]
        has_the_form = layout.states("alpha") or not exercise.setup.dual
        has_the_kept = exercise.options.keep == "last" or any(not x.blanks for x in self.kept)
        if not (layout.is_complete and has_the_end and has_the_form and has_the_kept):
            self._doubt("blank", phrase("the table lacks a state that the question asks for"))

    def _has_every_visit(self) -> bool:
        """Up to the last update. With no order set, they may go round, or back to the first row."""
        replay, key = self.replay, self.question.key
        if not any(working.tests_the_visit for working in self.workings):
            return False
        if self.question.ordered:
            due = list(chain.from_iterable(islice(visited_rows(key.record), key.updates)))
            return replay.visited[: len(due)] == due or not self._follows_the_key
        in_turn = [t % len(key.alpha) for t in range(len(replay.visited))]
        from_the_first = [t for row in replay.rows for t in range(row + 1)]
        return replay.visited == in_turn or replay.visited[: len(from_the_first)] == from_the_first

    def _skips_a_number(self, before: int) -> bool:
        for column in self.layout.others:
            if is_counter(column, self.layout):
                numbers = [int(x) for x in column.cells[:before] if x.isdecimal() and len(x) < 10]
                return any(b - a > 1 for a, b in pairwise(numbers))
        return False


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
