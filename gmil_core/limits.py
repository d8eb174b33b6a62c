"""Sizes beyond which input is refused. docs/files.md lists them."""

UPLOAD_MEGABYTES = 4_000  # also in .streamlit/config.toml
ZIP_BYTES = 200 * 10**9
ZIP_ENTRIES = 500_000
ZIP_EXPANSION = 1_000  # unpacked size over packed size, once past ZIP_SMALL_BYTES
ZIP_SMALL_BYTES = 10**9
IMAGE_PIXELS = 150 * 10**6  # of a picture that is read whole
MOSAIC_PIXELS = 1_000 * 10**6
PLOTS = 10_000
SHEET_BYTES = 200 * 10**6
MARKED_BYTES = 20 * 10**6  # of Raven tables and Audacity labels that are given together
TABLE_BYTES = 4 * 10**9
SEGMENTS_PER_FILE = 200_000
MODEL_BYTES = 500 * 10**6
CACHE_BYTES = 20 * 10**9  # older features are removed, not refused

# Not a limit but advice, which every page gives alike: so many labelled files of each kind are enough.
ENOUGH_FILES = 10
