"""What the summaries need to know of one species, whether a model found it or people did."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property

import pandas as pd

from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import Verdict
from gmil_core.media.medium import Medium
from gmil_core.metadata.schedule import DAY_S, schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.choices import Choices

NO_MODEL = "no model"


def copies_among(contents: Mapping[str, object], sites: SitesAndTimes, first_of: dict[object, str]) -> list[bool]:
    """Whether a site's earlier file has the same content, or the same name in another format."""
    copies = []
    for name, content in contents.items():
        keys = [name.rpartition(".")[0] or name, *([content] if content else [])]
        copies.append(bool({first_of.setdefault((sites.site(name), key), name) for key in keys} - {name}))
    return copies


class Records(ABC):
    sites_and_times: SitesAndTimes
    choices: Choices
    files: FileIndex
    verdicts: Sequence[Verdict]

    @property
    @abstractmethod
    def target(self) -> str: ...

    @property
    @abstractmethod
    def medium(self) -> Medium: ...

    @property
    @abstractmethod
    def learned(self) -> str:
        """The model's judgement, as the tables give it."""

    @abstractmethod
    def tally(self) -> pd.DataFrame:
        """A row for each file that was searched for the species, as ``tally_of`` gives, and whether it is a `copy`."""

    @abstractmethod
    def moments(self, part: Annotation | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The tally of this part's files, and for each `mark` or `yes` in them its file's `number` and `start_s`."""

    @property
    @abstractmethod
    def detected(self) -> pd.Series:
        """For each of the ``used_files``."""

    @property
    @abstractmethod
    def unsettled(self) -> pd.Series:
        """The files that have marks, and are neither a detection nor known to be none."""

    @property
    @abstractmethod
    def marks_hold(self) -> bool:
        """Whether amounts may rest on the marks."""

    @property
    def marks_detect(self) -> bool:
        """Whether an unchecked mark in a detection counts as the species."""
        return self.choices.rule.trusts_marks

    @cached_property
    def all_files(self) -> pd.DataFrame:
        """Each file's tally, site and time. Ask only when all have gone by."""
        return schedule_of(self.sites_and_times).joined(self.tally())

    @cached_property
    def used_files(self) -> pd.DataFrame:
        """Those of the chosen season."""
        return self.all_files[self.choices.in_season(self.all_files.start // DAY_S)]
