"""Getting the latest results onto a page, with a warning when they are out of date."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from gmil_core.bags import UNKNOWN
from gmil_core.errors import InputError, name_some
from gmil_core.media.sources.source import Source
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.report import Report
from gmil_core.project.checking.cutoffs import cutoff_is_stale
from gmil_core.project.checking.measuring import measurement_of
from gmil_core.project.files.inventory import FilesMovedError
from gmil_core.project.labelling.examples import saved_example
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.models.applying import APPLYING, GIVEN_MODEL, apply_models
from gmil_core.project.models.learning import is_behind
from gmil_core.project.models.results import every_run
from gmil_core.project.models.runs import RUN, Run, all_runs, load_run
from gmil_core.project.models.staleness import FILES, VERDICTS, changed_since
from gmil_core.project.models.training import TRAINING, TRAINING_ALL, train, train_all
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files
from gmil_core.ui.frame import DATA, TRAIN, ask_for_folder, busy, start
from gmil_core.ui.learning import learn_soon, wait_for_learning, why_not_following
from gmil_core.ui.widgets import action, in_address, md, next_step
from gmil_core.ui.wording import JUDGEMENTS


def has_labels(species: Species) -> bool:
    if species.project.data_path is None:
        return False
    try:
        check_files(species.project)
        said = current_labelling(species)
        return bool(said.labels or said.within or species.project.ledger.verdicts(species.id) or saved_example(species))
    except FilesMovedError:
        if run := load_run(species):
            return bool(run.labelling(species).labels)
        raise


def has_no_model(species: Species) -> bool:
    """And none on its way."""
    return not (species.result_id(RUN) or species.result_id(GIVEN_MODEL) or busy(species))


def files_of(species: Species, run: Run) -> Source:
    return run.source(check_files(species.project))


def train_button(species: Species, label: str, **options: Any) -> None:
    begin = action(start, species, TRAINING, train)
    st.button(label, on_click=begin, disabled=busy(species), icon=":material/play_arrow:", **options)


def train_all_button(species: Species, **options: Any) -> None:
    if (count := len(Species.all_of(species.project))) > 1:
        begin = action(start, species, TRAINING_ALL, train_all)
        st.button(f"Train all {count} species", on_click=begin, disabled=busy(species), **options)


def apply_button(species: Species, **options: Any) -> None:
    begin = action(start, species, APPLYING, apply_models)
    hint = "Marks the files as they are now, for every species, and changes no model."
    st.button("Apply the model to the new files", on_click=begin, disabled=busy(species), help=hint, **options)


def has_new_files(species: Species, run: Run) -> bool:
    return species.project.data_path is not None and FILES in changed_since(run.inputs, species)


def changes_in_words(changed: list[str]) -> str:
    return " and ".join("the checks" if each == VERDICTS else each for each in changed)


def warn_if_stale(
    species: Species,
    inputs: dict[str, str],
    mend: str = "Train again",
    *,
    mention_verdicts: bool = True,
    buttons: Callable[[], None] | None = None,
) -> bool:
    """Always draws one container, so that the widgets below keep their places. ``buttons`` stand beside it."""
    with st.container():
        try:
            check_files(species.project)
            changed = changed_since(inputs, species) if species.project.data_path else [FILES]
        except FilesMovedError as error:
            ask_for_folder(species.project, error)
            return False
        if changed == [VERDICTS]:
            if mention_verdicts:
                st.caption(f"These results were made before your newest checks. {mend} to include them.")
            return False
        if changed:
            message = f"**These results are stale:** {changes_in_words(changed)} changed after they were made."
            with st.container(horizontal=True, vertical_alignment="center", key="stale" if buttons else None):
                st.warning(
                    message if buttons else f"{message} {mend} to bring them up to date.", icon=":material/update:"
                )
                if buttons:
                    buttons()
        return bool(changed)


def unchecked_marks(annotation: Annotation, cutoff: float) -> int:
    """How many segments the model would mark, besides those with a check."""
    return int(((annotation.posterior >= cutoff) & (annotation.verdicts == UNKNOWN)).sum())


def _warn_of_cutoff(species: Species, run: Run) -> None:
    cutoff = species.settings.cutoff
    warnings = []
    if cutoff_is_stale(species):
        warnings.append(
            f"**The cut-off of {cutoff:g} is stale:** its precision was measured for an earlier model. "
            "Draw a new sample on Review."
        )
    if cutoff > DEFAULT_CUTOFF and not unchecked_marks(run.annotation(species), cutoff):
        warnings.append(f"**At a cut-off of {cutoff:g} the model marks nothing** beyond what you have checked.")
    if warnings:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(" ".join(warnings), icon=":material/update:")
            if cutoff != DEFAULT_CUTOFF:
                st.button(
                    f"Go back to {DEFAULT_CUTOFF:g}", on_click=action(lambda: species.change(cutoff=DEFAULT_CUTOFF))
                )


def _mending_buttons(species: Species, run: Run) -> None:
    if not run.trained_elsewhere:
        train_button(species, "Train again")
    if has_new_files(species, run):
        apply_button(species)


def note_unlearned_checks(species: Species, run: Run) -> None:
    """Of a model that does not follow its checks."""
    if run.follows_checks:
        return
    has_unlearned = run.trained_elsewhere and bool(species.project.ledger.verdicts(species.id))
    with suppress(InputError):  # the page has said that the files are away
        has_unlearned |= changed_since(run.inputs, species) == [VERDICTS]
    if has_unlearned:
        st.caption(f"Your newest checks settle their own segments, and change no other score. {why_not_following(run)}")


def _show_judgement(species: Species, run: Run) -> None:
    judgement = run.saved.model.summary.judgement
    colour = {"yes": "green", "no": "red", "unknown": "orange"}[judgement.answer]
    words = JUDGEMENTS[judgement.answer]
    # One mosaic has no other files to be judged on, so what was measured is all that can be said of it.
    if judgement.answer == "unknown" and (measured := measurement_of(species, run).survey) and measured.marked:
        colour = "blue"
        words = f"In these files, {measured.precision.low:.0%} to {measured.precision.high:.0%} of its marks are right."
    st.markdown(f":small[:{colour}[**{md(species.name)}:** {words}]]", help=md(judgement.evidence))


def require_run(species: Species, *, for_checking: bool = False) -> Run:
    """The latest run; without one, the page ends by pointing the way.

    It first waits until the run has learned from every check, unless it is ``for_checking`` on a mode, which scores
    what it shows by itself.
    """
    wait_for_learning([] if for_checking else [species])
    if (run := load_run(species)) is None:
        if busy(species):
            st.info("The results will appear here when they are ready. You can use other pages meanwhile.")
        elif species.result_id(GIVEN_MODEL) and species.project.data_path:
            st.info("The model has not yet been applied to all the files.")
            apply_button(species, type="primary")
        else:
            st.info("There is nothing to show until a model is trained.")
            next_step(*((TRAIN, "Go to Train") if has_labels(species) else (DATA, "Add files and labels")))
        st.stop()
    with st.container():
        mend = "Apply the model again" if run.trained_elsewhere else "Train again"
        if not busy(species):
            buttons = partial(_mending_buttons, species, run)
            warn_if_stale(species, run.inputs, mend, mention_verdicts=False, buttons=buttons)
        if not for_checking:
            note_unlearned_checks(species, run)
        elif is_behind(species, run):
            learn_soon(species)
        _warn_of_cutoff(species, run)
        _show_judgement(species, run)
    return run


def chosen_runs(species: Species, run: Run | None) -> dict[Species, Run | None]:
    """All species, unless the user wants only the one that is open."""
    every = every_run(species)
    readable = all_runs(species.project)
    if damaged := [
        each.name for each in Species.all_of(species.project) if each.result_id(RUN) and each not in readable
    ]:
        st.error(f"**{md(name_some(damaged, 8))} is left out**, as its saved results are damaged. Train it again.")
    if len(every) == 1:
        return every
    names = {"all": f"All {len(every)} species", "one": f"Only {md(species.name)}"}
    looks = {"format_func": names.get, "label_visibility": "collapsed"}
    if in_address(st.segmented_control, "Species", "of", list(names), **looks) == "one":
        return {species: run}
    runs = {each: own for each, own in every.items() if own}
    with st.container(), suppress(InputError):  # the page has said that the files are away
        for each in (each for each in runs if each != species):
            _show_judgement(each, runs[each])
        check_files(species.project)
        wait_for_learning([each for each in runs if each != species])
        runs = {each: load_run(each) or own for each, own in runs.items()}
        others = {each.name: changed_since(own.inputs, each) for each, own in runs.items() if each != species}
        if stale := [name for name, changed in others.items() if changed and changed != [VERDICTS]]:
            st.warning(f"**The results of {md(name_some(stale))} are stale.** Bring them up to date on Train.")
        if unlearned := [name for name, changed in others.items() if changed == [VERDICTS]]:
            st.caption(f"The models of {md(name_some(unlearned))} have not learned from their newest checks.")
    return every | runs


def show_report(report: Report) -> None:
    table = report.table()
    problems = table[table.status != "ok"]
    if problems.empty:
        st.caption(report.summary())
        return
    with st.expander(report.summary(), icon=":material/warning:"):
        st.dataframe(problems, hide_index=True)
