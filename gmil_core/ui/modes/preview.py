"""The mode that shows how a file would be cut."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from gmil_core.disk import file_stamp
from gmil_core.media.cut_settings import CutSettings
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store.fingerprints import fingerprint
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.media_views.view import Json
from gmil_core.ui.modes.mode import Mode, scene_id
from gmil_core.ui.widgets import kept, md


class PreviewMode(Mode):
    def __init__(self, project: Project, name: str, path: Path, settings: CutSettings) -> None:
        shown = (project, name, file_stamp(path))
        self.preview = kept("preview", (shown, settings), lambda: VIEWS[settings.medium].preview(name, path, settings))
        # The zoom outlasts a change of cut, but not of what is heard.
        identity = scene_id("preview", shown, settings.band, settings.channel)
        revision = fingerprint(asdict(settings))
        super().__init__(
            Species.all_of(project)[0], settings, {name: ""}, id=identity, mode="preview", revision=revision
        )
        self._paths = {name: path}
        self.servers |= {
            "files": lambda want: {"names": [name]},
            "file": self._file,
            "regions": lambda want: self.view.regions(self.preview.segments, want),
        }

    @property
    def paths(self) -> Mapping[str, Path]:
        return self._paths

    def _file(self, want: Json) -> Json:
        one = self.preview.segments
        cut = {"cut": self.scene["revision"]} if one.regions else {}
        return {
            "file": self.described(one.names[0], one.extents[0]) | cut,
            "segments": [{"number": number, "box": box} for number, box in enumerate(one.boxes.tolist())],
        }


def show_cut(project: Project, name: str, path: Path, settings: CutSettings) -> None:
    mode = PreviewMode(project, name, path, settings)
    st.caption(mode.preview.caption)
    workbench(mode)
    for warning in mode.preview.warnings:
        st.warning(md(warning))
