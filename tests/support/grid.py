"""The label grid under AppTest, which has no browser to type in."""

import json
import uuid

from gmil_core.ui.components.label_grid import KEY, GridRow


def _grid(app):
    (grid,) = [each.proto for each in app.get("bidi_component") if each.proto.id.endswith(KEY)]
    return grid


def grid_data(app):
    return json.loads(_grid(app).json)


def grid_rows(app):
    data = grid_data(app)
    said = {file: GridRow(*cells) for file, *cells in data["rows"]}
    return {file: said.get(file, GridRow("", "", refused=False)) for file in data["files"]}


def send_entries(app, entries):
    states = app._tree.get_widget_states()
    outbox = {"entries": entries, "attempt": uuid.uuid4().hex}
    states.widgets.add(id=_grid(app).id, json_value=json.dumps({"outbox": outbox}))
    return app._run(states)


def type_labels(app, labels):
    entry = {"sender": uuid.uuid4().hex, "number": 1, "scope": grid_data(app)["scope"], "body": labels}
    return send_entries(app, [entry])
