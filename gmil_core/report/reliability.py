"""The report's sections on how right its detections are, and on what finding none is worth."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gmil_core.errors import count_of, name_some
from gmil_core.exports.accuracy import in_words, is_measured, threshold_in_words
from gmil_core.project.models.results import Findings
from gmil_core.report import figures
from gmil_core.report.document import Block, Figure, Gallery, Heading, Paragraph, Table
from gmil_core.summaries.completeness import chances_of_missing
from gmil_core.summaries.presence import STATUSES

FEWEST_FOR_A_RATE = 5


def accuracy_section(findings: Findings) -> Iterator[Block]:
    yield Heading("How right it is")
    rows = [
        [
            each.target,
            *(
                "none marked" if np.isnan(share.estimate) else in_words(share)
                for share in (found.precision, found.recall)
            ),
            f"{found.checks:,}",
        ]
        for each in findings.every
        if (found := each.measurement.survey)
    ]
    if rows:
        caption = (
            "The models' marks, by random checks. Precision is the share of the marks that are right, and recall "
            "the share of the species that is marked."
        )
        yield Table(caption, ["Species", "Precision", "Recall", "Checks"], rows)
    if unmeasured := [each.target for each in findings.every if not is_measured(each)]:
        yield Paragraph(
            f"The marks of {name_some(unmeasured, 20)} were not measured by a random sample. The methods give "
            "their results on held-out files."
        )
    if curves := [each for each in findings.checked if is_measured(each)]:
        yield Gallery(
            [
                Figure(
                    f"{each.target}. {threshold_in_words(each.validation)}",
                    figures.precision_curve(each.validation.curve),
                )
                for each in curves
            ]
        )
    if rest := [each for each in findings.checked if not is_measured(each)]:
        is_confirmed = all(each.detected.equals(each.used_files.confirmed) for each in rest)
        basis = (
            "every detection was confirmed by a person, and is as right as that person"
            if is_confirmed
            else "unchecked candidates count as detections, and nobody has measured how right they are"
        )
        yield Paragraph(f"For {len(rest):,} species, {basis}.")
    if findings.checked:
        yield Paragraph("How often a species without a model was missed has not been measured.")


def none_found_section(presence: pd.DataFrame, noun: str) -> Iterator[Block]:
    if (none := presence[presence.status == STATUSES[3]]).empty:
        return
    yield Heading("What “none found” is worth")
    fewest = int(none.files.min())
    yield Paragraph(
        "None found does not mean absent. A species can be silent, distant, unknown to the detector, or about at "
        f"other times. At the least recorded site, with {count_of(fewest, noun)}, finding none shows only that the "
        f"species would be detected in under {1 - 0.05 ** (1 / fewest):.0%} of such {noun}s, with 95% confidence. "
        f"This section treats {noun}s as independent, so it is too hopeful where they were made close together."
    )
    table = chances_of_missing(presence).sort_index(key=lambda names: names.str.casefold())
    if rare := none.species.nunique() - len(table := table[table.detections >= FEWEST_FOR_A_RATE]):
        yield Paragraph(
            f"For {rare:,} species with none found at some site, there are fewer than {FEWEST_FOR_A_RATE} "
            "detections in all. That is too few to say how easily they are missed."
        )
    if len(table):
        rows = [
            [
                row.Index,
                f"{row.detections:,} of {row.files:,}",
                str(row.sites),
                f"{_chance(row.chance)} (at most {_chance(row.at_most)})",
            ]
            for row in table.itertuples()
        ]
        caption = (
            "The chance of finding none at the least recorded of those sites, if the species were as often "
            "detected there as where it was found. Unchecked files count as misses, which makes the chance "
            "larger."
        )
        yield Table(
            caption,
            ["Species", "Detections where it was found", "Sites with none found", "Chance of missing it"],
            rows,
        )


def _chance(share: float) -> str:
    return "under 1%" if share < 0.005 else f"{share:.0%}"
