"""Review, photos and Compare in Chromium."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import f1_score

from gmil_core.labels.verdicts import WORDS
from tests.browser import Server, browser_page, click_mark, download, press, see, settle, upload, visit
from tests.needs import ROOT, chromium
from tests.pictures import write_quadrats
from tests.projects import make_project

pytestmark = pytest.mark.browser


def key(page, pressed, then):
    """A key does nothing until its button is drawn, which can be later than the text above it."""
    page.bring_to_front()
    page.get_by_role("button", name=re.compile("^Unsure")).wait_for()
    settle(page)
    page.keyboard.press(pressed)
    see(page, then)
    settle(page)


def answers(species):
    return [WORDS[verdict.answer] for verdict in species.project.ledger.verdicts(species.id)]


def test_keyboard_review_undo_and_a_killed_server_lose_nothing(survey):
    chromium()
    species = make_project(survey)
    with Server() as server, browser_page() as page:
        page.goto(f"{server.url}/Review?reviewer=tester")
        see(page, "1 of 128")
        settle(page)
        for pressed, then in (
            ("y", "2 of"),
            ("n", "3 of"),
            ("u", "4 of"),
            ("y", "5 of"),
            ("z", "4 of"),
            ("ArrowLeft", "You said unsure"),
        ):
            key(page, pressed, then)
        page.keyboard.press("n")
        see(page, "4 of 128")
        server.kill()
        assert answers(species) == ["yes", "no", "unsure", "no"]

        server.start()
        page.reload()
        see(page, "1 of 125")
        settle(page)
        press(page, "Retrain")
        see(page, "The last training marked")
        visit(page, "Export")
        assert sorted(pd.read_csv(download(page, "Download segments")).verdict.dropna()) == [0, 0, 1]
        log = pd.read_csv(download(page, "Download verdicts"))
        assert set(log.reviewer) == {"tester"} and pd.to_datetime(log.time).notna().all()


def test_two_tabs_lose_nothing_and_each_undoes_only_its_own(survey):
    chromium()
    species = make_project(survey)
    with Server() as server, browser_page() as first:
        first.goto(f"{server.url}/Review?order=highest")
        (second := first.context.new_page()).goto(f"{server.url}/Review?view=gallery&order=random")
        see(first, "1 of 128")
        see(second, "1 to 9 of 128")
        key(first, "y", "2 of")
        press(second, "Reject all")
        key(first, "y", "3 of")
        press(second, "Accept all")
        key(first, "z", "2 of")
        assert answers(species) == ["yes", *["no"] * 9, *["yes"] * 9]


def test_photos_from_upload_to_a_verdict_and_masks(tmp_path):
    chromium()
    truth = write_quadrats(tmp_path)
    with Server() as server, browser_page() as page:
        page.goto(server.url)
        press(page, "Start a project")
        upload(page, "Recordings, photos or a ZIP", sorted((tmp_path / "files").iterdir()))
        upload(page, "A sheet with", tmp_path / "labels.csv")
        see(page, "120 × 90 pixels make")
        press(page, "Next: train")
        press(page, "Train")
        press(page, "Next: see what was found")
        see(page, "segments are marked")
        settle(page)
        click_mark(page, 61, ".scatterlayer .point")  # in the top left corner
        see(page, "Segment 0,")
        press(page, "Yes, it is")
        see(page, "marked, by your verdict")
        visit(page, "Export")
        table = pd.read_csv(download(page, "Download segments"))
        assert table.dropna(subset="verdict")[["x", "y", "label"]].to_numpy().tolist() == [[0, 0, 1]]
        masks = zipfile.ZipFile(download(page, "Download masks"))
        assert masks.namelist() == [f"{name}.png" for name in truth]
        found = np.ravel([np.asarray(Image.open(masks.open(f"{name}.png"))) > 0 for name in truth])
        assert found.sum() == table.area[table.label == 1].sum()
        assert f1_score(np.ravel(list(truth.values())), found) > 0.85


def test_a_comparison_on_the_sample_gives_the_command_lines_figures(gmil, tmp_path):
    chromium()
    with Server() as server, browser_page() as page:
        page.goto(server.url)
        press(page, "Open the simulated bird survey")
        see(page, "segments are marked as trilling warbler")
        see(page, "Simulated data")
        page.locator(".js-plotly-plot .imagelayer image").first.wait_for()
        page.locator('.barlayer .point path[style*="stroke: rgb(213, 94, 0)"]').nth(4).wait_for()  # five or more marks
        visit(page, "Compare")
        press(page, "Compare on my labels")
        sample = ROOT / "sample_data" / "birds"
        truth = ("--truth", sample / "truth.csv", "--positive", "trilling warbler")
        said = gmil(
            "compare", sample / "files", "--labels", sample / "labels.csv", *truth, "--out", tmp_path / "out.csv"
        )
        see(page, next(line for line in said.splitlines() if "ranked a file" in line))
        assert download(page, "Download results").read_bytes() == (tmp_path / "out.csv").read_bytes()
        assert pd.read_csv(tmp_path / "out.csv").groupby("method").segment_f1.mean().std() > 0.1  # the methods differ
        page.get_by_role("link", name="labelled").first.click()
        see(page, "segments are marked as trilling warbler")
