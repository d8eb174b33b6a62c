"""How files are cut and described, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass, field

from gmil_core.bags import Array
from gmil_core.errors import InputError

DEFAULT_BAND_HZ = (250.0, 12_000.0)
WINDOW_RANGE_S = (0.01, 600.0)
NARROWEST_BAND_HZ, HIGHEST_HZ = 100.0, 500_000.0
PIECES_RANGE = (4, 2000)
MEDIUM_OF_SEGMENTS = {
    "windows": "audio",
    "syllables": "audio",
    "superpixels": "photo",
    "grid": "photo",
    "rows": "table",
}
SETTINGS_OF_SEGMENTS = {
    "windows": ("features", "window_s", "band_hz", "channel"),
    "syllables": ("features", "sensitivity", "band_hz", "channel"),
    "superpixels": ("features", "pieces"),
    "grid": ("features", "pieces"),
    "rows": (),
}
FEATURES_OF_MEDIUM = {"audio": ("builtin", "birdnet"), "photo": ("builtin", "dinov2"), "table": ("builtin",)}
BIRDNET_HIGHEST_HZ = 15_000
BIRDNET_LICENCE = (
    "BirdNET's model is licensed CC BY-NC-SA 4.0: for non-commercial use only, "
    "which its makers say includes research and education."
)


def default_segments(medium: str) -> str:
    return {"audio": "windows", "photo": "superpixels", "table": "rows"}[medium]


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
        if self.segments not in MEDIUM_OF_SEGMENTS:
            raise InputError(f"There are no '{self.segments}' segments. Choose one of {list(MEDIUM_OF_SEGMENTS)}.")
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
        if self.features not in (offered := FEATURES_OF_MEDIUM[self.medium]):
            raise InputError(
                f"The features '{self.features}' cannot describe {self.segments}. Choose {' or '.join(offered)}."
            )
        if self.features == "birdnet" and self.band[0] >= BIRDNET_HIGHEST_HZ:
            raise InputError("BirdNET hears nothing above 15 kHz. Lower the band, or use the built-in features.")
        if not 0 <= self.sensitivity <= 1:
            raise InputError(
                f"The sensitivity is {self.sensitivity:g}. Choose from 0 (clear calls only) to 1 (faint too)."
            )
        if not PIECES_RANGE[0] <= self.pieces <= PIECES_RANGE[1]:
            raise InputError("Choose from {:,} to {:,} segments for each photo.".format(*PIECES_RANGE))
        if self.channel < 0:
            raise InputError(f"There is no channel {self.channel}. Choose 1, 2 and so on, or mix them.")

    @property
    def medium(self) -> str:
        return MEDIUM_OF_SEGMENTS[self.segments]

    @property
    def band(self) -> tuple[float, float]:
        return self.band_hz or DEFAULT_BAND_HZ


@dataclass(frozen=True)
class Description:
    """One file's segments.

    For sound, a box is (start_s, end_s, low_hz, high_hz) and the extent (duration_s, sample rate).
    For a photo, a box is (x, y, width, height, area), the extent (width, height), and ``regions`` its packed outlines.
    """

    boxes: Array
    features: Array
    extent: tuple[float, float]
    warnings: list[str] = field(default_factory=list)
    regions: Array | None = None
