"""The rules of the layout, read from the source. import-linter checks the layers; see pyproject.toml."""

import ast
import re

import pytest

from gmil_core.errors import InputError, Message, Option, sentences
from gmil_core.media.catalog import EMBEDDERS, MEDIA, SEGMENTERS
from gmil_core.media.cut_settings import CutSettings
from gmil_core.ui.wording import CONTROLS, in_app_words
from tests.support.needs import ROOT

PACKAGE = ROOT / "gmil_core"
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


def test_a_shared_message_names_an_option_as_a_part_that_the_app_can_word():
    shared = [text for _, text in texts(["cli", "ui"]) if re.search(r"--[a-z][a-z-]+", text)]
    assert set(shared) == set(CONTROLS)


def test_the_app_words_options_and_frequencies_in_its_own_way():
    with pytest.raises(InputError, match="9,000 Hz to 2,000 Hz") as refusal:
        CutSettings(band_hz=(9000, 2000))
    assert "9 kHz to 2 kHz" in in_app_words(refusal.value) and " Hz" not in in_app_words(refusal.value)
    error = InputError(sentences("A file is called --target.", Message("Use ", Option("--column", "x=NAME"), ".")))
    assert str(error) == "A file is called --target. Use --column x=NAME."
    assert in_app_words(error) == "A file is called --target. Use 'Columns' on the Data page."
