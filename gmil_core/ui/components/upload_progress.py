"""One progress bar for an upload of many files."""

from __future__ import annotations

import streamlit as st

from gmil_core.ui.components.assets import asset

count_uploads = st.components.v2.component("gmil_upload_progress", js=asset("upload_progress.js"))
