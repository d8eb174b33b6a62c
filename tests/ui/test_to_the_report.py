"""From real unlabelled minutes to the report, in Chromium, with answers from the true calls."""

import io
import os
import re
import subprocess
import sys
import zipfile

import docx
import pandas as pd
import pytest

from benchmarks.exploring import SYNONYMS
from benchmarks.minutes import write_minutes
from gmil_core.media.audio.birdnet.network import class_names
from tests.support.browser import Server, browser_page, download, fill, press, see, settle, upload, visit
from tests.support.needs import chromium
from tests.support.workbench import ready

pytestmark = pytest.mark.browser

MINUTES = int(os.environ.get("GMIL_TEST_MINUTES", 8))  # of the 47, as BirdNET takes a while over each
SITES = {"Quarry": "43.61,3.80", "Marsh": "43.55,3.91", "Ridge": "43.70,3.86", "Olive grove": "43.66,3.99"}
CELLS = "cells => cells.map(cell => [cell.dataset.item, cell.querySelector('.tick').dataset.subject])"
TICK = "(cells, which) => which.forEach(at => cells[at].querySelector('.tick').click())"


def write_survey(real_data, folder):
    """The sites and times are made up. Returns the true calls."""
    events = pd.read_csv(write_minutes(real_data, folder))
    names = {}
    for number, path in enumerate(sorted((folder / "audio").iterdir())[:MINUTES]):
        visit, site = divmod(number, len(SITES))
        names[path.name] = f"{list(SITES)[site]}/202605{10 + visit // 4}_{5 + visit % 4:02d}1000.wav"
        (new := folder / "survey" / names[path.name]).parent.mkdir(parents=True, exist_ok=True)
        path.rename(new)
    rows = "".join(f"{site},{place},+2\n" for site, place in SITES.items())
    (folder / "sites.csv").write_text(f"site,latitude,longitude,utc_offset\n{rows}")
    return events.assign(file=events.file.map(names), species=events.species.replace(SYNONYMS)).dropna(subset="file")


def check_until_done(page, is_yes):
    """Returns how many clips it took."""
    cells = page.locator(".cell")
    done = page.get_by_text("no longer worth its time")
    answered = []
    while True:
        page.locator('.workbench[data-ready="true"] .cell').or_(done).first.wait_for()
        if done.count():
            return len(answered)
        if not (shown := cells.evaluate_all(CELLS)) or shown[0] in answered:
            continue
        cells.evaluate_all(TICK, [at for at, each in enumerate(shown) if is_yes(*each)])
        page.keyboard.press("Enter")
        answered += shown


def test_the_report_of_unlabelled_minutes_claims_nothing_false(real_data, birdnet_file, tmp_path):
    chromium()
    network = birdnet_file
    events = write_survey(real_data, tmp_path)
    scientific = {names[-1]: names[0] for names in class_names(network)}

    def is_yes(item, common):
        name, _, times = item.rpartition("/")
        start, end = map(float, times.split())
        calls = events[(events.file == name) & (events.species == scientific[common])]
        return ((calls.start_s < end) & (calls.end_s > start)).any()

    with Server() as server, browser_page(800, 1280) as page:
        page.goto(server.url)
        press(page, "Start a project")
        page.get_by_role("tab", name="Folder on disk").click()
        fill(page, "Folder on this computer", str(tmp_path / "survey"))
        upload(page, "Sites and times by file", tmp_path / "sites.csv")
        press(page, "Next: what is here?")
        fill(page, "Your own copy", str(network))
        press(page, "Listen with BirdNET")
        press(page, "Next: check each species")
        page.get_by_text("Gallery").click()
        settle(page)
        ready(page)
        checks = check_until_done(page, is_yes)
        press(page, "Next: the overview")
        see(page, "Every site is settled")
        press(page, "Next: the report")
        press(page, "Write the report")
        bundle = zipfile.ZipFile(io.BytesIO(download(page, "Download both").read_bytes()))
        visit(page, "Results")
        see(page, "Activity around sunrise")

    table = next(each for each in docx.Document(bundle.open("report.docx")).tables if each.cell(0, 0).text == "Species")
    header, *rows = ([cell.text for cell in row.cells] for row in table.rows)
    said = {(row[1], site): cell for row in rows for site, cell in zip(header[2:], row[2:], strict=True)}
    files = events.groupby(["species", events.file.str.partition("/")[0]]).file.nunique()
    claimed = {key: int(cell.split()[1]) for key, cell in said.items() if cell[0] in "✓●"}
    missed = sum(key in files for key in said.keys() - claimed.keys())
    print(f"{checks} checks: {len(rows)} species, {len(claimed)} records at sites, {missed} missed, {len(said)} cells")
    assert all(count <= files.get(key, 0) for key, count in claimed.items()) and "?" not in said.values()
    assert len(claimed) > len(files) / 2 and checks < 6 * len(rows)
    assert len(re.findall("<audio", bundle.read("report.html").decode())) == len(rows)

    bundle.extractall(tmp_path / "bundle")
    moved = (tmp_path / "survey").rename(tmp_path / "moved")
    subprocess.run([sys.executable, tmp_path / "bundle/reproduce.py", moved], check=True)
    assert (tmp_path / "bundle/tables_again/presence.csv").read_bytes() == bundle.read("tables/presence.csv")
