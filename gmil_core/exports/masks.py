"""A mask for each photo."""

from __future__ import annotations

from collections.abc import Iterator

from gmil_core.exports.export import Entry, FolderExport, Results
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.regions import mask_png, unpack_regions
from gmil_core.pipeline.annotation import Annotation


class Masks(FolderExport):
    label = "masks (ZIP)"
    file_name = "masks.zip"
    about = "A PNG for each photo at its full size, white where marked."
    medium = PHOTO
    writes_media = True

    def entries(self, one: Annotation, results: Results) -> Iterator[Entry]:
        width, height = map(int, one.segments.extents[0])
        regions = unpack_regions(one.segments.regions[0])
        yield one.segments.names[0], ".png", mask_png(regions, one.marked, (width, height))
