"""The workbench in Chromium: an answer belongs to what was shown."""

import re
import sys

import pytest

from gmil_core.labels.verdicts import WORDS
from gmil_core.project.checking import verdicts
from gmil_core.project.labelling.birdnet_results import add_results
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.species import Species
from tests.support.browser import Server, browser_page, press, see, settle
from tests.support.needs import chromium
from tests.support.pictures import write_quadrats
from tests.support.projects import labels_of, make_project
from tests.support.sounds import true_calls, write_candidates, write_sound
from tests.support.workbench import answer, at_time, drag, in_photo, ready, saved, shown_item, time_span

pytestmark = pytest.mark.browser

SLOWED = """
import time
from streamlit.web.cli import main
from gmil_core.ui.components import outbox
deliver = outbox._deliver
outbox._deliver = lambda *arguments: time.sleep(0.4) or deliver(*arguments)
main(["run", "app.py"])
"""
# Notes which item the last painted frame held when each key went down.
WITNESS = """mode => {
    window.witnessed = [];
    let painted = mode.dataset.item;
    const look = () => { painted = mode.dataset.item; requestAnimationFrame(look); };
    look();
    window.witness = event => window.witnessed.push([painted, event.key]);
}"""
AFTER_A_FRAME = "() => new Promise(done => setTimeout(() => requestAnimationFrame(done), 50))"
AT_ONCE = """(button, clicks) => {
    for (let detail = 1; detail <= clicks; detail += 1) {
        button.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true, composed: true}));
        button.dispatchEvent(new MouseEvent("click", {bubbles: true, detail}));
    }
    const early = new KeyboardEvent("keydown", {key: "n", bubbles: true});
    if (clicks === 1) return new Promise(done => requestAnimationFrame(() => done(document.body.dispatchEvent(early))));
}"""
WORD_OF_KEY = {"y": "yes", "n": "no", "u": "unsure"}


def given(species):
    def named(place):
        return "{} {}".format(*place.box) if place.is_stretch else place.number

    said = species.project.ledger.verdicts(species.id)
    return [(f"{each.file.name}/{named(each.place)}", WORDS[each.answer]) for each in said]


def fits_without_scrolling(page):
    box = page.locator(".workbench").bounding_box()
    return box["y"] + box["height"] <= 768 and page.locator(".stage").first.bounding_box()["height"] > 250


def test_a_hundred_fast_keys_land_on_the_items_shown_and_hasty_ones_on_none(survey):
    chromium()
    species = make_project(survey)
    with Server((sys.executable, "-c", SLOWED)) as server, browser_page(768, 1366) as page:
        page.add_init_script("window.addEventListener('keydown', event => window.witness?.(event), true)")
        page.goto(f"{server.url}/Review?order=random")
        page.locator('.mode[data-loaded="120"]').wait_for()
        ready(page)
        assert fits_without_scrolling(page)
        page.locator(".mode").evaluate(WITNESS)
        for number in range(100):
            page.keyboard.press("ynnuyny"[number % 7])
            page.evaluate(AFTER_A_FRAME)
        saved(page)
        expected = [(item, WORD_OF_KEY[key]) for item, key in page.evaluate("window.witnessed")]
        assert given(species) == expected and len(dict(expected)) == 100

        def only_this_is_answered(act):
            ready(page)
            expected.append((shown_item(page), "yes"))
            act()
            ready(page)
            saved(page)
            assert given(species) == expected

        def hold():
            for _ in range(4):
                page.keyboard.down("y")
                ready(page)
            page.keyboard.up("y")

        yes = page.get_by_role("button", name="Yes", exact=True)
        only_this_is_answered(hold)
        only_this_is_answered(lambda: yes.dblclick(delay=100))
        only_this_is_answered(lambda: yes.evaluate(AT_ONCE, 1))

        page.get_by_label("Note").click()
        page.keyboard.type("noisy\n")  # none of these letters is an answer
        expected.append((shown_item(page), "cleared"))
        page.get_by_text("More", exact=True).click()
        page.get_by_label("Speed").select_option("0.5")
        page.get_by_label("Speed").focus()
        only_this_is_answered(lambda: page.keyboard.press("y"))
        assert verdicts.standing(species)[0].note == "noisy" and species.project.settings.review_speed == 0.5

        page.get_by_test_id("stSelectbox").locator("input").first.click()
        page.get_by_role("option", name="Highest score").click()
        see(page, "1 of 24")
        only_this_is_answered(lambda: page.keyboard.press("y"))


