"""The options that say how label sheets are read."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

LABELS_HELP = "CSV or xlsx with 'file' and 'label' columns; repeat it to merge sheets"


def add_labels(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("labels").add_argument
    add("--labels", type=Path, action="append", default=[], metavar="SHEET", help=LABELS_HELP)
    add("--target", metavar="COLUMN", help="which label column or listed species, if there are several")
    add("--group", metavar="COLUMN", help="the column that holds the site")
    add("--label-kind", choices=["presence", "count", "share"], help="yes/no, segments (3-5) or percent (25-50%%)")
