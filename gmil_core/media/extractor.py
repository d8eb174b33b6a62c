"""The one path from a file to its segments' features, for training and for applying a model."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gmil_core.bags import Array, Bags
from gmil_core.errors import InputError, Message, Option
from gmil_core.media.catalog import EMBEDDERS, SEGMENTERS, embedder_named, segmenter_named
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.embedder import Embedder
from gmil_core.media.prior import ROWS_AT_A_TIME, Prior, choose_prior
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.segments import FileSegments

PROBE = "probe"
LEARNED = "learned/"


@dataclass(frozen=True)
class Recipe:
    """Which version of the segmenter, and of the embedder, gives the features."""

    segmenter: int
    embedder: int

    @classmethod
    def newest(cls, settings: CutSettings) -> Recipe:
        return cls(len(SEGMENTERS[settings.segments]), len(EMBEDDERS[settings.features]))


class UnknownRecipeError(Exception):
    """The features were made by code that this release does not have."""


@dataclass(frozen=True)
class Extractor:
    """Settings, and the arrays learned from unlabelled files. For a feature table, its columns.

    ``network`` is where this computer keeps a pretrained model, if the user named a place. It is not saved:
    the model is recognised by its answer to a fixed input, ``learned[PROBE]``. ``prior`` changes no feature.
    """

    settings: CutSettings
    recipe: Recipe
    learned: dict[str, Array] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    network: Path | None = None
    prior: Prior | None = None

    @classmethod
    def newest(cls, settings: CutSettings, columns: tuple[str, ...] = ()) -> Extractor:
        return cls(settings, Recipe.newest(settings), columns=columns)

    @classmethod
    def from_entries(cls, document: Mapping[str, Any], arrays: Mapping[str, Array]) -> Extractor:
        cut = document["cut"]
        recipe = Recipe(1, 1) if document["recipe"] == 1 else Recipe(**document["recipe"])  # format 1 had one number
        if not (
            1 <= recipe.segmenter <= len(SEGMENTERS.get(cut["segments"], ()))
            and 1 <= recipe.embedder <= len(EMBEDDERS.get(cut["features"], ()))
        ):
            raise UnknownRecipeError
        learned = {name.removeprefix(LEARNED): array for name, array in arrays.items() if name.startswith(LEARNED)}
        prior = Prior(**document["prior"]) if "prior" in document else None
        return cls(CutSettings(**cut), recipe, learned, tuple(document["columns"]), prior=prior)

    def entries(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Its share of a container."""
        document = {"recipe": asdict(self.recipe), "cut": asdict(self.settings), "columns": self.columns}
        if self.prior:
            document["prior"] = asdict(self.prior)
        return document, {LEARNED + name: array for name, array in self.learned.items()}

    @property
    def segmenter(self) -> Segmenter:
        return segmenter_named(self.settings.segments, self.recipe.segmenter)

    @property
    def embedder(self) -> Embedder:
        return embedder_named(self.settings.features, self.recipe.embedder)

    @cached_property
    def key(self) -> str:
        """Equal for two extractors that give the same features."""
        digest = hashlib.sha256(json.dumps([asdict(self.recipe), asdict(self.settings), self.columns]).encode())
        for name in sorted(self.learned):
            digest.update(self.learned[name].tobytes())
        return digest.hexdigest()[:24]

    def with_network(self, network: Path | None) -> Extractor:
        """Ready to describe files. Refuses a pretrained model other than the one that it was made with."""
        if (answer := self.embedder.probe(network)) is None:
            return self
        expected = self.learned.get(PROBE, answer)
        if answer.shape != expected.shape or np.linalg.norm(answer - expected) > 0.02 * np.linalg.norm(expected):
            raise InputError(
                Message(
                    f"The model was trained on other features: another version of {self.settings.features}. "
                    "Name the one that it was trained with by ",
                    Option("--feature-model"),
                    ", or train again.",
                )
            )
        return replace(self, learned={**self.learned, PROBE: expected}, network=network)

    def for_any_network(self) -> Extractor:
        learned = {name: array for name, array in self.learned.items() if name != PROBE}
        return replace(self, learned=learned, prior=None)

    def with_prior(self, target: str, bags: Bags, yes: Array, no: Array) -> Extractor:
        """Choose the pretrained classifier's class for the target: by name, or else from the bags' labels."""
        if (classifier := self.embedder.classifier(self.network)) is None:
            return self
        return replace(self, prior=choose_prior(classifier, target, bags, yes, no))

    def prior_scores(self, features: Array) -> Array | None:
        """Something like the log-odds of the chosen class, for any rows of features. Call ``with_network`` first."""
        if self.prior is None or self.prior.index is None or not (classifier := self.embedder.classifier(self.network)):
            return None
        chosen = slice(self.prior.index, self.prior.index + 1)
        blocks = np.split(features, range(ROWS_AT_A_TIME, len(features), ROWS_AT_A_TIME))
        return np.concatenate([classifier.scores(block, chosen)[:, 0] for block in blocks], dtype=float)

    @property
    def prior_note(self) -> str:
        return self.prior.in_words(self.embedder.title) if self.prior else ""

    def describe(self, path: Path) -> FileSegments:
        found = self.segmenter.cut(path, self.settings, self.learned)
        return replace(found, features=self.embedder.features(path, found, self.settings, self.network))

    def in_words(self) -> str:
        features = self.embedder.features_in_words or self.segmenter.features_in_words
        return self.segmenter.in_words(self.settings, features)
