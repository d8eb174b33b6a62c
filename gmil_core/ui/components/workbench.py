"""The workbench, where files are seen, heard, labelled and checked. The browser's half is in bench/.

All that it shows comes over the session's own connection, so it can reach only what the page could. Each message from
the browser has its unsaved acts (see outbox.py) and its wants; the acts are saved, and the wants come back as parcels.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import streamlit as st

from gmil_core.disk import explain_os_error
from gmil_core.errors import InputError
from gmil_core.ui.components.assets import asset
from gmil_core.ui.components.outbox import Outbox
from gmil_core.ui.wording import in_app_words

KEY = "workbench"
# Pictures and sound that do not fit in this time are asked for again, so that no answer waits long to be saved.
SERVING_S = 0.25
CAN_WAIT = {"tile", "card", "sound", "photo", "regions", "others"}
Json = dict[str, Any]

_mount = st.components.v2.component(
    "gmil_workbench", js=asset("bundles/workbench.js"), css=asset("bench/workbench.css")
)


class Served(Protocol):
    """What a page puts on the workbench. The browser starts afresh when the scene's ``id`` changes."""

    @property
    def scene(self) -> Json: ...

    def serve(self, want: Json) -> Json: ...

    def save(self, scope: str, act: Json) -> None: ...

    def refusal_of(self, act: Json) -> str | None: ...

    def obey(self, command: Json) -> None: ...


def _in_words(error: InputError | OSError) -> str:
    return explain_os_error(error) if isinstance(error, OSError) else in_app_words(error)


def _parcels(mode: Served, wants: list[tuple[int, Json]]) -> list[tuple[int, Json]]:
    parcels = []
    spent = 0.0
    for number, want in wants:
        if want["what"] in CAN_WAIT and spent > SERVING_S:
            continue
        started = time.monotonic()
        try:
            parcels.append((number, mode.serve(want)))
        except (InputError, OSError) as error:
            parcels.append((number, {"problem": f"{want.get('file', '')}: {_in_words(error)}".removeprefix(": ")}))
        spent += (time.monotonic() - started) * (want["what"] in CAN_WAIT)
    return parcels


def _keep_in_address(place: Mapping[str, object]) -> None:
    for name in ("file", "segment"):
        if (value := place.get(name)) is None:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != str(value):
            st.query_params[name] = str(value)


def _reply(mode: Served, message: Json) -> Json:
    attempt = message.get("attempt")
    acts = [entry["body"] for entry in message.get("entries", ())]
    refusals = {act["batch"]: reason for act in acts if (reason := mode.refusal_of(act))}
    reply: Json = {"to": attempt, "parcels": [], "refusals": refusals}
    if message.get("scene") != mode.scene["id"] or st.session_state.get(f"{KEY}/answered") == attempt:
        return reply
    st.session_state[f"{KEY}/answered"] = attempt
    if message.get("address"):
        _keep_in_address(message["address"])
    if message.get("command"):
        try:
            mode.obey(message["command"])
        except (InputError, OSError) as error:
            refusals[attempt] = _in_words(error)
    return reply | {"parcels": _parcels(mode, message.get("wants", []))}


@st.fragment
def workbench(mode: Served, below: Callable[[], None] | None = None) -> None:
    """Once to a page. ``below`` draws what must follow the open file, which is in the page's address."""
    outbox = Outbox(KEY)
    reply = _reply(mode, st.session_state.get(KEY, {}).get("outbox") or {})
    data = {"scene": mode.scene, "reply": reply, "receipt": outbox.receipt()}
    _mount(key=KEY, data=data, on_outbox_change=outbox.receiver(mode.save))
    if below:
        below()
