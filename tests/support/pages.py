"""Pages without a browser."""

from streamlit.testing.v1 import AppTest

from gmil_core.project.jobs import latest_job
from tests.support.needs import ROOT

PAGES = sorted(f"pages/{path.name}" for path in (ROOT / "pages").glob("*.py"))


def show(page, **address):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page(page)
    app.query_params.update(address)
    app.run()
    assert not app.exception
    return app


def texts(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


def finish(app, species, button):
    labelled(app.button, button).click().run()
    latest_job(species.project.key).finished.wait()
    assert not app.run().exception
