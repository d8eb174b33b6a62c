"""How long before or after the nearer of sunrise and sunset something was recorded."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta, timezone
from functools import lru_cache

import numpy as np
from astral import Observer, sun

from gmil_core.bags import Array
from gmil_core.metadata.schedule import DAY_S, EPOCH, HOUR_S

EVENTS = ("sunrise", "sunset")


@lru_cache(maxsize=100_000)
def _events(latitude: float, longitude: float, offset_s: float, day: int) -> tuple[float, ...]:
    """In seconds from 1970 on the local clock; NaN on a day when the sun does not rise or set."""
    zone = timezone(timedelta(seconds=offset_s))
    times = [np.nan, np.nan]
    for at, event in enumerate((sun.sunrise, sun.sunset)):
        with suppress(ValueError):
            time = event(Observer(latitude, longitude), (EPOCH + timedelta(day)).date(), zone)
            times[at] = (time.replace(tzinfo=None) - EPOCH).total_seconds()
    return tuple(times)


def hours_after_sun(times: Array, places: Array) -> tuple[Array, Array]:
    """Which of the EVENTS is nearer, and the hours since, or NaN. A place is latitude, longitude and UTC offset."""
    days, which = np.unique(np.column_stack([places, times // DAY_S]), axis=0, return_inverse=True)
    around = [[_events(*day[:3], int(day[3]) + step) for step in (-1, 0, 1)] for day in days.tolist()]
    hours = (times[:, None] - np.reshape(around, (-1, 6))[which.ravel()]) / HOUR_S
    nearest = np.nan_to_num(np.abs(hours), nan=np.inf).argmin(axis=1)
    return nearest % 2, hours[np.arange(len(hours)), nearest]
