"""Applying a saved model to another folder."""

from __future__ import annotations

from functools import partial

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.media.catalog import EMBEDDERS, embedder_named
from gmil_core.pipeline.model_file import SavedModel, read_model
from gmil_core.project.applying import apply_model, project_for
from gmil_core.ui.access import typed_path
from gmil_core.ui.frame import ANNOTATE, start
from gmil_core.ui.opening import choose
from gmil_core.ui.widgets import explained


def apply_form(own: SavedModel | None = None, network: str | None = None) -> None:
    """Applies ``own``, or else a model file that the user uploads."""
    with st.form("apply", border=False):
        upload = None if own else st.file_uploader("A model file (.gmil)")
        folder = st.text_input("Folder of new files", placeholder="Paste the folder's full path")
        if own is None:
            models = [model for name in EMBEDDERS if (model := embedder_named(name).pretrained)]
            label = f"{' or '.join(model.own_copy for model in models)}, if the model needs your own copy"
            network = st.text_input(label, help=" ".join(model.licence for model in models))
        if st.form_submit_button("Apply the model"):
            with explained():
                if (saved := own or (read_model(upload.getvalue(), upload.name) if upload else None)) is None:
                    raise InputError("Choose a model file first. The Export page saves one.")
                species = project_for(saved, typed_path(folder), str(typed_path(network)) if network else None)
                start(species, "Applying the model", partial(apply_model, saved))
                choose(species)
                st.switch_page(ANNOTATE)
    st.caption("The results open as a new project, where you can check and export them.")