def test_listening_finding_and_correcting_from_no_labels(survey):
    chromium()
    write_sound(survey / "files/long.wav", seconds=200, calls=[130, 390], seed=70)
    species = make_project(survey, trained=False, sheet=None)
    name, segment = min(true_calls(survey))
    with Server() as server, browser_page(768, 1366) as page:
        page.goto(f"{server.url}/Data?view=listen&file=long.wav")
        ready(page)
        assert fits_without_scrolling(page)
        page.mouse.click(*at_time(page, 10))
        page.keyboard.press(" ")
        page.get_by_role("timer").filter(has_not_text="0:10.").filter(has_not_text="0:09.").wait_for()
        page.keyboard.press(" ")
        minutes, seconds = page.get_by_role("timer").inner_text().split()[0].split(":")
        heard = 60 * int(minutes) + float(seconds)
        answer(page, "h")
        saved(page)
        ((_, stretch),) = current_labelling(species).within
        assert heard >= 11 and stretch == pytest.approx((heard - 2, heard), abs=0.01)
        answer(page, "n")
        see(page, "Remove those places first")
        page.reload()
        answer(page, "z")
        answer(page, "n")
        see(page, "2 of 17")
        ready(page)
        counted = page.get_by_label("File", exact=True).locator("option:checked").inner_text()
        page.keyboard.type("a3-5\n")
        see(page, "1 with it, 1 without, 15 not labelled")
        assert labels_of(species) == {"long.wav": "no", counted: "3-5 segments"}
        assert not current_labelling(species).within

        page.get_by_label("File", exact=True).select_option(label=name)
        ready(page)
        drag(page, at_time(page, segment / 2 + 0.1), at_time(page, segment / 2 + 0.4))
        page.keyboard.press("f")
        see(page, "1 to 12.")
        ((_, stretch),) = current_labelling(species).within
        assert stretch == pytest.approx((segment / 2 + 0.1, segment / 2 + 0.4), abs=0.01)
        page.get_by_role("checkbox").first.click()
        shown = [cell.get_attribute("data-item") for cell in page.locator(".cell").all()]
        answer(page, "Enter")
        see(page, "13 to 24.")
        assert given(species)[1:] == list(zip(shown, ["yes", *["no"] * 11], strict=True))

        page.get_by_text("All checks").click()
        see(page, "13 of 13 checks")
        settle(page)
        table = page.get_by_test_id("stDataFrame").bounding_box()
        page.mouse.move(table["x"] + 16, table["y"] + 52, steps=3)
        page.mouse.click(table["x"] + 16, table["y"] + 52, delay=100)
        see(page, "Change 1 to")
        page.get_by_test_id("stButton").get_by_role("button", name="Unsure").click()
        see(page, "Tick rows")
        assert given(species)[13:] == [(shown[-1], "unsure")]


def test_marks_zoom_and_selection_in_a_long_recording(survey):
    chromium()
    write_sound(survey / "files/long.wav", seconds=200, calls=[130, 390], seed=70)
    species = make_project(survey)
    with Server() as server, browser_page(768, 1366) as page:
        page.goto(f"{server.url}/Annotate?file=long.wav")
        answer(page, "ArrowRight")
        see(page, "Segment 130: 65.00 to 65.50 s")
        assert fits_without_scrolling(page)
        page.keyboard.press("ArrowRight")
        see(page, "Segment 390: 195.00 to 195.50 s")
        page.get_by_role("timer").filter(has_text="3:15.50").wait_for()  # it was played to its end
        for key in "++]":
            page.keyboard.press(key)
        canvas = page.locator(".overlay")
        zoom = [canvas.get_attribute(f"data-{axis}") for axis in ("span", "band")]
        start, end = time_span(page)
        assert end - start == 7.5 and start < 195 < end
        page.locator('.overlay[data-sharp="true"]').wait_for()
        answer(page, "n")
        see(page, "1 of 400 segments are marked")
        see(page, "Segment 390: 195.00 to 195.50 s (3:15.00), not marked")
        settle(page)
        assert [canvas.get_attribute(f"data-{axis}") for axis in ("span", "band")] == zoom
        drag(page, at_time(page, 192.2), at_time(page, 193.2))
        answer(page, "u")
        saved(page)
        assert given(species) == [("long.wav/390", "no"), *((f"long.wav/{n}", "unsure") for n in (384, 385, 386))]


