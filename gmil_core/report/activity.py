"""The report's section on activity, by the clock and around sunrise and sunset."""

from __future__ import annotations

from collections.abc import Iterator

from gmil_core.errors import InputError, count_of
from gmil_core.exports.result_tables import ActivityByHourTable, ActivityBySunTable
from gmil_core.metadata.schedule import on_utc
from gmil_core.project.models.results import Findings
from gmil_core.report import figures
from gmil_core.report.document import Block, Figure, Heading, Paragraph
from gmil_core.summaries.shares import most_detected

FEWEST_FOR_ACTIVITY = 3  # detections


def activity_section(findings: Findings, statistics: list[str]) -> Iterator[Block]:
    """Adds to ``statistics`` what the methods must say of it."""
    yield Heading("Activity")
    try:
        hours = findings.summary(ActivityByHourTable("activity-by-hour")).pooled
    except InputError:
        yield Paragraph("There is no activity by hour, because no recording has a time of day.", True)
        return
    try:
        sun = findings.summary(ActivityBySunTable("activity-by-sun")).pooled
    except InputError:
        sun = hours.iloc[:0].assign(event="", hours_after=0)
    detections = hours.groupby("species").detections.sum()
    if not (chosen := [name for name in most_detected(hours) if detections[name] >= FEWEST_FOR_ACTIVITY]):
        yield Paragraph(
            f"No species has the {FEWEST_FOR_ACTIVITY} reliable detections that a figure of its activity needs.",
            True,
        )
        return
    yield Paragraph(
        "Each bar is the share of that hour's recordings that are a detection, at all sites together, and its line "
        "is the 95% interval. The pale part has only unchecked marks or candidates. Nothing was recorded in the grey "
        f"hours. The figures are of the {len(chosen):,} most often detected species."
    )
    if sun.empty:
        yield Paragraph(
            "Activity around sunrise and sunset needs the sites' coordinates and the clock's offset from UTC.", True
        )
    if on_utc(findings.records[0].sites_and_times):
        yield Paragraph("The clock of some recordings is on UTC, and was not converted to local time.", True)
    for name in chosen:
        panels = {"Hour of the day": hours[hours.species == name].set_index("hour")}
        panels |= {
            f"Hours after {event}": own.set_index("hours_after")
            for event, own in sun[sun.species == name].groupby("event")
        }
        yield Figure(f"{name}: {count_of(int(detections[name]), 'detection')}.", figures.activity_panels(panels))
    statistics.append(
        "Activity is the share of recordings that were a detection. Its 95% interval allows for recordings of one "
        "site and day being alike (Korn and Graubard 1998), and for unchecked recordings being either a yes or a no."
    )
