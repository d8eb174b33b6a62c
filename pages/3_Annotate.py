"""One file at a time, with its segments coloured by posterior."""

import streamlit as st

from gmil_core.plots.curves import count_figure
from gmil_core.ui.annotate.file_picker import file_list, listed_files, pick_file
from gmil_core.ui.annotate.viewer import show_file, show_segment
from gmil_core.ui.frame import EXPORT, REVIEW, page
from gmil_core.ui.results import require_run
from gmil_core.ui.widgets import chart, md, next_step, stored

with page(
    "Annotate", "The stronger the tint, the likelier a segment is, and outlined ones are marked. Click one."
) as species:
    run = require_run(species)
    annotation = run.annotation(species)
    files = listed_files(annotation)
    if files.empty:
        st.info("No file fits this filter.")
        st.stop()
    file = pick_file(files)
    one = annotation.of_file(file)
    segments = one.segment_table()

    said = f"The file's label is **{md(one.label_texts[0])}**" if one.label_texts[0] else "The file has no label"
    st.markdown(f"**{one.marked.sum():,} of {len(segments):,}** segments are marked as {md(species.name)}. {said}.")
    with st.container():
        for problem in one.label_problems().values():
            st.warning(md(problem))
    show_file(species, run, one, segments)

    left, right = st.columns(2, gap="large")
    with left, st.container(border=True):
        show_segment(species, run, file, one, segments)
    with left:
        hint = "Higher marks fewer segments and makes fewer false marks. It applies to all files and to the export."
        limits = {"min_value": 0.0, "max_value": 1.0, "step": 0.01, "help": hint}
        stored(
            st.slider,
            "Mark a segment from this posterior (cut-off)",
            species.settings.cutoff,
            lambda new: species.change(cutoff=new),
            **limits,
        )
    with right:
        chart(count_figure(*one.count_distributions()))
    file_list(files)
    with st.container(horizontal=True):
        next_step(EXPORT, "Next: export")
        st.page_link(REVIEW, label="Or check the doubtful segments first")
