"""A simulated mosaic in Chromium."""

import pytest

from gmil_core.media.photo.medium import PHOTO
from gmil_core.project.models.runs import load_run
from tests.support.browser import Server, browser_page
from tests.support.mosaics import write_mosaic, write_points
from tests.support.needs import chromium
from tests.support.projects import make_project
from tests.support.workbench import answer, in_photo, ready, saved

pytestmark = pytest.mark.browser


def test_zooming_into_a_mosaic_brings_its_own_pixels_and_a_click_checks_the_segment_there(tmp_path):
    chromium()
    write_mosaic(tmp_path / "files/a.tif", 3000, 300)
    points = write_points(tmp_path / "labels.csv", "a.tif", 3000, 300)
    points.write_text(points.read_text().replace("verdict", "present"))
    species = make_project(tmp_path)
    with Server() as server, browser_page(768, 1366) as page:
        page.goto(f"{server.url}/Annotate")
        ready(page)
        spot = (2775.5 / 3000, 225.5 / 300)
        page.mouse.move(*in_photo(page, *spot))
        for _ in range(6):
            page.mouse.wheel(0, -200)
        page.locator('.overlay[data-window$=",1"]').wait_for()
        page.mouse.click(*in_photo(page, *spot))
        answer(page, "y")
        saved(page)
    (check,) = species.project.ledger.verdicts(species.id)
    assert check.place.number == PHOTO.overlap_with(load_run(species).segments, (2775, 225)).argmax()
