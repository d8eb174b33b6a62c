"""Messages that are shared with the command line, in the app's own words."""

from __future__ import annotations

from gmil_core.errors import Frequency, Option, parts_of

CONTROLS = {
    "--rule": "'Any mark' on the Results page",
    "--target": "'Labels from' on the Data page",
    "--label-kind": "'Kind of label' on the Data page",
    "--column": "'Columns' on the Data page",
    "--unlisted": "'Files left out' on the Data page",
    "--unmarked": "'Time not marked' on the Data page",
    "--metadata": "'Sites and times by file' on the Data page",
    "--feature-model": "the box for your own copy of the model",
    "--ground-scale": "'Ground scale' on the Data page",
    "--positive": "'Positive classes' on the Compare page",
    "--truth": "'True segment labels' on the Compare page",
    "--truth-column": "'Column' on the Compare page",
}
JUDGEMENTS = {
    "yes": "It learned something that holds in other files.",
    "no": "Its marks do not hold in other files yet.",
    "unknown": "It cannot tell yet whether its marks hold.",
}


def _worded(part: object) -> str:
    if isinstance(part, Frequency):
        return f"{part.hz / 1000:,g} kHz"
    return CONTROLS[part.flag] if isinstance(part, Option) else str(part)


def in_app_words(message: object) -> str:
    return "".join(map(_worded, parts_of(message)))
