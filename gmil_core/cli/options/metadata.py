"""The option that gives sites and times."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

METADATA_HELP = "'file' with site, date and time; or 'site' with utc_offset and covariates. May be repeated"


def add_metadata(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("sites and times").add_argument
    add("--metadata", type=Path, action="append", default=[], metavar="SHEET", help=METADATA_HELP)
