"""`gmil predict`."""

from __future__ import annotations

import shutil
from argparse import Namespace
from dataclasses import replace

from gmil_core import limits
from gmil_core.cli.console import progress_bar
from gmil_core.cli.inputs import announce_features, feature_cache, workers
from gmil_core.cli.outputs import check_outputs, resume_folder, write_outputs
from gmil_core.formats.cells import read_bytes
from gmil_core.formats.model_file import read_model
from gmil_core.workflows.annotation import check_cutoff
from gmil_core.workflows.places import Places
from gmil_core.workflows.predict import check_applicable, predict
from gmil_core.workflows.report import Report
from gmil_core.workflows.source import open_source


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    saved = read_model(read_bytes(arguments.model, limits.MODEL_BYTES), arguments.model.name)
    if arguments.cutoff is not None:
        saved = replace(saved, cutoff=check_cutoff(arguments.cutoff))
    announce_features(arguments, saved.describer.settings)
    report, done = Report(), resume_folder(arguments.out)
    with open_source(arguments.data) as source, progress_bar() as progress:
        check_applicable(saved, source)
        parts = predict(
            saved, source, feature_cache(), workers(arguments), report, progress, arguments.feature_model, done
        )
        write_outputs(parts, saved, Places(source), report, arguments)
    shutil.rmtree(done, ignore_errors=True)
