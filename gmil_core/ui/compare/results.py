"""What the Compare page shows of a finished comparison."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.evaluation.comparison import Comparison
from gmil_core.evaluation.experiment import NOT_PUBLISHED
from gmil_core.evaluation.metrics import METRICS, measure
from gmil_core.evaluation.trust import held_out
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.pipeline.training.comparing import result_table
from gmil_core.plots import comparisons as plots
from gmil_core.project.species import Species
from gmil_core.ui.frame import ANNOTATE
from gmil_core.ui.widgets import chart, in_address, md

WORST_SHOWN = 8
METHOD_NOTES = """
F1 is 1 when everything that should be marked is marked and nothing else is, and 0 when no mark is right.

| Method | What it is |
|---|---|
| Default | What Train gives you |
| SORLR1, 2, 3 | The published model, with labeler Case 1, 2 or 3 |
| ORLR | Assumes that one positive segment makes a yes |
| MIMLNC | With one species, the same model as ORLR. They differ only where their fits end at different local optima |
| CCE1, CCE2 | Cluster the segments and classify whole files. Scoring a segment as a file of one is our convention |
| CopyLabel | Gives every segment its file's label, as most field tools do. It is told the threshold |
| SISL | A linear model trained on the true segment labels: the upper reference. It is told the threshold |
| Dummy | Ignores the data and gives the commoner answer: the lower reference |
"""


def _metric() -> str:
    looks = {"format_func": METRICS.get, "label_visibility": "collapsed"}
    return in_address(st.segmented_control, "Measure", "measure", list(METRICS), **looks)


def _footer(species: Species, comparison: Comparison) -> None:
    rows = comparison.rows
    folds = comparison.rows.fold.nunique()
    how = "each holding out whole sites" if comparison.by_site else "dealt at random, as no sites are known"
    st.caption(
        f"Means of {folds} folds, {how}; the bars are 95% intervals. "
        "Segments are scored without their file's label. "
        "Accuracy flatters a rare species: always saying no is nearly always right. The other three measures do not."
    )
    gaps = rows[~rows.note.isin(["", "No segment truth."])]
    if len(gaps):
        with st.expander(f"{len(gaps)} of {len(rows)} results have gaps", icon=":material/warning:"):
            st.dataframe(gaps[["method", "t", "fold", "note"]], hide_index=True)
    with st.container():
        st.markdown(METHOD_NOTES)
    positive = species.settings.truth.positive
    table = result_table(comparison, "" if comparison.experiment and positive else species.target, positive)
    st.download_button("Download results (CSV)", csv_bytes(table), "comparison.csv", "text/csv", on_click="ignore")


def show_experiment(species: Species, comparison: Comparison) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        metric = _metric()
        everything = st.toggle(f"Also show {' and '.join(NOT_PUBLISHED)}", help="The authors did not test these.")
    rows = comparison.rows if everything else comparison.rows[~comparison.rows.method.isin(NOT_PUBLISHED)]
    for column, level in zip(st.columns(2), ("segment", "file"), strict=True):
        with column:
            chart(plots.against_threshold(rows, f"{level}_{metric}"))
    if len(comparison.curves):
        left, right = st.columns(2)
        with left:
            tried = [str(t) for t in sorted(comparison.curves.t.unique(), reverse=True)]
            t = in_address(st.selectbox, "The learned φ(n) against the true step, at t =", "t", tried)
            chart(plots.learned_phi(comparison.curves, int(t)))
        with right:
            st.markdown("The threshold found against the true one")
            chart(plots.thresholds_found(rows))
    _footer(species, comparison)


def _by_site(files: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {"Site": site or "unknown", "Files": len(own), "Yes": int(own.label.sum())}
        | {METRICS[name]: value for name, value in measure(own.label.to_numpy(), own.score.to_numpy()).items()}
        for site, own in files.groupby("site")
    ]
    return pd.DataFrame(rows).round(2)


def _worst_errors(species: Species, files: pd.DataFrame) -> None:
    wrong = files.assign(error=(files.label - files.score).abs()).query("error > 0.5").nlargest(WORST_SHOWN, "error")
    if wrong.empty:
        st.caption("It got every held-out file right.")
    for file in wrong.itertuples():
        address = {"project": species.project.key, "species": str(species.id), "file": file.file}
        label = f"{md(file.file)}: labelled {'yes' if file.label else 'no'}, scored {file.score:.2f}"
        st.page_link(ANNOTATE, label=label, query_params=address, icon=":material/open_in_new:")


def show_own_labels(species: Species, comparison: Comparison) -> None:
    metric = _metric()
    has_truth = comparison.rows.segment_accuracy.notna().any()
    left, right = st.columns(2, gap="large")
    with left:
        chart(plots.by_method(comparison.rows, f"file_{metric}"))
    with right:
        if has_truth:
            chart(plots.by_method(comparison.rows, f"segment_{metric}"))
        else:
            st.info(
                "**SISL and the segment scores are absent**, because they need true segment labels. To get them, check "
                "some segments in Review, or bring annotations or masks, and choose them under *True "
                "segment labels* in *Compare again*."
            )
    if len(files := held_out(comparison, "Default")):
        left, right = st.columns(2, gap="large")
        with left:
            st.markdown("**Finding the yes-files**")
            chart(plots.precision_recall(comparison.files, ["Default", "SORLR3", "CopyLabel"]))
            st.markdown("**By site**")
            st.dataframe(_by_site(files), hide_index=True)
        with right:
            st.markdown("**Do its chances mean what they say?**")
            chart(plots.calibration_figure(files))
            st.markdown("**The worst errors.** Some may be errors in the labels.")
            _worst_errors(species, files)
    _footer(species, comparison)
