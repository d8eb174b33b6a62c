"""From one dragged call to marks that are mostly right, in Chromium, on real recordings of a minute."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.minutes import write_minutes
from gmil_core.project.checking import verdicts
from gmil_core.project.models.runs import load_run
from tests.support.browser import Server, browser_page, press, see
from tests.support.needs import chromium
from tests.support.projects import make_project, table_of
from tests.support.workbench import answer, at_time, drag, ready, saved, shown_item

pytestmark = pytest.mark.browser

CHECKS = 200
PAGE = 12
MEASURING = 100
SLACK = 0.05  # one sample in twenty gives an interval that misses
TICK = "(cells, which) => which.forEach(at => cells[at].querySelector('.tick').click())"


def test_one_call_and_two_hundred_checks_give_marks_that_are_mostly_right_and_the_page_says_how_right(
    real_data, tmp_path
):
    chromium()
    events = pd.read_csv(write_minutes(real_data, tmp_path)).query("species != 'Unknown'")
    calls = events[events.species == events.groupby("species").file.nunique().idxmax()]  # the most widespread
    first = calls.query("end_s < 25").eval("length_s = end_s - start_s").sort_values("length_s")
    example = first.iloc[len(first) // 2]  # of middling length, and in view when its file opens
    species = make_project(tmp_path, "audio", trained=False, sheet=None)

    def holds(name, start, end):
        return bool(((calls.file == name) & (calls.start_s < end) & (calls.end_s > start)).any())

    def is_yes(item):
        name, times = item.split("/")
        return holds(name, *map(float, times.split()))

    with Server() as server, browser_page(800, 1280) as page:
        page.goto(f"{server.url}/Data?view=listen&file={example.file}")
        ready(page)
        drag(page, at_time(page, example.start_s), at_time(page, example.end_s))
        page.keyboard.press("f")
        see(page, "What teaches the model most:")
        page.goto(f"{server.url}/Review?view=gallery&order=teach")  # which goes on when teaching has dried up
        cells = page.locator(".cell")
        for done in range(0, CHECKS - PAGE, PAGE):
            see(page, f"{done + 1} to {done + PAGE}.")
            shown = cells.evaluate_all("cells => cells.map(cell => cell.dataset.item)")
            cells.evaluate_all(TICK, [at for at, item in enumerate(shown) if is_yes(item)])
            answer(page, "Enter")
        saved(page)
        page.get_by_text("One at a time").click()
        for done in range(CHECKS % PAGE):
            see(page, f"{done + 1}. Is")
            answer(page, "y" if is_yes(shown_item(page)) else "n")
        saved(page)
        assert len(verdicts.standing(species)) == 1 + CHECKS

        page.goto(f"{server.url}/Review?order=measure")
        press(page, f"Draw {MEASURING} places")
        marks = table_of(species).query("label == 1")
        places = {
            f"{each.file}/{each.sample.name}/{each.draw}": (each.file, *each.place)
            for each in load_run(species).annotation(species).measuring
        }
        for done in range(len(places)):
            see(page, f"{done + 1} of {len(places)}.")
            answer(page, "y" if holds(*places[shown_item(page)]) else "n")
        said = page.get_by_text("of what is marked is").inner_text()

    others = marks[marks.file != example.file]
    right = np.array([holds(*each) for each in others[["file", "start_s", "end_s"]].to_numpy()])
    found = {name for name, is_right in zip(others.file, right, strict=True) if is_right}
    unchecked = (others.posterior < 1).to_numpy()
    assert right[unchecked].mean() > 0.5 and len(found) > calls.file.nunique() / 2
    estimate, _, low, high = (float(each) / 100 for each in re.findall(r"([\d.]+)%", said))
    assert low <= estimate <= high and low - SLACK < right.mean() < high + SLACK and estimate > 0.5
