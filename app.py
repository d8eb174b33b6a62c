"""Home. Start with `streamlit run app.py`."""

import streamlit as st

from gmil_core.disk import app_root
from gmil_core.pipeline.samples import SAMPLES
from gmil_core.ui import home
from gmil_core.ui.frame import set_up

set_up("Home")
st.title("From one label per file to every call", anchor=False)
st.markdown(
    "You say which recordings or photos hold your species, which takes seconds a file. "
    "gmil cuts them into small segments and learns what the *yes* files share that the *no* files lack. "
    "You get every call or region marked, to check by ear or eye and export as a table."
)
st.image(app_root() / "sample_data" / "overview.jpg", width=1100)

samples, own = st.columns(2, gap="large")
with samples:
    st.subheader("See it work", anchor=False)
    home.sample_button(SAMPLES["birds"], "Open the simulated bird survey", primary=True)
    home.sample_button(SAMPLES["forest"], "Open the simulated forest photos")
    home.sample_button(SAMPLES["frogs"], "Open the simulated frog choruses, where the threshold matters")
with own:
    st.subheader("Use your own files", anchor=False)
    home.new_project_form()
    home.other_ways_in()
home.project_list()
home.warm_up()
