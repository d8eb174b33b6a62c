"""Starting a project from a saved model."""

from __future__ import annotations

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.media.catalog import EMBEDDERS, embedder_named
from gmil_core.pipeline.model_file import read_models
from gmil_core.project.models.applying import APPLYING, apply_models, project_for
from gmil_core.ui.access import typed_path
from gmil_core.ui.frame import ANNOTATE, start
from gmil_core.ui.opening import choose
from gmil_core.ui.widgets import explained


def apply_form() -> None:
    with st.form("apply", border=False):
        upload = st.file_uploader("A model file (.gmil)")
        data = st.text_input("Folder or ZIP of new files", placeholder="Paste its full path")
        pretrained = [model for name in EMBEDDERS if (model := embedder_named(name).pretrained)]
        label = f"{' or '.join(model.own_copy for model in pretrained)}, if the model needs your own copy"
        network = st.text_input(label, help=" ".join(model.licence for model in pretrained))
        if st.form_submit_button("Apply the model"):
            with explained():
                if upload is None:
                    raise InputError("Choose a model file first. The Export page saves one.")
                models = read_models(upload.getvalue(), upload.name)
                species = project_for(models, typed_path(data), str(typed_path(network)) if network else None)
                start(species, APPLYING, apply_models)
                choose(species)
                st.switch_page(ANNOTATE)
    st.caption("The results open as a new project, where you can check and export them.")
