from pathlib import Path

import streamlit as st

lines = (Path(st.session_state["folder"]) / "log.jsonl").read_text().splitlines()
st.text(f"Entries saved: {len(lines)}")
