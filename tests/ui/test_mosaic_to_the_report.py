"""A simulated mosaic in Chromium: from its folder, through points, to a class map and the report's cover table."""

import io
import re
import zipfile

import docx
import numpy as np
import pytest

from gmil_core.project.models.runs import load_run
from gmil_core.project.project import Project, project_keys
from gmil_core.project.species import Species
from tests.support.browser import Server, browser_page, download, fill, press, see, settle, upload, visit
from tests.support.mosaics import POND, SHRUB, classes_in, write_mosaic, write_plots, write_points
from tests.support.needs import chromium
from tests.support.workbench import answer, shown_item

pytestmark = pytest.mark.browser

PLOTS = {"west": (130, 0, 450, 500), "east": (450, 100, 900, 400)}
CODES = {"shrub": SHRUB, "pond": POND}


def test_a_mosaic_goes_through_points_to_a_class_map_and_a_cover_table(tmp_path):
    chromium()
    write_mosaic(tmp_path / "files/a.tif")
    write_plots(tmp_path / "files/plots.geojson", PLOTS)
    taught = write_points(tmp_path / "taught.csv", "a.tif", species=CODES.items())
    with Server() as server, browser_page(800, 1280) as page:
        page.goto(server.url)
        press(page, "Start a project")
        page.get_by_role("tab", name="Folder on disk").click()
        fill(page, "Folder on this computer", str(tmp_path / "files"))
        page.get_by_text("Add a table of checks").click()
        upload(page, "Results in any form", taught)
        see(page, "taught.csv added")
        visit(page, "Train")
        press(page, "Train all")
        see(page, "2 of 2 species have a model")
        page.goto(f"{server.url}/Review?order=measure")
        page.get_by_text("The classes exclude each other").click()
        settle(page)
        press(page, "Draw 100 places")
        see(page, "1 of 100.")
        every = Species.all_of(Project.open(project_keys()[0]))
        keys = {CODES[each.name]: str(number) for number, each in enumerate(every, 1)}
        places = {each.draw: each.place for each in load_run(every[0]).annotation(every[0]).measuring}
        for done in range(100):
            see(page, f"{done + 1} of 100.")
            x, y = map(int, places[int(shown_item(page).rpartition("/")[2])])
            answer(page, keys.get(classes_in(x, y, 1, 1).item(), "n"))
        see(page, "of what is marked is")
        visit(page, "Results")
        see(page, "Cover by plot")
        see(page, "of its marks are right")
        visit(page, "Export")
        press(page, "Write the report")
        report = docx.Document(io.BytesIO(download(page, "Download the report (Word)").read_bytes()))
        maps = zipfile.ZipFile(download(page, "Download class maps"))

    import rasterio

    with rasterio.MemoryFile(maps.read("a.tif.tif")) as memory, memory.open() as file:
        named = np.array([0, *(CODES[each.name] for each in every)])[file.read(1)]
    assert (named == classes_in(0, 0, 900, 500).clip(0)).mean() > 0.95
    table = next(each for each in report.tables if each.cell(0, 0).text == "Plot")
    rows = [[cell.text for cell in row.cells] for row in table.rows[1:]]
    assert len(rows) == 6 and sum(float(row[2][:-1]) for row in rows) == pytest.approx(200, abs=0.3)
    for plot, name, _, interval, _, points, without_a_model in (row for row in rows if row[1] in CODES):
        left, top, right, bottom = PLOTS[plot]
        true = 100 * (classes_in(left, top, right - left, bottom - top) == CODES[name]).mean()
        low, high = map(float, re.findall(r"[\d.]+", interval))
        assert low <= true <= high and int(without_a_model) > int(points) > 40
    assert any("The model's marks on a.tif" in each.text for each in report.paragraphs)
