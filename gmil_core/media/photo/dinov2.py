"""Describing photo segments with DINOv2's patch tokens (the `dinov2` extra)."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gmil_core.bags import Array
from gmil_core.errors import InputError, Message, Option, import_extra
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.embedder import Embedder, Pretrained
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.mosaics import opened_mosaic
from gmil_core.media.photo.pictures import picture_header, read_photo
from gmil_core.media.photo.regions import RegionMap, Tile
from gmil_core.media.photo.textures import averaging_matrix
from gmil_core.media.segments import FileSegments

MODEL_NAME = "facebook/dinov2-small"
PATCH_PIXELS = 14
PATCHES = 400
# The colour statistics that the model was trained with.
MEAN = (0.485, 0.456, 0.406)
SPREAD = (0.229, 0.224, 0.225)

_loading = threading.Lock()


@cache
def _load(source: str) -> Any:
    import_extra("torch", "dinov2").set_num_threads(1)  # files run in parallel instead
    transformers = import_extra("transformers", "dinov2")
    transformers.logging.disable_progress_bar()
    try:
        if transformers.AutoConfig.from_pretrained(source, trust_remote_code=False).model_type != "dinov2":
            raise ValueError("it is another kind of model")
        return transformers.Dinov2Model.from_pretrained(source, use_safetensors=True).eval()
    except Exception as error:  # the hub, the network and the weights' reader each have their own
        raise InputError(
            Message(
                f"DINOv2 could not be loaded from {source} ({type(error).__name__}). Connect to the internet once, "
                f"or name a folder with {MODEL_NAME}'s config.json and model.safetensors with ",
                Option("--feature-model"),
                ".",
            )
        ) from error


def token_features(pixels: Array, regions: Array, named: Path | None) -> Array:
    """The mean token over each segment's pixels."""
    with _loading:
        model = _load(named.as_posix() if named else MODEL_NAME)
    torch = import_extra("torch", "dinov2")
    (height, width) = regions.shape
    rows, columns = (
        int(np.clip(round(side * np.sqrt(PATCHES / regions.size)), 1, PATCHES)) for side in (height, width)
    )
    resized = Image.fromarray(pixels).resize((columns * PATCH_PIXELS, rows * PATCH_PIXELS), Image.Resampling.BICUBIC)
    batch = ((np.asarray(resized) / 255 - MEAN) / SPREAD).transpose(2, 0, 1)[None]
    with torch.inference_mode():
        tokens = model(torch.tensor(batch, dtype=torch.float32)).last_hidden_state[0, 1:].numpy()
    patch_of_pixel = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
    shares = averaging_matrix(regions)
    return (
        type(shares)(
            (shares.data, patch_of_pixel.ravel()[shares.indices], shares.indptr), (shares.shape[0], len(tokens))
        )
        @ tokens
    )


class Dinov2(Embedder):
    """It knows the thing, but its patches blur the edges, so the built-in features stay."""

    title = "DINOv2"
    medium = PHOTO
    first_version = False
    features_in_words = "DINOv2 patch tokens"
    pretrained = Pretrained(extra="dinov2", package="transformers", own_copy="DINOv2 folder")

    def features(self, path: Path, found: FileSegments, settings: CutOptions, network: Path | None) -> Array:
        assert found.regions is not None
        tiles = RegionMap.unpacked(found.regions, found.extent, len(found.boxes)).tiles
        pictures = zip(tiles, self._pixels(path, tiles), strict=True)
        tokens = [token_features(pixels, tile.regions, network)[: tile.count] for tile, pixels in pictures]
        return np.hstack([np.concatenate(tokens), found.features]).astype(np.float32)

    def _pixels(self, path: Path, tiles: Sequence[Tile]) -> Iterator[Array]:
        if self.first_version or not picture_header(path).is_mosaic:
            yield read_photo(path, first_version=self.first_version).pixels
            return
        with opened_mosaic(path) as mosaic:
            ends = mosaic.own_ends()
            yield from (mosaic.read(tile.box, tile.regions.shape, ends).pixels for tile in tiles)

    def probe(self, network: Path | None) -> Array:
        pixels = (np.arange(3 * 112 * 112) % 251).astype(np.uint8).reshape(112, 112, 3)
        return token_features(pixels, np.zeros((112, 112), int), network)[0]


class FirstDinov2(Dinov2):
    first_version = True
