"""The rules of the layout, read from the source."""

import ast
import re

import pytest

from gmil_core.media.catalog import EMBEDDERS, MEDIA, SEGMENTERS
from gmil_core.ui.wording import CONTROLS
from tests.needs import ROOT

PACKAGE = ROOT / "gmil_core"
LAYERS = [
    "model",
    "baselines",
    "formats",
    "media",
    "labels",
    "evaluation",
    "pipeline",
    "exports",
    "project",
    "plots",
    "ui",
    "cli",
]
TREES = {path.relative_to(ROOT): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}
PAGES = {path.relative_to(ROOT): ast.parse(path.read_text("utf-8")) for path in (ROOT / "pages").glob("*.py")}


def nodes(kind, outside=()):
    return [
        (path, node)
        for path, tree in (TREES | PAGES).items()
        if path.parts[1] not in outside
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


def texts(outside):
    docstrings = {node.value for _, node in nodes(ast.Expr)}
    found = nodes(ast.Constant, outside)
    return [(path, node.value) for path, node in found if isinstance(node.value, str) and node not in docstrings]


def imports():
    for path, node in nodes(ast.Import | ast.ImportFrom):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield from ((path, (prefix + alias.name).split(".")) for alias in node.names)


def test_each_package_imports_only_from_those_above_it():
    assert {path.parts[1] for path in TREES if len(path.parts) > 2} == set(LAYERS)
    upward = [
        (path, name)
        for path, name in imports()
        if path.parts[1] in LAYERS and name[0] == "gmil_core" and name[1] in LAYERS[LAYERS.index(path.parts[1]) + 1 :]
    ]
    assert not upward


@pytest.mark.parametrize(("library", "packages"), [("sqlite3", {"project"}), ("streamlit", {"ui", "cli"})])
def test_a_library_stays_in_its_packages(library, packages):
    assert {path.parts[1] for path, name in imports() if name[0] == library and path in TREES} == packages


def test_only_the_project_holds_sql():
    assert not [found for found in texts(["project"]) if re.search(r"\b(SELECT|INSERT|DELETE FROM)\b", found[1])]


def test_outside_media_no_name_of_a_medium_cut_or_embedder_is_tested():
    names = {*MEDIA, *SEGMENTERS, *EMBEDDERS}
    tested = [
        (path, node.lineno)
        for path, node in nodes(ast.Compare, outside=["media"])
        if any(isinstance(part, ast.Constant) and part.value in names for part in ast.walk(node))
    ]
    assert not tested


def test_one_assignment_to_a_line():
    def is_swap(node):
        return sorted(map(ast.unparse, node.targets[0].elts)) == sorted(map(ast.unparse, node.value.elts))

    several = [
        (path, node.lineno)
        for path, node in nodes(ast.Assign)
        if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple) and not is_swap(node)
    ]
    assert not several


def test_every_flag_in_a_shared_message_has_a_control_in_the_app():
    flags = {flag for _, text in texts(["cli", "ui"]) for flag in re.findall(r"--[a-z][a-z-]+", text)}
    assert flags == set(CONTROLS)
