"""A page with a label grid. What is saved goes into log.jsonl in the folder that the address names."""

import errno
import json
import time
from pathlib import Path

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.ui.components.label_grid import GridRow, label_grid

folder = Path(st.session_state.setdefault("folder", st.query_params.get("folder")))
log = folder / "log.jsonl"


def save(scope, labels):
    if (folder / "full").exists():
        raise OSError(errno.ENOSPC, "No space left on device")
    if (folder / f"no {scope}").exists():
        raise InputError(f"There is no {scope} any more.")
    with log.open("a") as lines:
        lines.write(json.dumps([scope, labels]) + "\n")


def row(text):
    if text in ("", "yes", "no") or text.isdigit():
        return GridRow(text, text and f"read {text}", refused=False)
    return GridRow(text, f"'{text}' is not a label. Type yes, no, a count (3-5) or a share.", refused=True)


species = st.sidebar.radio("Species", ["wren", "robin"])
typed = {}
for scope, labels in map(json.loads, log.read_text().splitlines()):
    if scope == species:
        typed |= labels
time.sleep(float(st.query_params.get("delay", 0)))
while (folder / "stalled").exists():
    time.sleep(0.02)
if "shift" in typed.values():
    st.info("This moves the grid down the page.")
names = [f"{number}.wav" for number in range(int(st.query_params.get("files", 50)))]
with st.columns(2)[0]:
    label_grid(names, {name: row(text) for name, text in typed.items()}, save, scope=species)
st.button("Next")
