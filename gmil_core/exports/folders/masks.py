"""A mask for each photo."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gmil_core.exports.export import Entry, FolderExport, Part
from gmil_core.exports.owned_folder import safe_in_name
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.regions import RegionMap, mask_png
from gmil_core.summaries.results import Results


class Masks(FolderExport):
    label = "masks (ZIP)"
    file_name = "masks.zip"
    about = "A PNG for each photo at its full size, white where marked. Several species get a folder each."
    medium = PHOTO
    writes_media = True

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        for each in one:
            mask = mask_png(RegionMap.of(each.segments), each.marked)
            folder = f"{safe_in_name(each.saved.target)}/" if len(every) > 1 else ""
            yield folder + each.segments.names[0], ".png", mask
