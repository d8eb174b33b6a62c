"""Small pieces that every page uses: safe text, messages, and widgets whose values live on disk."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from gmil_core.disk import explain_os_error
from gmil_core.errors import InputError
from gmil_core.ui.wording import in_app_words

KEPT = "kept"
Kept = TypeVar("Kept")
CHART_CONFIG = {
    "displaylogo": False,
    "toImageButtonOptions": {"scale": 3},
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"],
}


def md(text: object) -> str:
    """Users' text, made inert for anything that renders Markdown."""
    # Links and emoji are recognised after escapes are undone, so those are broken by an invisible joiner.
    joined = re.sub(r"(:(?=[\w/+-])|@|(?i:www)(?=\.))", "\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def explain(error: InputError | OSError | str) -> str:
    return md(explain_os_error(error) if isinstance(error, OSError) else in_app_words(error))


@contextmanager
def explained() -> Iterator[None]:
    """Show bad input as a message in place, and carry on with the page."""
    try:
        yield
    except (InputError, OSError) as error:
        st.error(explain(error), icon=":material/error:")


def action(work: Callable[..., object], *arguments: object, area: str = "page") -> Callable[[], None]:
    """A widget callback whose complaint, if any, is shown by ``show_complaint(area)``."""

    def callback() -> None:
        try:
            work(*arguments)
        except (InputError, OSError) as error:
            st.session_state[f"complaint/{area}"] = explain(error)

    return callback


def show_complaint(area: str = "page") -> None:
    # Always one element, so that a message coming or going does not rebuild the widgets below it.
    place = st.empty()
    if complaint := st.session_state.pop(f"complaint/{area}", None):
        place.error(complaint, icon=":material/error:")


def stored(
    widget: Callable[..., Any],
    label: str,
    current: Any,
    save: Callable[[Any], object],
    area: str = "page",
    /,
    **options: Any,
) -> Any:
    """A widget that shows a saved value and saves each change at once."""
    key = options.pop("key", f"stored/{label}")
    st.session_state[key] = current
    widget(label, key=key, on_change=action(lambda: save(st.session_state[key]), area=area), **options)
    return current


def in_address(widget: Callable[..., Any], label: str, name: str, options: list[str], **more: Any) -> str:
    """A choice kept in the page's address, so that a refresh or a link returns to it."""
    current = st.query_params.get(name)
    current = current if current in options else options[0]

    def save(value: str | None) -> None:
        st.query_params[name] = value or current

    return str(stored(widget, label, current, save, options=options, **more))


def kept(name: str, identity: object, make: Callable[[], Kept]) -> Kept:
    """Made once, and anew when ``identity`` changes or the tab comes back from another page."""
    shelf = st.session_state.setdefault(KEPT, {})
    if name not in shelf or shelf[name][0] != identity:
        shelf[name] = (identity, make())
    value: Kept = shelf[name][1]
    return value


def forget_kept() -> None:
    st.session_state.pop(KEPT, None)


def uploader(label: str, receive: Callable[[Any], object], area: str, **options: Any) -> None:
    """Hands each upload to ``receive`` at once and then empties, because Streamlit keeps uploads only in memory."""
    counter = f"uploads/{label}"
    number = st.session_state.get(counter, 0)
    key = f"{counter}/{number}"
    handed = st.session_state.setdefault(f"{counter}/handed over", set())

    def take() -> None:
        # A rerun that interrupts the page calls this again, with the same uploads and perhaps some later ones.
        several = options.get("accept_multiple_files")
        uploads: Any = st.session_state.get(key) if several else [st.session_state.get(key)]
        if fresh := [each for each in uploads or () if each and each.file_id not in handed]:
            st.session_state[counter] = number + 1
            receive(fresh if several else fresh[0])
            handed.update(each.file_id for each in fresh)

    def take_and_redraw() -> None:
        action(take, area=area)()
        # If an upload ends just as a workbench asks for something, Streamlit would redraw only that workbench.
        st.rerun()

    st.file_uploader(label, key=key, on_change=take_and_redraw, **options)


def confirmed(label: str, warning: str, work: Callable[[], None], key: str, **options: Any) -> None:
    """A button that asks first. ``key`` names the thing, so that a second click cannot reach the next one."""
    with st.popover(label, key=f"ask/{key}", icon=":material/delete:", **options):
        st.markdown(warning)
        st.button(f"Yes, {label[0].lower()}{label[1:]}", key=f"confirm/{key}", on_click=work, type="primary")


def rename_form(label: str, current: str, rename: Callable[[str], object], key: str, area: str = "page") -> None:
    box = f"rename/{key}/{current}"
    with st.form(f"form/{box}", border=False):
        st.text_input(label, current, key=box)
        st.form_submit_button("Rename", on_click=action(lambda: rename(st.session_state[box]), area=area))


def chart(figure: Any, **options: Any) -> Any:
    return st.plotly_chart(figure, config=CHART_CONFIG, **options)


def next_step(page: str, label: str) -> None:
    if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(page)
