"""The options that say how label sheets are read."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from gmil_core.labels.statements import ROLES
from gmil_core.labels.text import KINDS

LABELS_HELP = (
    "a sheet of files and labels; or Raven tables or Audacity labels, also as a folder or ZIP. Repeat it to merge"
)
COLUMN_HELP = f"which column plays a role, or none; repeat it. Roles: {', '.join(ROLES)}"
KIND_HELP = "yes/no, segments (3-5), percent (25-50%%), individuals (above 0 is yes), or a cover scale"


def _role_and_name(text: str) -> tuple[str, str]:
    role, sign, name = (part.strip() for part in text.partition("="))
    if not sign or role.casefold() not in ROLES:
        raise ArgumentTypeError(f"'{text}' is not ROLE=NAME, as in species=Taxon. The roles are {', '.join(ROLES)}.")
    return role.casefold(), "" if name.casefold() == "none" else name


def add_labels(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("labels").add_argument
    add("--labels", type=Path, action="append", default=[], metavar="SHEET", help=LABELS_HELP)
    which = "which label column or listed species, if there are several"
    add("--target", action="append", default=[], metavar="COLUMN", help=f"{which}; repeat it to take more")
    add("--all-targets", action="store_true", help="every species of the sheets, in one run")
    add("--group", metavar="COLUMN", help="the column that holds the site")
    add("--column", type=_role_and_name, action="append", default=[], metavar="ROLE=NAME", help=COLUMN_HELP)
    add("--label-kind", choices=KINDS, type=str.lower, help=KIND_HELP)
    add("--unlisted", choices=["no", "unknown"], help="what a file is that the sheets leave out")
    add("--unmarked", choices=["no", "unknown"], help="what the rest of a file with marked stretches is")
