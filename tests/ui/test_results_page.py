"""The Results page without a browser, beside the command line."""

import pandas as pd

from gmil_core.exports.catalog import all_exports
from gmil_core.project.checking import verdicts
from gmil_core.project.files.metadata import give_metadata
from gmil_core.project.models.results import findings_of
from gmil_core.project.models.runs import all_runs
from gmil_core.ui.summaries.choices import download
from gmil_core.ui.summaries.sections import HISTORIES
from tests.support.pages import labelled, show, texts
from tests.support.projects import WHO, make_project

PAGE = "pages/6_Results.py"
OPTIONS = ("presence", "error-rates", "activity-by-hour", "activity-by-date", "histories", "bouts", "detections")


def test_the_page_follows_sheets_choices_and_verdicts_and_agrees_with_the_command_line(gmil, survey):
    species = make_project(survey)
    project = species.project
    app = show(PAGE)
    assert "'any mark' found 8" in texts(app.markdown) and "on the Data page" in texts(app.info)

    sheet = pd.read_csv(survey / "labels.csv")[["file"]].assign(
        datetime=pd.date_range("2026-05-01", periods=16, freq="7h")
    )
    sheet.to_csv(survey / "times.csv", index=False)
    give_metadata(project, "times.csv", (survey / "times.csv").read_bytes(), WHO)
    app.run().button_group[0].set_value("Several marks").run()
    labelled(app.number_input, "At least").set_value(3).run()
    labelled(app.number_input, "Days in an occasion").set_value(2).run()
    labelled(show("pages/7_Export.py").number_input, "Longest gap").set_value(0.5).run()
    app = show(PAGE)
    three = (pd.read_csv(survey / "truth.csv").file.value_counts() >= 3).sum()
    assert f"'at least 3 marks' found {three}" in texts(app.markdown)
    assert len(app.get("plotly_chart")) == 4 and [each.value[:12] for each in app.info] == ["No file has "]  # the sun

    inputs = (survey / "files", "--labels", survey / "labels.csv", "--metadata", survey / "times.csv")
    outputs = [word for option in ("out", *OPTIONS) for word in (f"--{option}", survey / f"{option}.csv")]
    said = gmil("annotate", *inputs, *outputs, "--rule", 3, "--occasion", 2, "--bout-gap", 0.5)
    assert f"'at least 3 marks' found {three}" in said and "false alarms by site were site0: " in said
    runs = all_runs(project)
    source = runs[species].source(project)
    findings = findings_of(runs, source)
    for export in all_exports():
        if export.option in OPTIONS:
            assert export.download(findings.whole, findings.every) == (survey / f"{export.option}.csv").read_bytes()

    assert findings_of(runs, source) is findings
    project.change(occasion_days=1)  # typed, and saved only by the click on Download
    assert b",y.5," in download(HISTORIES, findings) and "y.5" not in findings.summary(HISTORIES).table
    verdicts.record(species, runs[species], {0: 1}, WHO)
    assert findings_of(runs, source).every[0].used_files.confirmed.sum() == 9
