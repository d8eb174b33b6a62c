"""What became of every file: used, used with a warning, or skipped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from gmil_core.errors import count_of
from gmil_core.labels.labelling import Labelling
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.metadata.summary import time_warnings


@dataclass
class Report:
    statuses: dict[str, str] = field(default_factory=dict)
    reasons: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def joined(cls, reports: Iterable[Report]) -> Report:
        """A new one, in which a file counts as used if any of them used it."""
        joined = cls()
        for report in reports:
            for name, status in report.statuses.items():
                if status != "skipped":
                    joined.use(name, report.reasons.get(name, ()))
                elif name not in joined.statuses:
                    joined.skip(name, " ".join(report.reasons[name]))
        return joined

    def use(self, name: str, warnings: Iterable[str] = ()) -> None:
        if self.statuses.get(name) != "warning":  # else it was read before, for training
            self.statuses[name] = "ok"
            self.reasons.pop(name, None)
        for warning in warnings:
            self.warn(name, warning)

    def warn(self, name: str, reason: str) -> None:
        self.statuses[name] = "warning"
        if reason not in self.reasons.setdefault(name, []):
            self.reasons[name].append(reason)

    def skip(self, name: str, reason: str) -> None:
        self.statuses[name] = "skipped"
        self.reasons[name] = [reason]

    def note_sheets(self, said: Labelling, lead: str = "") -> None:
        for name, disagreement in said.disagreements.items():
            if self.statuses.get(name) != "skipped":
                self.warn(name, f"{lead}Its labels disagree: {disagreement}")
        self.note_absent((name for sheet in said.sheets for name in sheet.unmatched), "The label sheet")

    def note_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        used = [name for name, status in self.statuses.items() if status != "skipped"]
        for name, warning in time_warnings(sites_and_times, used).items():
            self.warn(name, warning)
        self.note_absent(sites_and_times.metadata.unmatched, "The metadata sheet")

    def note_absent(self, names: Iterable[str], named_by: str) -> None:
        for name in names:
            if name not in self.statuses:
                self.skip(name, f"{named_by} names it, but there is no such file.")

    @property
    def skipped(self) -> list[str]:
        return [name for name, status in self.statuses.items() if status == "skipped"]

    def table(self) -> pd.DataFrame:
        rows = [(name, status, " ".join(self.reasons.get(name, []))) for name, status in sorted(self.statuses.items())]
        return pd.DataFrame(rows, columns=["file", "status", "reason"])

    def summary(self) -> str:
        counts = Counter(self.statuses.values())
        return (
            f"{count_of(len(self.statuses), 'file')}: {counts['ok'] + counts['warning']:,} used "
            f"({counts['warning']:,} with a warning), {counts['skipped']:,} skipped."
        )
