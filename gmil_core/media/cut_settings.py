"""How files are cut and described."""

from __future__ import annotations

from dataclasses import dataclass

from gmil_core.errors import InputError
from gmil_core.media.catalog import embedder_named, embedders_for, segmenter_named
from gmil_core.media.embedder import Embedder
from gmil_core.media.medium import Medium
from gmil_core.media.segmenter import Segmenter

DEFAULT_BAND_HZ = (250.0, 12_000.0)
WINDOW_RANGE_S = (0.01, 600.0)
NARROWEST_BAND_HZ = 100.0
HIGHEST_HZ = 500_000.0
PIECES_RANGE = (4, 2000)


@dataclass(frozen=True)
class CutSettings:
    """A ``band_hz`` of None is chosen from the recordings' sample rates. ``channel`` 0 mixes all."""

    segments: str = "windows"
    features: str = "builtin"
    window_s: float = 0.5
    band_hz: tuple[float, float] | None = None
    channel: int = 0
    sensitivity: float = 0.5
    pieces: int = 120  # segments aimed for in each photo

    def __post_init__(self) -> None:
        shortest, longest = WINDOW_RANGE_S
        if not shortest <= self.window_s <= longest:
            raise InputError(f"The window is {self.window_s:g} s. Choose from {shortest:g} to {longest:g} seconds.")
        object.__setattr__(self, "window_s", round(float(self.window_s), 3))
        if self.band_hz is not None:
            low, high = map(float, self.band_hz)
            if not 0 <= low <= high - NARROWEST_BAND_HZ or high > HIGHEST_HZ:
                raise InputError(
                    f"The band {low:g} to {high:g} Hz cannot be used. Give it in Hz, low then high, at least "
                    f"{NARROWEST_BAND_HZ:g} Hz wide and below {HIGHEST_HZ:,.0f} Hz, such as 1000 10000."
                )
            object.__setattr__(self, "band_hz", (low, high))
        if not self.embedder.suits(self.medium):
            offered = " or ".join(embedders_for(self.medium))
            raise InputError(f"The features '{self.features}' cannot describe {self.segments}. Choose {offered}.")
        if objection := self.embedder.objection(self):
            raise InputError(objection)
        if not 0 <= self.sensitivity <= 1:
            raise InputError(
                f"The sensitivity is {self.sensitivity:g}. Choose from 0 (clear calls only) to 1 (faint too)."
            )
        if not PIECES_RANGE[0] <= self.pieces <= PIECES_RANGE[1]:
            raise InputError("Choose from {:,} to {:,} segments for each photo.".format(*PIECES_RANGE))
        if self.channel < 0:
            raise InputError(f"There is no channel {self.channel}. Choose 1, 2 and so on, or mix them.")

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_named(self.segments)

    @property
    def embedder(self) -> Embedder:
        return embedder_named(self.features)

    @property
    def medium(self) -> Medium:
        return self.segmenter.medium

    @property
    def band(self) -> tuple[float, float]:
        return self.band_hz or DEFAULT_BAND_HZ
