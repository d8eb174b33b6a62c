"""The main job in Chromium."""

import re
import shutil

import pandas as pd
import pytest

from tests.support.browser import (
    Server,
    browser_page,
    download,
    fill,
    metrics,
    press,
    see,
    settle,
    upload,
    visit,
)
from tests.support.needs import chromium
from tests.support.sounds import marked, true_calls
from tests.support.workbench import at_time, ready

pytestmark = pytest.mark.browser


@pytest.fixture
def page():
    chromium()
    with Server() as server, browser_page() as page:
        page.goto(server.url)
        yield page


def test_upload_train_click_refresh_and_download(page, gmil, survey):
    hosts = set()
    page.on("request", lambda request: request.url.startswith("http") and hosts.add(request.url.split("/")[2]))
    press(page, "Start a project")
    page.get_by_role("tab", name="Upload a folder").click()
    upload(page, "A folder, with", survey / "files")
    see(page, "16 recordings")
    upload(page, "A sheet with", survey / "labels.csv")
    see(page, "Labels were read from labels.csv")
    press(page, "Next: train")
    press(page, "Train")
    visit(page, "Annotate")  # while it trains
    see(page, "3 of 8 segments are marked")

    ready(page)
    name = page.get_by_label("File", exact=True).locator("option:checked").inner_text()
    segment = min(number for file, number in true_calls(survey) if name.endswith(file))
    page.mouse.click(*at_time(page, segment / 2 + 0.25))
    heading = f"Segment {segment}: {segment / 2:.2f} to {segment / 2 + 0.5:.2f} s, marked"
    see(page, heading)
    page.get_by_role("timer").filter(has_text=f"0:0{segment / 2 + 0.5:.2f} of").wait_for()  # just that was played
    page.wait_for_url(re.compile(f"segment={segment}"))
    page.reload()
    shown = re.findall(r"\): (\d\.\d\d)", page.get_by_text(heading).inner_text())

    visit(page, "Export")
    table = pd.read_csv(download(page, "Download segments"))
    row = table.set_index(["file", "segment"]).loc[name, segment]
    assert shown == [f"{row.probability:.2f}", f"{row.posterior:.2f}"]
    table["file"] = table.file.str.removeprefix("files/")
    assert marked(table) == true_calls(survey)
    gmil("annotate", survey / "files", "--labels", survey / "labels.csv", "--out", survey / "out.csv")
    pd.testing.assert_frame_equal(table, pd.read_csv(survey / "out.csv"))
    gmil("predict", download(page, "Download the model"), survey / "files", "--out", survey / "new.csv")
    assert pd.read_csv(survey / "new.csv").probability.equals(table.probability)
    assert hosts == {page.url.split("/")[2]}


def test_loose_files_and_a_zip_with_typed_labels(page, survey):
    press(page, "Start a project")
    archive = shutil.make_archive(survey / "more", "zip", survey / "files", "site1")
    upload(page, "Recordings, photos or a ZIP", [*sorted((survey / "files/site0").iterdir()), archive])
    see(page, "16 recordings")
    fill(page, "What are you looking for?", "![wren](x.png)")
    page.get_by_label("Label of rec00.wav", exact=True).click()
    page.keyboard.type("no\nyes\nperhaps\n<5\n")
    see(page, "'<5' is read as present")
    page.reload()
    see(page, "Looking for: ![wren](x.png)")
    settle(page)
    assert metrics(page, 3) == ["2", "1", "13"]
    assert page.get_by_label("Label of rec04.wav", exact=True).get_attribute("aria-invalid") == "true"
