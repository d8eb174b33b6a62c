"""What a project and each of its species remember, as typed records. Each field is saved under its own name."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gmil_core.disk import inside
from gmil_core.media.cut_settings import CutSettings
from gmil_core.model.settings import DEFAULT_CUTOFF, TrainSettings
from gmil_core.summaries.choices import Choices, DetectionRule


@dataclass(frozen=True)
class Location:
    """Anywhere on this computer if ``in_place``, else within the project's folder."""

    path: str
    in_place: bool = False

    def resolve(self, project_folder: Path) -> Path:
        return Path(self.path) if self.in_place else inside(project_folder, self.path)


@dataclass(frozen=True)
class ProjectSettings:
    name: str = ""
    data: Location | None = None
    # Further folders, each under the name that leads its files' names. ``data`` gets one too if names would clash.
    seasons: dict[str, Location] = field(default_factory=dict)
    data_name: str = ""
    # Files that are read in place are never changed, so they are renamed and deleted only here, by their own names.
    new_names: dict[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    cuts: dict[str, CutSettings] = field(default_factory=dict)  # by medium
    network: str | None = None  # the user's own copy of a pretrained model
    sample: str | None = None
    review_context: float = 1.0
    review_speed: float = 1.0
    last_statement_before_expanding: int = 0  # see `files.triggered`
    rule: DetectionRule = Choices().rule
    occasion_days: int = Choices.occasion_days
    bout_gap_s: float = Choices.bout_gap_s
    exclusive: bool = False
    season: tuple[int, int] | None = None
    reviewers: tuple[str, ...] = ()  # who share the queues
    overlap_percent: int = 10  # of their checks, which a second person makes too

    @property
    def choices(self) -> Choices:
        return Choices(self.rule, self.occasion_days, self.bout_gap_s, season=self.season, exclusive=self.exclusive)

    @property
    def locations(self) -> dict[str, Location]:
        """All that hold files, by the name that leads theirs."""
        return {self.data_name: self.data, **self.seasons} if self.data else {}


@dataclass(frozen=True)
class TruthChoice:
    kind: Literal["none", "files", "column", "verdicts"] = "none"
    files: Location | None = None
    column: str | None = None
    positive: tuple[str, ...] = ()


@dataclass(frozen=True)
class SpeciesSettings:
    subject: str | None = None  # its name in the last sheet that named it
    typed_kind: str | None = None  # what a bare number means when it is typed
    training: TrainSettings = field(default_factory=TrainSettings)
    cutoff: float = DEFAULT_CUTOFF
    truth: TruthChoice = field(default_factory=TruthChoice)
    experiment_threshold: int | None = None
    sweep: bool = True
    precision_percent: int = 90
    cutoff_from_precision: bool = False  # then ``cutoff`` serves only while no cut-off is shown to reach it
    birdnet_name: str | None = None  # in BirdNET's results, where they know it by none of its own names
    guessed: bool = False  # only a program has proposed it, so it is listed only while it has a yes
    unlisted: bool = False
