"""The commands and their options."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from gmil_core import __version__

DATA_HELP = "a folder or ZIP of recordings or photos, or a CSV of features with a 'bag' column"


def from_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def from_zero(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def channel(text: str) -> int:
    return 0 if text == "mix" else from_one(text)


def _add_labels(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("labels").add_argument
    add("--labels", type=Path, metavar="SHEET", help="CSV or xlsx with 'file' and 'label' columns")
    add("--target", metavar="COLUMN", help="which label column or listed species, if there are several")
    add("--group", metavar="COLUMN", help="the column that holds the site")
    add("--label-kind", choices=["presence", "count", "share"], help="yes/no, segments (3-5) or percent (25-50%%)")


def _add_cutting(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("cutting files into segments").add_argument
    add("--segments", choices=["windows"], help="how files are cut")
    add("--features", choices=["builtin"], help="how segments are described")
    add("--window", type=float, metavar="SECONDS", help="window length (default 0.5)")
    add("--band", type=float, nargs=2, metavar=("LOW", "HIGH"), help="frequency band in Hz (default 250 12000)")
    add("--channel", type=channel, metavar="mix|N", help="mix the channels (default), or use one")


def _add_training(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--case", type=int, choices=[1, 2, 3], help="the labeler: a table, a smooth curve or a step")
    add("--threshold", type=from_one, metavar="N", help="yes means at least N positive segments (default: learned)")
    add("--table-size", type=from_one, metavar="M", help="Case 1's m: counts from M up share one value")
    add("--penalty", type=float, metavar="L2", help="larger makes a smoother model")
    add("--solver", choices=["fast", "em"], default="fast", help="accelerated EM (default), or step for step")


def _add_outputs(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("outputs").add_argument
    add("--out", type=Path, required=True, metavar="CSV", help="one row per segment")
    add("--cutoff", type=float, metavar="P", help="posterior from which a segment is labelled 1")
    add("--report", type=Path, metavar="CSV", help="one row per file: ok, warning or skipped, and why")


def _add_running(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--jobs", type=from_one, metavar="N", help="files worked on at once (default: the cores, up to 8)")
    add("--seed", type=from_zero, default=0, metavar="N", help="the random seed (default 0)")


def build_parser() -> ArgumentParser:
    description = "One label per file in, a label for every segment out."
    parser = ArgumentParser(prog="gmil", description=description, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"gmil {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    command("app", "Open the app in a browser (the default).")

    sample = command("sample", "Write a simulated sample: its files, labels and truth.")
    sample.add_argument("name", choices=["birds"])
    sample.add_argument("folder", type=Path, metavar="DIR")

    annotate = command("annotate", "Train on file labels, then label every segment of every file.")
    annotate.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    annotate.add_argument("--model-out", type=Path, metavar="FILE", help="save the model")
    for add_options in (_add_labels, _add_cutting, _add_training, _add_outputs, _add_running):
        add_options(annotate)

    predict = command("predict", "Apply a saved model to other files.")
    predict.add_argument("model", type=Path, metavar="MODEL")
    predict.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    for add_options in (_add_outputs, _add_running):
        add_options(predict)
    return parser
