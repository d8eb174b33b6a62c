"""Which folders on the server's disk the app may read."""

from __future__ import annotations

import ipaddress
import os
from pathlib import Path

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.project.project import Project
from gmil_core.project.species import Species

ALLOWED_VARIABLE = "GMIL_ALLOWED_FOLDERS"


def on_loopback() -> bool:
    address = st.get_option("server.address") or ""
    try:
        return address == "localhost" or ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False


def allowed_folders() -> list[Path] | None:
    """None where any folder may be read: on loopback, unless the operator has listed some."""
    listed = [
        Path(part).expanduser().resolve() for part in os.environ.get(ALLOWED_VARIABLE, "").split(os.pathsep) if part
    ]
    return listed if listed or not on_loopback() else None


def check_readable(path: Path) -> Path:
    """Refuse a path outside the allowed folders, or a folder with a link that leads out of them."""
    if (allowed := allowed_folders()) is None:
        return path

    def check(place: Path) -> None:
        if not any(place.resolve().is_relative_to(folder) for folder in allowed):
            raise InputError(
                f"This app is shared, so it reads only the folders that its operator lists in {ALLOWED_VARIABLE}, "
                f"and {place} is outside them. Upload the files, or ask the operator."
            )

    check(path)
    for entry in path.rglob("*") if path.is_dir() else ():
        if entry.is_symlink():
            check(entry)
    return path


def typed_path(text: str) -> Path:
    """A path as pasted from a file manager, perhaps in quotes."""
    if not (text := text.strip().strip("\"'")) or "\0" in text:
        raise InputError("Type or paste a path first.")
    return check_readable(Path(os.path.expanduser(text)))  # noqa: PTH111 (Path's own raises on an unknown user)


def check_files(project: Project) -> Project:
    """An archive from elsewhere may name any folder."""
    for location in project.settings.locations.values():
        if location.in_place:
            check_readable(Path(location.path))
    return project


def check_files_and_network(project: Project) -> Project:
    if network := check_files(project).network:
        check_readable(network)
    return project


def check_truth(species: Species) -> None:
    if (files := species.settings.truth.files) and files.in_place:
        check_readable(Path(files.path))
