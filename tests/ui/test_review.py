"""Review, photos and Compare in Chromium."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import f1_score
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from gmil_core.labels.verdicts import WORDS, YES
from gmil_core.project.checking import verdicts
from gmil_core.project.models.runs import load_run
from tests.support.browser import Server, browser_page, click_download, download, press, see, settle, upload, visit
from tests.support.needs import ROOT, chromium
from tests.support.pictures import write_quadrats
from tests.support.projects import make_project
from tests.support.workbench import answer, drag, in_photo, ready, saved, shown_item

pytestmark = pytest.mark.browser


def key(page, pressed, then):
    answer(page, pressed)
    see(page, then)
    saved(page)


def answers(species):
    return [WORDS[verdict.answer] for verdict in species.project.ledger.verdicts(species.id)]


def test_keyboard_review_undo_and_a_killed_server_lose_nothing(survey):
    chromium()
    species = make_project(survey)
    with Server() as server, browser_page() as page:
        page.goto(f"{server.url}/Review?order=highest&reviewer=tester")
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
        key(page, "n", "4 of 128")
        last = shown_item(page)
        key(page, "y", "5 of 128")
        server.kill()
        assert answers(species) == ["yes", "no", "unsure", "no", "yes"]

        server.start()
        page.reload()
        see(page, "1 of 124")
        key(page, "z", "1 of 125")
        assert shown_item(page) == last
        visit(page, "Export")
        assert sorted(pd.read_csv(download(page, "Download segments")).verdict.dropna()) == [0, 0, 1]
        log = pd.read_csv(download(page, "Download checks"))
        assert set(log.reviewer) == {"tester"} and pd.to_datetime(log.time).notna().all()


def test_ticks_outlast_a_change_of_context_and_a_download_outlasts_reruns_elsewhere(survey):
    chromium()
    make_project(survey)
    with Server() as server, browser_page() as page:
        page.goto(f"{server.url}/Review?view=gallery&order=highest")
        ready(page)
        page.locator(".cell .tick").nth(1).click()
        page.locator(".workbench select").first.select_option(index=4)
        see(page, "1 not saved yet")
        page.locator('.cell[data-answer="yes"]').wait_for()
        with page.expect_event("dialog") as asked:
            page.evaluate("setTimeout(() => location.reload())")
        assert asked.value.type == "beforeunload"
        asked.value.dismiss()

        (other := page.context.new_page()).goto(f"{server.url}/Export")
        with other.expect_download() as pending:
            click_download(other, "Download segments")
        for name in ("Train", "Data", "Train"):
            visit(page, name)
        assert other.request.get(pending.value.url).text().startswith("file,segment")


def test_two_tabs_lose_nothing_and_each_undoes_only_its_own(survey):
    chromium()
    species = make_project(survey)
    with Server() as server, browser_page() as first:
        first.goto(f"{server.url}/Review?order=highest")
        (second := first.context.new_page()).goto(f"{server.url}/Review?view=gallery&order=highest&score=0&score=0.5")
        see(first, "1 of 128")
        see(second, "1 to 12 of")
        key(first, "y", "2 of")
        key(second, "x", "13 to 24")
        key(first, "y", "3 of")
        key(second, "a", "25 to 36")
        key(first, "z", "2 of")
        assert answers(species) == ["yes", *["no"] * 12, *["yes"] * 12]

        second.goto(f"{server.url}/Review?order=highest")
        ready(second)
        disputed = shown_item(second)
        run = load_run(species)
        name, _, number = disputed.rpartition("/")
        row = run.segments.offsets[run.segments.names.index(name)] + int(number)
        verdicts.record(species, run, {row: YES}, "Other")  # with no focus, so this tab is not told
        key(second, "n", "Other said yes to segment")
        second.locator(".earlier", has_text="Other said yes").wait_for()
        assert shown_item(second) == disputed and answers(species)[-1] == "yes"
        key(second, "n", "2 of")
        assert answers(species)[-2:] == ["yes", "no"]


def test_photos_from_upload_to_a_verdict_and_masks(tmp_path):
    chromium()
    truth = write_quadrats(tmp_path)
    with Server() as server, browser_page() as page:
        page.goto(server.url)
        press(page, "Start a project")
        upload(page, "Recordings, photos or a ZIP", sorted((tmp_path / "files").iterdir()))
        (tmp_path / "empty.csv").touch()
        upload(page, "A sheet with", tmp_path / "empty.csv")
        see(page, "empty.csv is empty")
        upload(page, "A sheet with", tmp_path / "labels.csv")
        see(page, "120 × 90 pixels make")
        press(page, "Next: train")
        press(page, "Train")
        press(page, "Next: see what was found")
        see(page, "segments are marked")
        ready(page)
        drag(page, in_photo(page, 0.01, 0.01), in_photo(page, 0.99, 0.01))
        see(page, re.compile(r"^1\d segments, "))
        page.mouse.click(*in_photo(page, 0.01, 0.01))
        see(page, "Segment 0,")
        key(page, "y", "You said yes")
        visit(page, "Export")
        table = pd.read_csv(download(page, "Download segments"))
        assert table.dropna(subset="verdict")[["x", "y", "label"]].to_numpy().tolist() == [[0, 0, 1]]
        masks = zipfile.ZipFile(download(page, "Download masks"))
        assert masks.namelist() == [f"{name}.png" for name in truth]
        found = np.ravel([np.asarray(Image.open(masks.open(f"{name}.png"))) > 0 for name in truth])
        assert found.sum() == table.area[table.label == 1].sum()
        assert f1_score(np.ravel(list(truth.values())), found) > 0.85


def send_sheets_as_the_workbench(socket):
    """As the browser does when an upload ends in the same moment as a request of the workbench."""
    server = socket.connect_to_server()
    fragments = []

    def to_page(message):
        fragments.extend(filter(None, [ForwardMsg.FromString(message).delta.fragment_id]))
        socket.send(message)

    def to_server(message):
        request = BackMsg.FromString(message)
        for widget in request.rerun_script.widget_states.widgets:
            if any(each.name.endswith(".csv") for each in widget.file_uploader_state_value.uploaded_file_info):
                request.rerun_script.fragment_id = fragments[-1]
        server.send(request.SerializeToString())

    server.on_message(to_page)
    socket.on_message(to_server)


def test_a_sheet_that_arrives_with_a_request_of_the_workbench_shows_at_once(tmp_path):
    chromium()
    write_quadrats(tmp_path)
    with Server() as server, browser_page() as page:
        page.route_web_socket("**/_stcore/stream", send_sheets_as_the_workbench)
        page.goto(server.url)
        press(page, "Start a project")
        upload(page, "Recordings, photos or a ZIP", sorted((tmp_path / "files").iterdir()))
        see(page, "120 × 90 pixels make")
        ready(page)
        upload(page, "A sheet with", tmp_path / "labels.csv")
        see(page, "Next: train")


def test_a_comparison_on_the_sample_gives_the_command_lines_figures(gmil, tmp_path):
    chromium()
    with Server() as server, browser_page() as page:
        page.goto(server.url)
        press(page, "Open the simulated bird survey")
        see(page, "segments are marked as trilling warbler")
        see(page, "Simulated data")
        ready(page)
        assert int(re.search(r"(\d+) of", page.locator(".summary").inner_text())[1]) >= 5
        visit(page, "Compare")
        press(page, "Compare on my labels")
        sample = ROOT / "sample_data" / "birds"
        truth = ("--truth", sample / "truth.csv", "--positive", "trilling warbler")
        some = ("--only", "Default,SISL,Dummy", "--out", tmp_path / "out.csv")  # the others would take a minute more
        said = gmil("compare", sample / "files", "--labels", sample / "labels.csv", *truth, *some)
        see(page, next(line for line in said.splitlines() if "ranked a file" in line))
        in_app = download(page, "Download results").read_text().splitlines()
        assert set((tmp_path / "out.csv").read_text().splitlines()) < set(in_app)
        assert pd.read_csv(tmp_path / "out.csv").groupby("method").segment_f1.mean().std() > 0.1  # the methods differ
        page.get_by_role("link", name="labelled").first.click()
        see(page, "segments are marked as trilling warbler")
