import json

import pandas as pd

from gmil_core.evaluation.comparison import Comparison
from gmil_core.evaluation.experiment import findings, threshold_hardly_matters
from gmil_core.labels.statements import TypedLabel
from gmil_core.model.settings import TrainSettings
from gmil_core.project.files.inventory import look
from tests.support.pages import labelled, show, texts
from tests.support.projects import make_project


def curves(app):
    return {trace["name"]: trace for trace in json.loads(app.get("plotly_chart")[0].proto.spec)["data"]}


def test_train_is_offered_for_a_stretch_alone_and_draws_the_rule_as_it_is_set(survey):
    species = make_project(survey, trained=False, sheet=None)
    file = look(species.project).index.ref("site0/rec01.wav")
    species.project.record([TypedLabel(species=species.id, file=file, text="yes", within=(1.0, 3.0))])
    app = show("pages/2_Train.py")
    assert not labelled(app.button, "Train").disabled and "You can train now" in texts(app.markdown)
    widths = [curve["line"]["width"] for curve in curves(app).values()]
    assert widths[0] > widths[1] > widths[2]  # or a later curve would hide an earlier

    labelled(app.radio, "When did you").set_value(3).run()
    labelled(app.number_input, "How many segments").set_value(4).run()
    assert [curve["y"] for curve in curves(app).values()] == [[0, 0, 0, 0, 1, 1, 1, 1, 1]]
    species.change(training=TrainSettings(case=2, threshold=4))
    assert "This is kept" in texts(app.run().caption)
    labelled(app.toggle, "Use the published").set_value(True).run()
    assert "only where training starts" in texts(app.caption)


def experiment(f1s, yeses):
    rows = [(method, t, f1 / t, 1) for method, f1 in f1s.items() for t in (1, 2)]
    files = [(t, file, int(file < count)) for t, count in enumerate(yeses, 1) for file in range(20)]
    return Comparison(
        pd.DataFrame(rows, columns=["method", "t", "segment_f1", "threshold_found"]),
        pd.DataFrame(files, columns=["t", "file", "label"]),
        pd.DataFrame(),
        True,
        False,
    )


def test_the_experiments_verdict_names_whichever_published_method_won():
    f1s = {"Default": 1.0, "SORLR3": 0.4, "ORLR": 0.8, "CCE1": 0.79, "SISL": 0.9}
    said = " ".join(findings(experiment(f1s, (10, 5))))
    assert "At t = 2, ORLR and CCE1 find the segments best of the published methods (F1 0.40)" in said
    assert "SORLR3 found the true threshold in 1 of 2 fits" in said
    assert "No method could be scored" in findings(experiment({"SORLR3": float("nan")}, (0, 0)))[0]
    assert not threshold_hardly_matters(experiment(f1s, (10, 5)))
    assert "9 still are" in threshold_hardly_matters(experiment(f1s, (10, 9)))
