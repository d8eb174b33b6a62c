"""The one path from a file to its segments' features, for training and for applying a model."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import median_low

from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio import Recording
from gmil_core.media.settings import DEFAULT_BAND_HZ, CutSettings, Description
from gmil_core.media.windows import describe_windows, learn_sound_filters

# Features are part of the model format: code that changes their values must keep this recipe
# for the models that name it, and add another.
RECIPE = 1


@dataclass(frozen=True)
class Describer:
    """Settings, and the arrays learned from unlabelled sound. For a feature table, its columns."""

    settings: CutSettings
    learned: dict[str, Array] = field(default_factory=dict)
    columns: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """Equal for two describers that give the same features."""
        digest = hashlib.sha256(json.dumps([RECIPE, asdict(self.settings), self.columns]).encode())
        for name in sorted(self.learned):
            digest.update(self.learned[name].tobytes())
        return digest.hexdigest()[:24]

    def describe(self, path: Path) -> Description:
        return describe_windows(path, self.settings, self.learned)


def with_band(settings: CutSettings, paths: Sequence[Path]) -> CutSettings:
    """Settle an open band: the default, lowered to what most of the recordings hold."""
    if settings.medium != "audio" or settings.band_hz:
        return settings
    rates = []
    for path in paths:
        with suppress(UnusableFileError, OSError):
            rates.append(Recording(path).rate)
    low, high = DEFAULT_BAND_HZ
    return replace(settings, band_hz=(low, min(high, median_low(rates) / 2) if rates else high))


def learn_arrays(settings: CutSettings, paths: Sequence[Path]) -> dict[str, Array]:
    return learn_sound_filters(paths, settings)
