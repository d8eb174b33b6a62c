"""Surveys whose marks are simply stated, so that no sound has to be read and no model trained."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.writing import write_exports
from gmil_core.labels.text import parse_label
from gmil_core.media.medium import Segments
from gmil_core.media.segments import FileSegments
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import read_models
from gmil_core.pipeline.report import Report
from gmil_core.summaries.choices import Choices, DetectionRule
from gmil_core.summaries.results import Results
from tests.support.needs import ROOT

SURE = 30.0


@cache
def fixture_model(kind="syllables"):
    return read_models((ROOT / "tests/fixtures/format2" / kind / "model.gmil").read_bytes(), kind)[0]


def marks(files, target="wren", labels=None, verdicts=None, **saved):
    """``files`` have a text with a character for each 10 s: `x` is marked. ``verdicts`` are by file and segment."""
    saved = replace(fixture_model(), **{"target": target, "cutoff": 0.5} | saved)
    described = {}
    for name, text in files.items():
        boxes = np.array([(10 * at, 10 * at + 10, 250, 12_000) for at in range(len(text))], float).reshape(-1, 4)
        described[name] = FileSegments(boxes, np.zeros(0), (10.0 * len(text), 24_000))
    segments = Segments.of_files(saved.extractor.settings.medium, described)
    logits = np.array([SURE if each == "x" else -SURE for each in "".join(files.values())])
    answers = np.full(len(logits), UNKNOWN, np.int8)
    for (name, segment), answer in (verdicts or {}).items():
        answers[segments.rows(segments.names.index(name)).start + segment] = answer
    said = {name: parse_label(text, "presence", "") for name, text in (labels or {}).items()}
    return Annotation(saved, segments, logits, said, answers)


class Survey:
    """``unusable`` files were found but could not be read. ``sheet`` is a metadata sheet."""

    def __init__(self, *whole, unusable=(), sheet="", rule="any", elsewhere=False, **choices):
        self.whole = whole
        source = Source("survey", absent=(*whole[0].segments.names, *unusable))
        metadata = Metadata()
        if sheet:
            metadata.add(sheet.encode(), "sheet.csv", source.names)
        self.sites_and_times = SitesAndTimes(source, metadata=metadata)
        self.options = {"choices": Choices(DetectionRule.read(rule), **choices), "trained_elsewhere": elsewhere}

    def _results(self):
        return [Results(each.saved, self.sites_and_times, Report, **self.options) for each in self.whole]

    def download(self, option):
        self.every = self._results()
        for results, annotation in zip(self.every, self.whole, strict=True):
            results.count(annotation)
        return _export(option).download(self.whole, self.every).decode()

    def table(self, option):
        return pd.read_csv(io.StringIO(self.download(option)))

    def notes(self, option):
        self.download(option)
        return " ".join(_export(option).summary(self.whole, self.every).notes)

    def written_in_parts(self, option, path, count):
        batches = np.array_split(np.arange(len(self.whole[0].segments.names)), count)
        parts = ([each.take(files) for each in self.whole] for files in batches)
        write_exports({_export(option): path}, parts, self._results())
        return path.read_text()


def _export(option):
    return next(export for export in all_exports() if export.option == option)
