"""Where each of Review's queues gets its questions: from a model, from BirdNET's candidates, or from other people."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN
from gmil_core.errors import InputError
from gmil_core.labels.checks.measuring import MeasuringCheck
from gmil_core.labels.verdicts import NO, UNSURE, YES, latest_by_stretch
from gmil_core.pipeline.checking.queues import ORDERS, QueueFilter, in_turns, review_queue
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.pipeline.events import Events, event_numbers
from gmil_core.pipeline.measuring.validation import MORE, SAMPLE_SIZE
from gmil_core.pipeline.ranks import files_of_rows
from gmil_core.project.checking.measuring import draw_sample, measurement_of, open_draws
from gmil_core.project.checking.needs import SITES, VISITS
from gmil_core.project.exploring import community_of
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.labelling.examples import saved_example
from gmil_core.project.models.runs import RUN, Run
from gmil_core.project.species import Species
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.choices import MEASURE, TEACH
from gmil_core.summaries.settling import clips_to_settle, open_files
from gmil_core.ui.access import check_files
from gmil_core.ui.learning import learn_soon
from gmil_core.ui.modes.clips import Clip, ClipMode, clips_of, stretch
from gmil_core.ui.modes.measuring import MeasuringMode
from gmil_core.ui.modes.mode import Mode, question_about, scene_id
from gmil_core.ui.modes.queues import Queue, QueueMode
from gmil_core.ui.modes.teaching import TeachingMode
from gmil_core.ui.summaries.choices import findings_for
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import kept

SPECIES = "species"
SECOND = "second"
DISPUTED = "disputed"
ANSWERED = {"unsure": UNSURE, "yes": YES, "no": NO}
LONGEST_QUEUE = 5000


def _candidates(table: pd.DataFrame, species: int | str, name: str) -> list[Clip]:
    """They do not say their confidence, which would sway the answer."""
    return [
        Clip(species, name, row["file"], stretch(row["start_s"], row["end_s"]), group=row.get("group"))
        for row in table.head(LONGEST_QUEUE).to_dict("records")
    ]


@dataclass(frozen=True)
class Questions:
    """``attempt`` counts the queues that have been finished, so that one of the same kind starts afresh."""

    species: Species
    run: Run | None
    files: SiteDays
    only: QueueFilter
    layout: str
    by_event: bool = False
    attempt: int = 0

    def mode(self, order: str) -> Mode | None:
        """None if there is nothing to ask."""
        if self.run and order not in (SPECIES, SECOND, DISPUTED):
            return self._of_model(self.run, order)
        identity = self._identity(order, reviewer(), self.species.settings.birdnet_name)
        if not (clips := kept("queue", identity, lambda: self._clips(order))):
            return None
        return ClipMode(self.species, self._inventory, clips, blind=order == SECOND, id=identity, mode=self.layout)

    def _identity(self, *more: object) -> str:
        lineage = self.run and self.run.lineage
        return scene_id(self.species, lineage, self.layout, self.only, self.by_event, self.attempt, *more)

    @cached_property
    def _inventory(self) -> Inventory:
        return look(check_files(self.species.project))

    @cached_property
    def _allowed(self) -> set[str]:
        return set(compress(self.files.names, self.only.allows_files(self.files)))

    def _narrowed(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table.file.isin(self._allowed) & self.only.allows_scores(table.confidence.clip(0, 1))]

    def _clips(self, order: str) -> list[Clip]:
        project = self.species.project
        if order == DISPUTED:
            return clips_of(self._inventory, project.ledger.opinions.disputed)
        if order == SECOND:
            waiting = project.ledger.opinions.awaiting(reviewer(), project.settings.overlap_percent)
            return clips_of(self._inventory, [(each, "") for each in waiting])
        if order == SPECIES:
            return self._best_of_each_name()
        others = [each for each in Species.all_of(project) if order in (SITES, VISITS) and not each.result_id(RUN)]
        findings = findings_for(dict.fromkeys([self.species, *others]))
        every = zip(findings.species, findings.checked, strict=True)
        return [clip for each, records in every for clip in _candidates(self._rows(records, order), each.id, each.name)]

    def _best_of_each_name(self) -> list[Clip]:
        if not (community := community_of(self.species.project)):
            return []
        known = community.species
        return [
            Clip(
                known[row.common].id if row.common in known else row.common,
                known[row.common].name if row.common in known else row.common,
                row.file,
                stretch(row.start_s, row.end_s),
                (row.scientific,),
                row.common,
            )
            for row in self._narrowed(community.to_confirm).itertuples()
        ]

    def _rows(self, records: CheckedRecords, order: str) -> pd.DataFrame:
        table = records.candidates
        if order == MEASURE:
            validation = records.validation
            rows = table.iloc[validation.next_rows(validation.checks_wanted or MORE)]
            return rows[rows.file.map(self.only.is_own).astype(bool)]  # a filter would bias the sample
        if order in (SITES, VISITS):
            return self._narrowed(clips_to_settle(records, by_day=order == VISITS))
        rows = self._narrowed(table[records.answers == ANSWERED.get(order, UNKNOWN)])
        return rows.sample(frac=1, random_state=0) if order == "random" else rows

    def _of_model(self, run: Run, order: str) -> Mode | None:
        species = self.species
        scene = {"mode": self.layout, "question": question_about(species.name, run.segments.medium, self.layout)}
        if order == TEACH:
            learn_soon(species)  # it gets ready while the first page is being checked
            allowed = self.only.allows_files(self.files)
            identity = self._identity(order, saved_example(species))
            return TeachingMode(species, run, allowed, id=identity, **scene) if allowed.any() else None
        identity = self._identity(order)
        if order == MEASURE:
            checks = kept("queue", identity, lambda: self._measuring(run))
            return MeasuringMode(species, run, checks, id=identity, mode=self.layout) if checks else None
        queue = kept("queue", identity, lambda: self._segments(run, order))
        return QueueMode(species, run, queue, id=identity, **scene) if len(queue) else None

    def _measuring(self, run: Run) -> Sequence[MeasuringCheck]:
        """A sample is drawn if none is waiting."""
        if not (waiting := open_draws(self.species, run)):
            with suppress(InputError):  # every place has been checked
                draw_sample(
                    self.species, run, MORE if measurement_of(self.species, run).survey else SAMPLE_SIZE, reviewer()
                )
            waiting = open_draws(self.species, run)
        return [check for check in waiting if self.only.is_own(check.file)]

    def _segments(self, run: Run, order: str) -> Queue:
        species = self.species
        annotation = run.annotation(species)
        segments = annotation.segments
        answers = run.answers(species).answers
        unchecked = (answers == UNKNOWN) & (annotation.labels.verdicts == UNKNOWN)  # a stretch settles segments too
        offered = answers == ANSWERED[order] if order in ANSWERED else unchecked
        offered = offered & self.only.allows(annotation, self.files)
        settles = order in (SITES, VISITS)
        groups = np.zeros(0, int)
        if settles:
            still_open = open_files(findings_for({species: run}).every[0], by_day=order == VISITS)
            groups = still_open.reindex(segments.names, fill_value=-1).to_numpy(int)
            offered &= annotation.marked & np.repeat(groups >= 0, segments.sizes)
        events = None
        if self.by_event or (settles and segments.medium.in_sequence):
            # An event is made of what is offered, so that one answer never reaches a segment that has another.
            marked = offered if order in ANSWERED else annotation.marked & unchecked
            events = Events(event_numbers(segments, marked), annotation.logits)
            offered = events.leading(offered)
        rows = review_queue(annotation, order if order in ORDERS else "highest", offered, run.saved.model.settings.seed)
        if settles:
            return Queue(in_turns(rows, groups[files_of_rows(segments)[rows]]), annotation, events, self.files, groups)
        given = latest_by_stretch(species.project.ledger.verdicts(species.id), run.files(species.project))
        stretches = [
            (name, (start, end))
            for (name, start, end), verdict in given.items()
            if verdict.answer == ANSWERED.get(order) and name in self._allowed
        ]
        return Queue(rows, annotation, events, stretches=stretches)
