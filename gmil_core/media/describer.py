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

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, UnusableFileError
from gmil_core.media import birdnet
from gmil_core.media.audio import Recording
from gmil_core.media.settings import DEFAULT_BAND_HZ, CutSettings, Description
from gmil_core.media.windows import activity, describe_windows, learn_sound_filters, with_neighbours

# Features are part of the model format: code that changes their values must keep this recipe
# for the models that name it, and add another.
RECIPE = 1
PROBE = "probe"
BIRDNET_NEIGHBOURS = 0.1


@dataclass(frozen=True)
class Describer:
    """Settings, and the arrays learned from unlabelled sound. For a feature table, its columns.

    ``network`` is where this computer keeps a pretrained model, if the user named a place. It is not saved:
    the model is recognised by its answer to a fixed input, ``learned[PROBE]``.
    """

    settings: CutSettings
    learned: dict[str, Array] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    network: Path | None = None

    @cached_property
    def key(self) -> str:
        """Equal for two describers that give the same features."""
        digest = hashlib.sha256(json.dumps([RECIPE, asdict(self.settings), self.columns]).encode())
        for name in sorted(self.learned):
            digest.update(self.learned[name].tobytes())
        return digest.hexdigest()[:24]

    def with_network(self, network: Path | None) -> Describer:
        """Ready to describe files. Refuses a pretrained model other than the one that it was made with."""
        if self.settings.features == "builtin":
            return self
        answer = _probe(self.settings, network)
        expected = self.learned.get(PROBE, answer)
        if answer.shape != expected.shape or np.linalg.norm(answer - expected) > 0.02 * np.linalg.norm(expected):
            raise InputError(
                f"The model was trained on other features: another version of {self.settings.features}. "
                "Name the one that it was trained with by --feature-model, or train again."
            )
        return replace(self, learned={**self.learned, PROBE: expected}, network=network)

    def describe(self, path: Path) -> Description:
        # Imported as needed: SciPy's and scikit-image's filters would add a second to every run on windows.
        if self.settings.medium == "photo":
            return self._describe_photo(path)
        if self.settings.segments == "syllables":
            from gmil_core.media.syllables import describe_syllables

            found = describe_syllables(path, self.settings)
        else:
            found = describe_windows(path, self.settings, self.learned)
        if self.settings.features == "builtin":
            return found
        # BirdNET knows the species and the built-in features the moment, so they are used together.
        recording = Recording(path, self.settings.channel)
        own = birdnet.embed_boxes(recording, found.boxes, self.settings, self.network)
        if self.settings.segments == "syllables":  # context would pass the target's name to other birds' syllables
            return replace(found, features=np.hstack([own, found.features]))
        active = activity(found.features)  # BirdNET turns every clip up to full volume, even an empty one
        own = with_neighbours(own * active[:, None], BIRDNET_NEIGHBOURS * active)
        around = birdnet.embed_contexts(recording, found, self.settings, self.network) * active[:, None]
        return replace(found, features=np.hstack([own, around, found.features]))

    def _describe_photo(self, path: Path) -> Description:
        from gmil_core.media import dinov2, photos, textures

        photo = photos.read_photo(path)
        regions = photos.cut_photo(photo.pixels, self.settings)
        features = textures.texture_features(photo.pixels, regions)
        if self.settings.features == "dinov2":  # it knows the thing, but its patches blur the edges
            features = np.hstack([dinov2.token_features(photo.pixels, regions, self.network), features])
        places = photos.region_places(regions, photo.size)
        return Description(places, features.astype(np.float32), photo.size, regions=photos.pack_regions(regions))


def _probe(settings: CutSettings, network: Path | None) -> Array:
    ramp = np.arange(3 * 112 * 112)
    if settings.features == "birdnet":
        return birdnet.embed(np.sin(ramp**2 / 60_000), network)
    from gmil_core.media.dinov2 import token_features

    return token_features((ramp % 251).astype(np.uint8).reshape(112, 112, 3), np.zeros((112, 112), int), network)[0]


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
    return learn_sound_filters(paths, settings) if settings.segments == "windows" else {}
