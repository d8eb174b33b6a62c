"""A mask for each photo."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gmil_core.exports.export import Entry, FolderExport, Part
from gmil_core.exports.owned_folder import safe_in_name
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.regions import mask_png, unpack_regions
from gmil_core.summaries.results import Results


class Masks(FolderExport):
    label = "masks (ZIP)"
    file_name = "masks.zip"
    about = "A PNG for each photo at its full size, white where marked. Several species get a folder each."
    medium = PHOTO
    writes_media = True

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        for each in one:
            width, height = map(int, each.segments.extents[0])
            mask = mask_png(unpack_regions(each.segments.regions[0]), each.marked, (width, height))
            folder = f"{safe_in_name(each.saved.target)}/" if len(every) > 1 else ""
            yield folder + each.segments.names[0], ".png", mask