def test_giving_to_another_species_by_key_and_by_mouse_is_one_act(survey):
    chromium()
    species = make_project(survey)
    species.rename("sweep")
    whistle, frog = (Species.create(species.project, name) for name in ("whistle", "frog"))
    results = write_candidates(survey)
    add_results(species.project, [(results.name, results.read_bytes())])
    with Server() as server, browser_page(768, 1366) as page:
        page.goto(f"{server.url}/Annotate?file=site0/rec00.wav")
        ready(page)
        page.mouse.click(*at_time(page, 1.2))
        answer(page, "2")
        see(page, "frog: yes")
        saved(page)
        assert given(frog) == [("site0/rec00.wav/2", "yes")] and fits_without_scrolling(page)
        answer(page, "z")
        page.get_by_role("button", name="Another species").click()
        page.get_by_role("option", name="whistle").click()
        see(page, "whistle: yes")
        saved(page)
        expected = [[("site0/rec00.wav/2", "no")], [("site0/rec00.wav/2", "yes")], []]
        assert [given(each) for each in (species, whistle, frog)] == expected

        species.project.query("DELETE FROM results WHERE species = ?", species.id)
        page.goto(f"{server.url}/Review?order=highest")
        for key in ("y", "2", "n", "z"):
            answer(page, key)
        see(page, "3 of 32")
        saved(page)
        stretches = [
            {key[1]: label.text for key, label in current_labelling(e).within.items()} for e in (species, frog)
        ]
        assert stretches == [{(0, 2): "yes", (2, 4): "no"}, {(2, 4): "yes"}]


def test_a_click_on_a_photo_labels_that_pixel_at_any_zoom(tmp_path):
    chromium()
    write_quadrats(tmp_path, 4)
    species = make_project(tmp_path, trained=False, sheet=None)
    with Server() as server, browser_page(768, 1366) as page:
        page.goto(f"{server.url}/Data?view=listen&file=plot01.png")
        ready(page)
        page.mouse.click(*in_photo(page, 30.5 / 120, 20.5 / 90))
        page.keyboard.type("+++")
        page.mouse.click(*in_photo(page, 64.5 / 120, 50.5 / 90))
        page.keyboard.type("a25-50\n")
        saved(page)
        assert list(current_labelling(species).within) == [("plot01.png", (30, 20)), ("plot01.png", (64, 50))]
        assert labels_of(species) == {"plot01.png": "25-50%"}


def bounds_in(readout):
    return [1000 * float(each) for each in re.search(r"([\d.]+) to ([\d.]+) kHz", readout).groups()]


def test_ravens_tools_and_every_species_in_one_pass_and_a_named_group(survey):
    chromium()
    species = make_project(survey, trained=False, sheet=None)
    species.rename("sweep")
    frog = Species.create(project := species.project, "frog")
    with Server() as server, browser_page(800, 1280) as page:
        page.goto(f"{server.url}/Data?view=listen&file=site0/rec01.wav")
        ready(page)
        x, y = at_time(page, 1)
        drag(page, (x, y - 40), (at_time(page, 2)[0], y + 40))
        readout = page.locator(".readout").inner_text()
        saved(page)
        low, high = project.ledger.typed(species.id)[-1].band_hz
        assert bounds_in(readout) == pytest.approx([low, high], abs=6) and 3000 < low < 6000 < high < 9000
        assert "kHz. 0:02.00" in readout
        for keys, places in (("Control+z", 0), ("Control+Shift+z", 1)):
            page.keyboard.press(keys)
            saved(page)
            assert len(current_labelling(species).within) == places
        page.reload()
        ready(page)
        page.mouse.click(*at_time(page, 1.5))
        page.mouse.move(*at_time(page, 1.6))
        assert bounds_in(page.locator(".readout").inner_text()) == pytest.approx([low, high], abs=6)

        page.get_by_role("timer").filter(has_text="0:02.00 of").wait_for()  # the click played the box
        page.keyboard.press("t")
        page.keyboard.type("0:03,5\n")
        page.get_by_role("timer").filter(has_text="0:03.50 of").wait_for()
        page.keyboard.press("l")
        page.keyboard.press(" ")
        page.get_by_role("timer").filter(has_text="0:00.").wait_for()  # it has gone round
        page.keyboard.press(" ")
        pixels = "canvas => canvas.toDataURL()"
        before = page.locator(".spectrogram").evaluate(pixels)
        page.get_by_text("More", exact=True).click()
        page.get_by_label("FFT size").select_option("4096")
        page.locator('.overlay[data-sharp="true"]').wait_for()
        assert page.locator(".spectrogram").evaluate(pixels) != before

        page.keyboard.press("s")
        page.keyboard.type("owl\n")
        answer(page, "Enter")
        saved(page)
        owl = Species.named(project, "owl")
        assert [labels_of(each) for each in (species, frog, owl)] == [
            {},
            *({"site0/rec01.wav": each} for each in ("no", "yes")),
        ]

        page.goto(f"{server.url}/Explore")
        press(page, "Group like sounds")
        ready(page)
        page.locator(".cell .tick").first.click()
        page.get_by_label("Species", exact=True).fill("cricket")
        page.keyboard.press("Enter")
        see(page, "Group 2 of")
        saved(page)
        assert [word for _, word in given(Species.named(project, "cricket"))] == ["yes"]
