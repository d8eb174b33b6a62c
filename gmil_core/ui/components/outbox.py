"""The server's half of a numbered outbox: what a person does in a component is saved once, in order.

A component's state holds only its latest value, so the browser (outbox.js) sends every entry that is not yet
acknowledged. Mount the component with ``on_outbox_change=outbox.receiver(save)`` and put ``outbox.receipt()`` in its
data.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import streamlit as st

from gmil_core.disk import explain_os_error
from gmil_core.errors import InputError

Save = Callable[[str, Any], None]


class Entry(TypedDict):
    sender: str  # one for each page load and scope, so that neither tabs nor scopes wait for each other
    number: int
    scope: str
    body: Any


class Receipt(TypedDict):
    saved: dict[str, int]  # by sender
    failures: dict[str, str]  # by scope


# Kept by the process: a reload starts a new session, and sends again what it did not see acknowledged.
_highest_saved: dict[str, int] = {}
# An interrupted rerun may still be saving when the next one starts.
_saving = threading.Lock()


def _deliver(entries: Sequence[Entry], save: Save) -> Receipt:
    receipt = Receipt(saved={}, failures={})
    with _saving:
        for entry in entries:
            sender = entry["sender"]
            scope = entry["scope"]
            if entry["number"] > _highest_saved.get(sender, 0) and scope not in receipt["failures"]:
                try:
                    save(scope, entry["body"])
                except InputError as error:
                    receipt["failures"][scope] = str(error)
                except OSError as error:
                    receipt["failures"][scope] = explain_os_error(error)
                else:
                    _highest_saved[sender] = entry["number"]
            receipt["saved"][sender] = _highest_saved.get(sender, 0)
    return receipt


@dataclass(frozen=True)
class Outbox:
    key: str  # the component's

    def receiver(self, save: Save) -> Callable[[], None]:
        """The callback that calls ``save(scope, body)`` for each new entry.

        ``save`` should not touch ``st.session_state``: Streamlit may stop a rerun there, halfway through an entry.
        """

        def receive() -> None:
            entries = st.session_state[self.key]["outbox"]["entries"]
            st.session_state[self._receipt_key] = _deliver(entries, save)

        return receive

    def receipt(self) -> Receipt:
        return st.session_state.get(self._receipt_key, Receipt(saved={}, failures={}))

    @property
    def _receipt_key(self) -> str:
        return f"{self.key}/receipt"
