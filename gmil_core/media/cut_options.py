"""How files are cut and described, as plain values."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from gmil_core.errors import Frequency, InputError, Message

DEFAULT_BAND_HZ = (250.0, 12_000.0)
WINDOW_RANGE_S = (0.01, 600.0)
NARROWEST_BAND_HZ = 100.0
HIGHEST_HZ = 500_000.0
PIECES_RANGE = (4, 2000)
GROUND_RANGE_CM = (0.001, 1_000_000.0)
Options = TypeVar("Options", bound="CutOptions")


@dataclass(frozen=True)
class CutOptions:
    """A ``band_hz`` of None is chosen from the recordings' sample rates. ``channel`` 0 mixes all."""

    segments: str = "windows"
    features: str = "builtin"
    window_s: float = 0.5
    band_hz: tuple[float, float] | None = None
    channel: int = 0
    sensitivity: float = 0.5
    pieces: int = 120  # segments aimed for in each photo, or in each full tile of a mosaic
    ground_cm: float | None = None  # the side of a mosaic's working pixel; None is chosen from the mosaics' own

    def __post_init__(self) -> None:
        shortest, longest = WINDOW_RANGE_S
        if not shortest <= self.window_s <= longest:
            raise InputError(f"The window is {self.window_s:g} s. Choose from {shortest:g} to {longest:g} seconds.")
        object.__setattr__(self, "window_s", round(float(self.window_s), 3))
        if self.band_hz is not None:
            low, high = map(float, self.band_hz)
            if not 0 <= low <= high - NARROWEST_BAND_HZ or high > HIGHEST_HZ:
                band = Message("The band from ", Frequency(low), " to ", Frequency(high), " cannot be used.")
                ends = Message("at least ", Frequency(NARROWEST_BAND_HZ), " apart and below ", Frequency(HIGHEST_HZ))
                raise InputError(Message(band, " Give its low end and then its high end, ", ends, "."))
            object.__setattr__(self, "band_hz", (low, high))
        if not 0 <= self.sensitivity <= 1:
            raise InputError(
                f"The sensitivity is {self.sensitivity:g}. Choose from 0 (clear calls only) to 1 (faint too)."
            )
        if not PIECES_RANGE[0] <= self.pieces <= PIECES_RANGE[1]:
            raise InputError("Choose from {:,} to {:,} segments for each photo.".format(*PIECES_RANGE))
        if self.ground_cm is not None and not GROUND_RANGE_CM[0] <= self.ground_cm <= GROUND_RANGE_CM[1]:
            raise InputError(f"The ground scale is {self.ground_cm:g}. Give a pixel's side in centimetres, such as 5.")
        if self.channel < 0:
            raise InputError(f"There is no channel {self.channel}. Choose 1, 2 and so on, or mix them.")

    def as_stored(self) -> dict[str, Any]:
        """An open ground scale is left out, so that a saved project knows its settings by the same fingerprint."""
        return {name: value for name, value in asdict(self).items() if name != "ground_cm" or value is not None}

    @property
    def band(self) -> tuple[float, float]:
        return self.band_hz or DEFAULT_BAND_HZ
