"""One file at a time, with the model's marks."""

from functools import partial

import streamlit as st

from gmil_core.ui.annotate.counts import show_counts
from gmil_core.ui.annotate.file_picker import file_list, listed_files
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.frame import RESULTS, REVIEW, page
from gmil_core.ui.modes.annotating import AnnotateMode
from gmil_core.ui.results import require_run
from gmil_core.ui.widgets import next_step, stored

with page("Annotate", "What the model found in each file. Correct a segment, and those like it follow.") as species:
    run = require_run(species, for_checking=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        files = listed_files(run.annotation(species))
        with st.popover(f"Cut-off {species.settings.cutoff:g}", key="cut-off"):
            hint = "Higher marks fewer segments and makes fewer false marks. It applies to all files and to the export."
            limits = {"min_value": 0.0, "max_value": 1.0, "step": 0.01, "help": hint}
            label = "Mark a segment from this score (cut-off)"
            stored(st.slider, label, species.settings.cutoff, lambda new: species.change(cutoff=new), **limits)
    if files.empty:
        st.info("No file fits this filter.")
        st.stop()
    workbench(AnnotateMode(species, run, files.file.tolist()), partial(show_counts, species, run))
    file_list(files)
    with st.container(horizontal=True):
        next_step(RESULTS, "Next: results")
        st.page_link(REVIEW, label="Or check the doubtful segments first")
