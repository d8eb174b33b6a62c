"""The workbench under AppTest, where the test plays the browser's part, and in Chromium."""

import json
import uuid

from gmil_core.ui.components.workbench import KEY


def _mounted(app):
    (bench,) = [each.proto for each in app.get("bidi_component") if each.proto.id.endswith(KEY)]
    return bench


def scene(app):
    return json.loads(_mounted(app).json)["scene"]


def send(app, wants=(), acts=(), command=None):
    """One message. Returns the reply."""
    sender = uuid.uuid4().hex
    shown = scene(app)
    message = {
        "attempt": sender,
        "scene": shown["id"],
        "entries": [
            {"sender": sender, "number": number, "scope": shown["scope"], "body": {"batch": uuid.uuid4().hex, **act}}
            for number, act in enumerate(acts, 1)
        ],
        "wants": list(enumerate(wants)),
        "command": command,
    }
    states = app._tree.get_widget_states()
    states.widgets.add(id=_mounted(app).id, json_value=json.dumps({"outbox": message}))
    assert not app._run(states).exception
    return None if command else json.loads(_mounted(app).json)["reply"]


def ask(app, what, **want):
    ((_, parcel),) = send(app, [{"what": what, **want}])["parcels"]
    return parcel


def open_file(app, name, span=None):
    return ask(app, "file", file=name, span=span, segment=None)


def items(app, count=500):
    return ask(app, "items", start=0, count=count, skipping=[])["items"]


def verdicts_on(listed, answer, note="", given_to=None):
    return {
        "act": "verdicts",
        "verdicts": [
            {
                "file": item["file"]["name"],
                "content": item["file"]["content"],
                "segments": [{**each, "was": each["answer"], "theirsWas": -1} for each in item["segments"]],
                "answer": answer,
                "note": note,
                "givenTo": given_to and given_to.id,
            }
            for item in listed
        ],
    }


def ready(page):
    """Wait until what is shown has been there long enough for any answer to count."""
    page.locator('.workbench[data-ready="true"]').wait_for()


def saved(page):
    page.locator(".workbench .saving", has_text="All saved").wait_for()


def answer(page, key):
    page.bring_to_front()
    ready(page)
    page.keyboard.press(key)


def shown_item(page):
    return page.locator(".mode").get_attribute("data-item")


def time_span(page):
    return [float(time) for time in page.locator(".overlay").get_attribute("data-span").split(",")]


def at_time(page, seconds):
    """The point of the spectrogram, halfway up."""
    canvas = page.locator(".overlay")
    box = canvas.bounding_box()
    left = float(canvas.get_attribute("data-left"))
    start, end = time_span(page)
    return box["x"] + left + (box["width"] - left) * (seconds - start) / (end - start), box["y"] + box["height"] / 2


def in_photo(page, across, down):
    """The point at these shares of the photo's width and height."""
    canvas = page.locator(".overlay")
    box = canvas.bounding_box()
    left, top, width, height = map(float, canvas.get_attribute("data-place").split(","))
    return box["x"] + left + across * width, box["y"] + top + down * height


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
