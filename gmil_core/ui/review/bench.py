"""The review bench: a queue of segments, answered one at a time by keyboard or a page at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st

from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.verdicts import NO, UNSURE, WORDS, YES
from gmil_core.pipeline.annotation import Annotation
from gmil_core.project import verdicts
from gmil_core.project.species import Species
from gmil_core.ui.media_views.view import SMALL, Viewing
from gmil_core.ui.review.items import Items
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, explained, md, show_complaint

AHEAD = 2
GALLERY_COLUMNS = 3
GALLERY_SIZE = 9
AREA = "bench"


@dataclass
class Bench:
    """Kept for the session, so that a key press reads nothing from disk. ``blind`` hides the model's opinion."""

    species: Species
    annotation: Annotation
    items: Items
    queue: Array
    blind: bool = False
    position: int = 0
    given: list[tuple[str, int, dict[int, int]]] = field(default_factory=list)  # batch, position, answers

    def answer_to(self, row: int) -> int:
        return next((answers[row] for _, _, answers in reversed(self.given) if row in answers), UNKNOWN)

    def give(self, position: int, answers: Mapping[int, int]) -> None:
        batch = verdicts.record(self.species, self.items.run, answers, reviewer())
        self.given.append((batch, position, dict(answers)))
        self.position = position + len(answers)

    def undo(self) -> None:
        if self.given:
            verdicts.undo(self.species, self.given[-1][0])
            self.position = self.given.pop()[1]

    def step(self, by: int) -> None:
        self.position = max(0, self.position + by)

    def caption(self, row: int) -> str:
        segments = self.annotation.segments
        file = segments.file_of(row)
        parts = [md(segments.names[file]), f"segment {row - segments.offsets[file]}"]
        if not self.blind:
            label = self.annotation.label_texts[file]
            parts += [
                f"file labelled {md(label)}" if label else "file not labelled",
                f"posterior {self.annotation.posterior[row]:.2f}",
            ]
        return " · ".join(parts)


def kept_bench(identity: object, make: Callable[[], Bench]) -> Bench:
    """The session's bench, made anew when ``identity`` changes."""
    if st.session_state.get("bench/identity") != identity:
        st.session_state["bench"] = make()
        st.session_state["bench/identity"] = identity
    bench: Bench = st.session_state["bench"]
    return bench


def _show(bench: Bench, row: int, viewing: Viewing, *, autoplay: bool) -> None:
    with explained():
        item = bench.items.prepare(row, viewing).result()
        if item.picture:
            st.image(item.picture)
        if item.sound:
            st.audio(item.sound, autoplay=autoplay)


def _tally(bench: Bench) -> str:
    answers = list({row: answer for _, _, given in bench.given for row, answer in given.items()}.values())
    return f"Saved just now: {answers.count(YES)} yes, {answers.count(NO)} no, {answers.count(UNSURE)} unsure."


def _undo_button(bench: Bench) -> None:
    st.button("Undo", shortcut="Z", on_click=action(bench.undo, area=AREA), disabled=not bench.given)


@st.fragment
def one_at_a_time(bench: Bench, viewing: Viewing, question: str) -> None:
    position = bench.position
    finished = bench.position >= len(bench.queue)
    if finished and bench.blind:
        st.rerun()  # the sample is complete, and the page has its result to show
    row = -1 if finished else int(bench.queue[position])
    earlier = f" You said **{WORDS[said]}**." if (said := bench.answer_to(row)) != UNKNOWN else ""
    st.markdown(
        "**This queue is finished.**"
        if finished
        else f"**{position + 1:,} of {len(bench.queue):,}.** {question}{earlier}"
    )
    with st.container(horizontal=True):
        for label, key, answer in (("Yes", "Y", YES), ("No", "N", NO), ("Unsure", "U", UNSURE)):
            give = action(bench.give, position, {row: answer}, area=AREA)
            st.button(
                label, shortcut=key, on_click=give, disabled=finished, type="primary" if answer == YES else "secondary"
            )
        st.button("Back", shortcut="Left", on_click=bench.step, args=(-1,), disabled=not position)
        _undo_button(bench)
    show_complaint(AREA)
    if not finished:
        _show(bench, row, viewing, autoplay=True)
    st.caption(_tally(bench) if finished else f"{bench.caption(row)}. {_tally(bench)}")
    for later in bench.queue[position + 1 : position + 1 + AHEAD]:
        bench.items.prepare(int(later), viewing)


@st.fragment
def gallery(bench: Bench, viewing: Viewing, target: str) -> None:
    position = bench.position
    viewing = replace(viewing, size=SMALL)
    rows = [int(row) for row in bench.queue[position : position + GALLERY_SIZE]]
    keys = {row: f"gallery/{id(bench)}/{len(bench.given)}/{row}" for row in rows}

    def save(answer: int | None) -> None:
        bench.give(
            position, {row: int(st.session_state[key]) if answer is None else answer for row, key in keys.items()}
        )

    st.markdown(
        f"**{position + 1:,} to {position + len(rows):,} of {len(bench.queue):,}.** Which are {md(target)}?"
        if rows
        else "**This queue is finished.**"
    )
    with st.container(horizontal=True):
        for label, answer in (("Save: ticked are yes, the rest no", None), ("Accept all", YES), ("Reject all", NO)):
            st.button(
                label,
                on_click=action(save, answer, area=AREA),
                disabled=not rows,
                type="secondary" if answer is not None else "primary",
            )
        _undo_button(bench)
    st.caption(_tally(bench))
    show_complaint(AREA)
    for start in range(0, len(rows), GALLERY_COLUMNS):
        for column, row in zip(st.columns(GALLERY_COLUMNS), rows[start:], strict=False):
            with column, st.container(border=True):
                _show(bench, row, viewing, autoplay=False)
                st.checkbox(bench.caption(row), key=keys[row])
    for later in np.asarray(bench.queue[position + GALLERY_SIZE : position + 2 * GALLERY_SIZE]):
        bench.items.prepare(int(later), viewing)
