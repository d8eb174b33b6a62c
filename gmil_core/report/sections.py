"""What the report says, section by section. A part that lacks its dates or coordinates says so, and is left out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from gmil_core import __version__
from gmil_core.errors import count_of, name_some
from gmil_core.exports.plot_cover import PlotCoverTable
from gmil_core.exports.result_tables import CoverTable, PresenceTable
from gmil_core.metadata.positions import positions_of
from gmil_core.metadata.schedule import DAY_S, NO_SITE, as_dates, schedule_of
from gmil_core.progress import Progress, silent
from gmil_core.project.models.results import Findings
from gmil_core.report import figures
from gmil_core.report.activity import activity_section
from gmil_core.report.class_maps import class_maps
from gmil_core.report.cover import cover_rows
from gmil_core.report.document import Block, Document, Figure, Gallery, Heading, Paragraph, Table
from gmil_core.report.examples import example_of
from gmil_core.report.methods import methods_of
from gmil_core.report.reliability import accuracy_section, none_found_section
from gmil_core.summaries.completeness import accumulation
from gmil_core.summaries.presence import STATUSES, all_sites

SITES_ACROSS = 7
CELLS = dict(zip(STATUSES, ("✓ {confirmed:,}", "● {detections:,}", "?", "–", "", "n/s"), strict=True))
SHADES = dict(zip(STATUSES, ("CDE6F5", "CCECE3", "FBECCC"), strict=False))
KEY = dict(
    zip(
        STATUSES,
        (
            "✓ confirmed by a person, in so many files",
            "● detected in so many files, by a rule that was measured to be right 95% of the time",
            "? only unchecked marks or candidates, so not yet known",
            "– none found",
            "a blank: nothing recorded",
            "n/s not searched for this species",
        ),
        strict=True,
    )
)


def _length(hours: float) -> str:
    return (
        f"{hours:,.1f} hours"
        if hours >= 1
        else f"{60 * hours:.0f} minutes"
        if hours >= 0.05
        else f"{3600 * hours:.0f} s"
    )


def _period(starts: pd.Series) -> str:
    days = (starts // DAY_S).dropna()
    return " to ".join(dict.fromkeys(as_dates(np.array([days.min(), days.max()])))) if len(days) else ""


@dataclass
class Sections:
    """``statistics`` gathers what the methods must say of the sections that were made."""

    findings: Findings
    progress: Progress = silent
    statistics: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        first = self.findings.records[0]
        self._sites_and_times = first.sites_and_times
        self._medium = first.medium
        self._noun = first.medium.noun if first.medium.place_columns else "file"
        self._presence = self.findings.summary(PresenceTable("presence")).table
        self._found = self._presence[self._presence.status.isin(STATUSES[:2])]

    @cached_property
    def _files(self) -> pd.DataFrame:
        """Those that were searched for any species, each once."""
        files = pd.concat([each.used_files[["site", "start", "hours", "copy"]] for each in self.findings.records])
        return files[~files.index.duplicated() & ~files["copy"]]

    @property
    def extent(self) -> str:
        files = self._files
        length = f" ({_length(files.hours.sum())})" if self._medium.in_sequence else ""
        sites = len(set(files.site) - {NO_SITE})
        where = f" from {count_of(sites, 'site')}" if sites else ""
        when = f", dated {period}," if (period := _period(files.start)) else ""
        return f"{count_of(len(files), self._noun)}{length}{where}{when}"

    def summary(self) -> Iterator[Block]:
        confirmed = self._found[self._found.status == STATUSES[0]].species.nunique()
        found = self._found.species.nunique()
        by_people = (
            ""
            if not found
            else ", all confirmed by a person"
            if found == confirmed
            else f", {confirmed:,} confirmed by a person"
        )
        said = f"In {self.extent} we found {found:,} species{by_people}."
        if unknown := int((self._presence.status == STATUSES[2]).sum()):
            said += f" In {count_of(unknown, 'case')}, it is not yet known whether a species was at a site."
        yield Paragraph(said)

    def effort(self) -> Iterator[Block]:
        yield Heading("Effort")
        by_site = self._files.groupby("site")
        sites = pd.DataFrame(
            {"files": by_site.size(), "hours": by_site.hours.sum(), "period": by_site.start.agg(_period)}
        )
        sites = sites.reindex(all_sites(self._sites_and_times)).fillna({"files": 0, "hours": 0, "period": ""})
        sites = sites.join(positions_of(self._sites_and_times)).assign(number=range(1, len(sites) + 1))
        sites["species"] = self._found.groupby("site").species.nunique().reindex(sites.index, fill_value=0)
        placed = sites.dropna(subset="latitude")
        columns = {
            "No.": sites.number.map(str) if len(placed) else None,
            "Site": sites.index,
            "Coordinates": [
                f"{y:.4f}, {x:.4f}" * (y == y) for y, x in zip(sites.latitude, sites.longitude, strict=True)
            ]
            if len(placed)
            else None,
            "Dates": sites.period if sites.period.any() else None,
            f"{self._noun.capitalize()}s": sites.files.map("{:,.0f}".format),
            "Time": sites.hours.map(_length) if self._medium.in_sequence else None,
            "Species found": sites.species.map(str),
        }
        shown = {name: column for name, column in columns.items() if column is not None}
        yield Table("Effort at each site.", list(shown), list(zip(*shown.values(), strict=True)))
        every = schedule_of(self._sites_and_times).files
        in_season = every.index[self.findings.records[0].choices.in_season(every.start // DAY_S)]
        if len(unused := in_season.difference(self._files.index)):
            reasons = "could not be read, had not been searched, or were copies of others"
            yield Paragraph(
                f"Not counted as effort: {count_of(len(unused), 'file')} that {reasons} ({name_some(unused)}).", True
            )
        if placed.empty:
            yield Paragraph("There is no map, because no site's coordinates were given.", True)
            return
        lacking = f" Not shown, for want of coordinates: {name_some(sites.index.difference(placed.index))}."
        caption = "The sites, numbered as in the table. A larger circle has more species."
        yield Figure(caption + lacking * (len(placed) < len(sites)), figures.site_map(placed))

    def species_by_site(self) -> Iterator[Block]:
        yield Heading("Species by site")
        scientific = {each.target: each.scientific for each in self.findings.checked if each.scientific}
        key = "; ".join(words for status, words in KEY.items() if status in set(self._presence.status))
        for season, table in self._presence.groupby("season"):
            starts = self._files.start
            lead = (
                f"The season from {season}."
                if season
                else "Undated files."
                if starts.notna().any() and self._presence.season.any()
                else "Each species at each site."
            )
            cells = table.assign(cell=[CELLS[row["status"]].format(**row) for row in table.to_dict("records")])
            texts, statuses = (cells.pivot(index="species", columns="site", values=each) for each in ("cell", "status"))
            order = sorted(texts.index, key=str.casefold)
            for first in range(0, texts.shape[1], SITES_ACROSS):
                sites = list(texts.columns[first : first + SITES_ACROSS])
                names = ["Species", *["Scientific name"] * bool(scientific)]
                rows = [
                    [name, *[scientific.get(name, "")] * bool(scientific), *texts.loc[name, sites]] for name in order
                ]
                shades = {
                    (row, column + len(names)): SHADES[status]
                    for (row, column), status in np.ndenumerate(statuses.loc[order, sites].to_numpy())
                    if status in SHADES
                }
                yield Table(f"{lead} Key: {key}.", [*names, *sites], rows, shades, 1 if scientific else None)

    def cover(self) -> Iterator[Block]:
        findings = self.findings
        if not (findings.every and CoverTable("cover").suits(self._medium)):
            return
        yield Heading("Cover")
        by_plot = bool(findings.every[0].saved.extractor.settings.ground_cm)
        table = findings.summary(PlotCoverTable("plot-cover") if by_plot else CoverTable("cover")).table
        rows = cover_rows(table)
        caption = (
            "Cover with an interval was corrected by so many random points, and the last column says how many that "
            "interval would have taken without the model. Any other cover is the model's own estimate."
        )
        yield Table(caption, list(rows), rows.to_numpy().tolist())
        yield from class_maps(findings) if by_plot else ()
        if findings.every[0].choices.exclusive:
            self.statistics.append(
                "The classes were exclusive: each segment went to the likeliest class that marked it, and 'other' is "
                "the rest of the ground."
            )
        if table.points.notna().any():
            spread = "" if by_plot else " Each site's interval also allows for the spread among its photos."
            self.statistics.append(
                "Cover was estimated from points that were drawn with known probabilities, checked by a person and "
                f"kept out of training, with the model's scores as strata.{spread}"
            )

    def completeness(self) -> Iterator[Block]:
        every = [each for each in self.findings.records if each.detected.any()]
        if min(len(every), len(self._files)) < 2:
            return
        yield Heading("Species accumulation")
        files = self._files.index
        least, most = (
            accumulation(len(files), [max(1, int(holding.reindex(files, fill_value=False).sum())) for holding in own])
            for own in ([each.detected for each in every], [each.detected | each.unsettled for each in every])
        )
        caption = (
            f"The mean number of species in so many {self._noun}s, taken in random order. A curve that is still "
            "rising at its end suggests that more effort would add species."
        )
        if not np.allclose(least[1], most[1]):
            caption += (
                " The line counts detections only. Checking usually stops at a site's first yes, so the true curve "
                "lies higher: the shading reaches to where it would be if these species' unchecked marks and "
                "candidates were all right."
            )
        yield Figure(caption, figures.accumulation_curve(*least, most[1], self._noun))
        self.statistics.append(
            f"The species accumulation curve is the exact mean over random orders of the {self._noun}s (Colwell "
            "et al. 2004)."
        )

    def activity(self) -> Iterator[Block]:
        if self._medium.in_sequence:
            yield from activity_section(self.findings, self.statistics)

    def reliability(self) -> Iterator[Block]:
        yield from accuracy_section(self.findings)
        yield from none_found_section(self._presence, self._noun)

    def examples(self) -> Iterator[Block]:
        findings = self.findings
        paths = list(self._sites_and_times.source.of_medium(self._medium).values())
        if not self._medium.place_columns:
            return
        settings = self._medium.with_defaults(
            findings.project.cut_settings(self._medium), paths[:: len(paths) // 30 + 1]
        )
        whole, records = findings.taken_by(PresenceTable("presence"))
        shown = []
        for done, (species, own, annotation) in enumerate(
            sorted(zip(findings.species, records, whole, strict=True), key=lambda each: each[1].target.casefold())
        ):
            self.progress("Drawing the examples", done / len(records))
            shown.append(
                example_of(species, own, annotation, annotation.saved.extractor.settings if annotation else settings)
            )
        yield Heading("An example of each species")
        if made := [each for each in shown if each]:
            yield Gallery(made)
        else:
            yield Paragraph(
                "There is none, because " + ("nothing was confirmed." if paths else "the files were not at hand."), True
            )


def write_up(findings: Findings, cautions: list[str], progress: Progress = silent) -> Document:
    sections = Sections(findings, progress)
    blocks: list[Block] = [*sections.summary(), *(Paragraph(each, True) for each in cautions)]
    parts = (
        sections.effort,
        sections.species_by_site,
        sections.cover,
        sections.completeness,
        sections.activity,
        sections.examples,
        sections.reliability,
    )
    for done, part in enumerate(parts):
        progress("Writing the report", done / len(parts))
        blocks += part()
    methods, references = methods_of(findings, sections.extent, sections.statistics)
    blocks += [Heading("Methods"), *map(Paragraph, methods)]
    blocks += [Heading("References"), *map(Paragraph, references)] if references else []
    simulated = " The data are simulated." * bool(findings.project.sample)
    return Document(
        findings.project.name, f"Survey report, made on {date.today()} with gmil {__version__}.{simulated}", blocks
    )
