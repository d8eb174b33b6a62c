"""What the workbench is sent, and what becomes of what it sends."""

from gmil_core.bags import UNKNOWN
from gmil_core.labels.checks.verdict_log import log_table
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.project.checking import verdicts
from gmil_core.project.files.seasons import add_season
from gmil_core.project.jobs import latest_job
from gmil_core.project.labelling.labels import current_labelling, type_labels
from gmil_core.project.labelling.sheets import add_species
from gmil_core.project.models.applying import apply_models
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train_all
from gmil_core.summaries.choices import DetectionRule
from tests.support.pages import labelled, show, texts
from tests.support.projects import give, labels_of, make_project
from tests.support.simulate import write_table
from tests.support.sounds import true_calls, write_sound
from tests.support.workbench import ask, items, open_file, scene, send, verdicts_on

DATA = "pages/1_Data.py"
ANNOTATE = "pages/3_Annotate.py"
REVIEW = "pages/4_Review.py"


def places(listed):
    return [(item["file"]["name"], each["number"]) for item in listed for each in item["segments"]]


def labels_act(file, *changes):
    listed = [{"place": place, "text": text, "was": was} for place, text, was in changes]
    return {"act": "labels", "file": file, "content": "", "bareNumber": "count", "changes": listed}


def test_from_no_labels_to_stretches_counts_and_the_teaching_queue(survey):
    species = make_project(survey, trained=False, sheet=None)
    app = show(DATA, view="listen")
    offered = ask(app, "files")["names"]
    assert len(offered) == 16 and {name[:5] for name in offered[:2]} == {"site0", "site1"}

    name, segment = min(true_calls(survey))
    call = [segment / 2 + 0.1, segment / 2 + 0.4]
    type_labels(species, {"site0/rec04.wav": "yes"}, "another tab")
    acts = [
        labels_act(name, (call, "yes", "")),
        labels_act("site0/rec00.wav", ([], "no", "")),
        labels_act("site0/rec05.wav", ([], "3-5", "")),
        labels_act("site0/rec04.wav", ([], "no", "")),
        labels_act("site0/rec08.wav", ([], "perhaps", "")),
    ]
    unseen, unreadable = send(app, acts=acts)["refusals"].values()
    assert "was labelled yes meanwhile" in unseen and "perhaps" in unreadable
    assert labels_of(species) == {"site0/rec00.wav": "no", "site0/rec04.wav": "yes", "site0/rec05.wav": "3-5 segments"}
    assert list(current_labelling(species).within) == [(name, tuple(call))]
    assert open_file(app, name)["progress"]["tally"] == "3 with it, 1 without, 12 not labelled."

    send(app, command={"name": "find", "file": name, "place": call})
    latest_job(species.project.key).finished.wait()
    app = show(REVIEW, view="gallery")
    first = items(app, 6)
    assert [(each.file.name, list(each.place.box[:2])) for each in verdicts.standing(species)] == [(name, call)]
    send(app, acts=[verdicts_on(first, NO)])
    assert len(verdicts.standing(species)) == 7 and not set(places(items(app, 6))) & set(places(first))


def test_only_the_part_of_a_long_recording_that_is_in_view_is_sent(survey):
    write_sound(survey / "files/long.wav", seconds=200, calls=[130, 390], seed=70)
    make_project(survey)
    app = show(ANNOTATE, file="long.wav")
    opened = open_file(app, "long.wav")
    assert [mark["numbers"] for mark in opened["marks"]] == [[130], [390]]
    assert opened["file"]["opening"] == [50.25, 80.25] and len(opened["segments"]) == 61
    assert [number for number, marked in enumerate(opened["overview"]["marked"]) if marked] == [260, 261, 780, 781]
    assert [each["number"] for each in open_file(app, "long.wav", [194.6, 195.4])["segments"]] == [389, 390]
    assert "Zoom in" in ask(app, "tile", file="long.wav", span=[0, 1e6], band=[0, 8000])["problem"]


def test_pictures_and_sound_come_only_from_the_projects_files_in_allowed_folders(survey, monkeypatch):
    make_project(survey, trained=False)
    monkeypatch.setenv("GMIL_ALLOWED_FOLDERS", str(survey / "files"))
    outside = write_sound(survey / "private.wav")
    app = show(DATA, view="listen")
    want = {"span": [0, 1], "band": [0, 8000], "speed": 1}
    assert "jpeg" in ask(app, "tile", file="site0/rec00.wav", **want)
    assert all("problem" in ask(app, "sound", file=name, **want) for name in ("../private.wav", str(outside)))
    monkeypatch.setenv("GMIL_ALLOWED_FOLDERS", str(survey / "elsewhere"))
    app.run()
    assert not [each for each in app.get("bidi_component") if each.key == "workbench"] and "outside them" in texts(
        app.error
    )


