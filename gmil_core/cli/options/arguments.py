"""The commands and their options."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from gmil_core import __version__
from gmil_core.cli.options.metadata import add_metadata
from gmil_core.cli.options.sheets import add_labels
from gmil_core.media.catalog import EMBEDDERS, ways_to_cut_files
from gmil_core.model.labeler_table import LABELERS

DATA_HELP = "a folder or ZIP of recordings or photos, or a CSV of features with a 'bag' column"
REPORT_HELP = "one row per file: ok, warning or skipped, and why"


def from_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def from_zero(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def numbers(text: str) -> list[int]:
    return [from_one(word) for word in words(text)]


def channel(text: str) -> int:
    return 0 if text == "mix" else from_one(text)


def _add_verdicts(parser: ArgumentParser) -> None:
    about = "checks: file, then start_s,end_s or x,y or segment, and verdict; or the app's verdicts; repeat it"
    parser.add_argument("--verdicts", type=Path, action="append", default=[], metavar="CSV", help=about)


def _add_cutting(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("cutting files into segments").add_argument
    add("--segments", choices=ways_to_cut_files(), help="default: windows, or superpixels for photos")
    add("--features", choices=list(EMBEDDERS), help="a pretrained model needs the extra of its name")
    add("--window", type=float, metavar="SECONDS", help="window length (default 0.5)")
    add("--band", type=float, nargs=2, metavar=("LOW", "HIGH"), help="in Hz (default: by sample rate and examples)")
    add("--channel", type=channel, metavar="mix|N", help="mix the channels (default), or use one")
    add("--sensitivity", type=float, metavar="0..1", help="for syllables: higher finds fainter ones (default 0.5)")
    add("--pieces", type=from_one, metavar="N", help="for photos: about this many segments each (default 120)")
    add("--ground-scale", type=float, metavar="CM", help="for mosaics: a working pixel's side (default: their own)")


def _add_training(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--preset", choices=["default", "paper"], default="default", help="paper: the published model alone")
    add("--case", type=int, choices=sorted(LABELERS), help="the labeler: a table, a smooth curve or a step")
    add("--threshold", type=from_one, metavar="N", help="yes means at least N positive segments (default: learned)")
    add("--table-size", type=from_one, metavar="M", help="Case 1's m: counts from M up share one value")
    add("--penalty", type=float, metavar="L2", help="larger makes a smoother model")
    add("--solver", choices=["fast", "em"], default="fast", help="accelerated EM (default), or step for step")


def _add_outputs(parser: ArgumentParser, command: str) -> None:
    from gmil_core.exports.catalog import all_exports  # slow to import, and `gmil app` must not wait for it

    add = parser.add_argument_group("outputs").add_argument
    for export in all_exports():
        if command in export.commands:
            about = export.about.replace("%", "%%")
            add(f"--{export.option}", type=Path, required=export.required, metavar=export.metavar, help=about)
    add("--cutoff", type=float, metavar="P", help="posterior from which a segment is labelled 1")
    rule = "besides a person's yes, a detection is as many marks as were measured to be right (default), any, N or none"
    add("--rule", metavar="measured|any|N|confirmed", help=rule)
    add("--exclusive", action="store_true", help="a place can be only one of the targets, so their cover sums to 100%%")
    add("--occasion", type=from_one, metavar="DAYS", help="the length of an occasion in --histories (default 1)")
    add("--bout-gap", type=float, metavar="SECONDS", help="the longest pause within one of the --bouts (default 10)")
    add("--event-gap", type=float, metavar="SECONDS", help="the longest pause within --camera-events (default 120)")
    add("--plots", type=Path, metavar="FILE", help="polygons on the mosaics: GeoPackage, GeoJSON or shapefile")
    add("--checks", type=from_one, metavar="N", help="how many rows --to-check has (default 25)")
    add("--checks-for", choices=["teach", "measure"], help="to improve the model (default), or for --accuracy")
    add("--precision", type=float, metavar="P", help="--accuracy gives the cut-off for this precision (default 0.9)")


def _add_workers(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("workers").add_argument
    add("--jobs", type=from_one, metavar="N", help="files worked on at once (default: the cores, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="read the files on this Dask cluster, which must share them")


def _add_running(parser: ArgumentParser) -> None:
    add_metadata(parser)
    _add_workers(parser)
    add = parser.add_argument_group("running").add_argument
    add("--feature-model", type=Path, metavar="PATH", help="BirdNET's .tflite file or DINOv2's folder")
    add("--seed", type=from_zero, default=0, metavar="N", help="the random seed (default 0)")


def _add_comparing(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("comparing").add_argument
    add("--out", type=Path, required=True, metavar="CSV", help="one row per method, t and fold")
    add("--report", type=Path, metavar="CSV", help=REPORT_HELP)
    add("--truth", type=Path, metavar="PATH", help="Raven tables, Audacity labels, a CSV of timed events, or masks")
    add("--truth-column", metavar="COLUMN", help="the column with each segment's or event's class")
    add("--positive", type=words, default=[], metavar="A,B", help="the classes that count as positive")
    add("--thresholds", type=numbers, default=[], metavar="1,3,5", help="make file labels from the truth at each t")
    add("--threshold", type=from_one, metavar="N", help="with --labels: yes means at least N positive segments")
    add("--folds", type=from_one, default=5, metavar="N", help="default 5, or the number of sites if that is smaller")
    add("--only", type=words, default=[], metavar="A,B", help="just these methods")


def _add_finding(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("finding")
    either = group.add_mutually_exclusive_group(required=True).add_argument
    either("--like", type=Path, metavar="FILE", help="the example: one of DATA's files, or any other")
    results = "BirdNET-Analyzer's results (files, folders or ZIPs) or MegaDetector's, to list for checking"
    either("--candidates", type=Path, nargs="+", action="extend", metavar="PATH", help=results)
    add = group.add_argument
    add("--target", action="append", default=[], metavar="NAME", help="with --candidates: only this species; repeat it")
    place = "seconds of a recording, X Y in a photo, or a bag's first and last segment (default: all of FILE)"
    add("--at", type=float, nargs=2, default=(), metavar=("START", "END"), help=place)
    add("--out", type=Path, required=True, metavar="CSV", help="one row per segment or candidate, the likeliest first")
    add("--report", type=Path, metavar="CSV", help=REPORT_HELP)


def _add_exploring(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("exploring").add_argument
    add("--out", type=Path, required=True, metavar="CSV", help="a table of checks, the most worth checking first")
    results = "use these results of BirdNET-Analyzer, and do not listen anew"
    add("--candidates", type=Path, nargs="+", action="extend", metavar="PATH", help=results)
    add("--checks-for", choices=["species", "sites", "measure"], default="species", help="what --out asks about")
    add("--checks", type=from_one, metavar="N", help="at most so many rows in --out (for each species, to measure)")
    add("--target", action="append", default=[], metavar="NAME", help="only this species; repeat it")
    add("--presence", type=Path, metavar="CSV", help="each confirmed species at each site")
    add("--accuracy", type=Path, metavar="CSV", help="each measured species' precision curve and threshold")
    add("--report", type=Path, metavar="CSV", help=REPORT_HELP)


def _add_reporting(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", metavar="PROJECT", help="a project's name or folder, or its archive")
    add("--out", type=Path, required=True, metavar="FILE", help=".html, .docx, or .zip for both with the bundle")
    add("--data", type=Path, metavar="DIR", help="where the files are, if an archive does not hold them")


def build_parser(chosen: str | None) -> ArgumentParser:
    """Only the ``chosen`` command gets its outputs."""
    description = "One label per file in, a label for every segment out."
    parser = ArgumentParser(prog="gmil", description=description, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"gmil {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    _add_workers(command("app", "Open the app in a browser (the default)."))

    sample = command("sample", "Write a simulated sample: its files, labels and truth.")
    sample.add_argument("name", choices=["birds", "forest"])
    sample.add_argument("folder", type=Path, metavar="DIR")

    annotate = command("annotate", "Train on file labels or checks, then label every segment of every file.")
    annotate.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    for add_options in (_add_verdicts, add_labels, _add_cutting, _add_training, _add_running):
        add_options(annotate)

    predict = command("predict", "Apply a saved model to other files.")
    predict.add_argument("model", type=Path, metavar="MODEL")
    predict.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    _add_verdicts(predict)
    _add_running(predict)

    compare = command("compare", "Cross-validate the methods side by side.")
    compare.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    for add_options in (_add_comparing, add_labels, _add_cutting, _add_running):
        add_options(compare)

    find = command("find", "List the segments that resemble an example, or BirdNET's candidates. It needs no labels.")
    find.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    for add_options in (_add_finding, _add_cutting, _add_running):
        add_options(find)
    explore = command("explore", "List what is here, to check: species by BirdNET, or groups of like sounds.")
    explore.add_argument("data", type=Path, metavar="DATA", help="a folder or ZIP of recordings")
    for add_options in (_add_exploring, _add_verdicts, _add_cutting, _add_running):
        add_options(explore)

    _add_reporting(command("report", "Write a project's survey report."))

    if chosen in ("annotate", "predict"):
        _add_outputs(commands.choices[chosen], chosen)
    return parser
