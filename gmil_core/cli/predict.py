"""`gmil predict`."""

from __future__ import annotations

import hashlib
import os
import shutil
from argparse import Namespace
from contextlib import closing
from dataclasses import replace

from gmil_core import limits
from gmil_core.cli.accounting import account_for, early_report
from gmil_core.cli.claims import claiming
from gmil_core.cli.console import progress_bar
from gmil_core.cli.inputs import announce_features, feature_cache, workers
from gmil_core.cli.outputs import wanted_exports, write_outputs
from gmil_core.exports.export import Results
from gmil_core.formats.cells import read_bytes
from gmil_core.media.opening import open_source
from gmil_core.pipeline.annotation import check_cutoff
from gmil_core.pipeline.model_file import read_model
from gmil_core.pipeline.predict import check_applicable, predict
from gmil_core.pipeline.report import Report


def run(arguments: Namespace) -> None:
    targets = wanted_exports(arguments)
    saved = read_model(read_bytes(arguments.model, limits.MODEL_BYTES), arguments.model.name)
    if arguments.cutoff is not None:
        saved = replace(saved, cutoff=check_cutoff(arguments.cutoff))
    announce_features(arguments, saved.extractor.settings)
    out = arguments.out
    done = out.with_name(f".{out.name}.resume")  # what has been done so far; removed when the run ends well
    run_name = hashlib.sha256(os.fsencode(out.resolve())).hexdigest()[:16]
    with (
        claiming(targets.values()),
        open_source(arguments.data, run_name=run_name) as source,
        progress_bar() as progress,
    ):
        check_applicable(saved, source)
        visits = account_for(arguments, source, targets, target=saved.target)
        results = Results(saved, visits, Report(), scratch_folders={out: done} if source.paths else {})
        parts = predict(
            saved, source, feature_cache(), workers(arguments), results.report, progress, arguments.feature_model, done
        )
        with closing(parts):  # the workers stop before a ZIP's files are removed
            write_outputs(targets, parts, results, out, early_report(visits))
        shutil.rmtree(done, ignore_errors=True)