def test_queues_by_event_site_day_and_score_and_answers_that_were_not_shown(survey):
    write_sound(survey / "files/site1/trill.wav", calls=[2, 3, 4], seed=80)
    species = make_project(survey)
    give(species, "file,date\n" + "".join(f"rec{n:02d},2026-05-0{1 + n // 8}\n" for n in range(16)))
    events = items(show(REVIEW, unit="event", order="highest"))
    assert set(places(events)) == true_calls(survey) | {("site1/trill.wav", number) for number in (2, 3, 4)}
    assert [item["box"][:2] for item in events if "trill" in item["file"]["name"]] == [[1, 2.5]]
    narrow = items(show(REVIEW, order="highest", site="site0", score=["0.5", "1"], **{"from": "2026-05-02"}))
    assert set(places(narrow)) == {call for call in true_calls(survey) if call[0][6:11] in ("rec09", "rec13")}

    assert "Every day at every site is settled" in texts(show(REVIEW, order="visits").success)  # by their labels
    type_labels(species, dict.fromkeys((name for name, _ in true_calls(survey)), ""), "tester")
    species.project.change(rule=DetectionRule(confirmed_only=True))
    app = show(REVIEW, order="visits")
    best = items(app)
    assert len({item["group"] for item in best[:4]}) == 4
    once = verdicts_on(best[:1], YES, "faint, =far") | {"batch": "once"}
    send(app, acts=[once, once, verdicts_on(best[1:2], UNSURE)])
    assert best[0]["group"] not in {item["group"] for item in items(show(REVIEW, order="visits"))}
    assert sorted(places(items(show(REVIEW, order="unsure")))) == places(best[1:2])

    (refusal,) = send(app, acts=[verdicts_on([best[2], best[0]], NO)])["refusals"].values()
    given = species.project.ledger.verdicts(species.id)
    doubted = [UNSURE] * len(best[1]["segments"])
    assert "said yes" in refusal and [verdict.answer for verdict in given] == [YES, *doubted]
    run = load_run(species)
    assert log_table(given, run.files(species.project), run.segments.medium, "x").note.tolist() == ["faint, =far"] + [
        ""
    ] * len(doubted)

    listed = show(REVIEW, view="verdicts", find="FAINT")
    assert listed.dataframe[0].value[["File", "Check"]].to_numpy().tolist() == [[best[0]["file"]["name"], "yes"]]
    labelled(listed.button, "Undo my last").click().run()
    assert [verdict.answer for verdict in verdicts.standing(species)] == [YES]


def test_a_table_is_checked_and_a_cut_off_that_marks_nothing_is_warned_of(tmp_path):
    write_table(tmp_path)
    species = make_project(tmp_path, "features.csv")
    app = show(ANNOTATE)
    bag = open_file(app, ask(app, "files")["names"][0])
    send(app, acts=[verdicts_on([bag | {"segments": bag["segments"][:2]}], NO)])
    answers = [each["answer"] for each in open_file(app, bag["file"]["name"])["segments"][:3]]
    assert scene(app)["view"] == "rows" and answers == [NO, NO, UNKNOWN]

    run = load_run(species)
    species.change(cutoff=1.0)
    verdicts.record(species, run, dict.fromkeys((run.annotation(species).posterior > 0.9).nonzero()[0], YES), "tester")
    assert "marks nothing" in texts(show(ANNOTATE).warning)


def test_other_species_are_shown_and_given_segments_in_a_later_season_too(survey):
    write_sound(survey / "2027/new.wav", calls=[1], others=[5], seed=90)
    sweep = make_project(survey, trained=False)
    original = add_species(sweep, "original", "tester")
    give(original, (survey / "labels.csv").read_text())
    whistle = add_species(sweep, "whistle", "tester")
    train_all(sweep)
    add_season(sweep.project, survey / "2027")
    apply_models(sweep)
    name = "2027/new.wav"

    def others(app):
        found = ask(app, "others", file=name, span=[0, 4])["species"]
        own = [found[str(each.id)] for each in (original, whistle)]
        return [
            ([each["number"] for each in one["marks"]], [each["answer"] for each in one["verdicts"]]) for one in own
        ]

    app = show(REVIEW, season="2027", order="highest")
    listed = items(app)
    assert places(listed)[0] == (name, 1) and len(listed) == 8
    assert [each["name"] for each in scene(app)["others"]] == ["original", "whistle"]
    assert others(app) == [([1], []), ([], [])]
    (low,) = [item for item in listed if places([item]) == [(name, 5)]]
    send(app, acts=[verdicts_on([low], NO, given_to=whistle) | {"batch": "gift"}])
    app = show(ANNOTATE, file=name)
    assert others(app) == [([1], []), ([], [YES])] and open_file(app, name)["segments"][5]["answer"] == NO
    send(app, acts=[{"act": "undo", "of": "gift"}])
    assert not sweep.project.ledger.all_verdicts

    run = load_run(original)
    verdicts.record(original, run, {run.segments.offsets[run.segments.names.index(name)] + 5: NO}, "Tab two")
    (refusal,) = send(app, acts=[verdicts_on([low], NO, given_to=original)])["refusals"].values()
    assert "Tab two said no" in refusal and not verdicts.standing(sweep)


def test_the_files_to_label_are_offered_anew_as_labels_come(survey):
    species = make_project(survey, trained=False, sheet=None)
    app = show(DATA, view="listen")
    type_labels(species, {f"site0/rec{number:02d}.wav": "no" for number in (0, 4, 8)}, "another tab")
    assert [name[:5] for name in ask(app, "offered")["names"][:3]] == ["site1"] * 3
