"""The report's methods section and references. Each sentence is there only if that was done."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from gmil_core import __version__
from gmil_core.errors import count_of
from gmil_core.exports.accuracy import is_measured
from gmil_core.exports.methods import methods_text
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.pipeline.exploring.birdnet import LEAST_CONFIDENCE
from gmil_core.pipeline.exploring.order import CLIPS_FOR_A_SITE, CLIPS_FOR_A_SPECIES, WEAK_BELOW
from gmil_core.project.checking.verdicts import standing
from gmil_core.project.exploring import community_of
from gmil_core.project.labelling.birdnet_results import kept_results
from gmil_core.project.labelling.labels import labelling_of
from gmil_core.project.models.results import Findings
from gmil_core.project.species import Species

REFERENCES = {
    "Cohen 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological "
    "Measurement 20, 37–46.",
    "Colwell et al. 2004": "Colwell, R. K., Mao, C. X. and Chang, J. (2004). Interpolating, extrapolating, and "
    "comparing incidence-based species accumulation curves. Ecology 85, 2717–2727.",
    "Kahl et al. 2021": "Kahl, S., Wood, C. M., Eibl, M. and Klinck, H. (2021). BirdNET: A deep learning solution for "
    "avian diversity monitoring. Ecological Informatics 61, 101236.",
    "Korn and Graubard 1998": "Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Survey Methodology 24, 193–201.",
    "Oquab et al. 2024": "Oquab, M., Darcet, T., Moutakanni, T. et al. (2024). DINOv2: Learning robust visual features "
    "without supervision. Transactions on Machine Learning Research.",
    "Pham et al. 2018": "Pham, A. T., Raich, R., Fern, X. Z., Wong, W.-K. and Guan, X. (2018). Discriminative "
    "probabilistic framework for generalized multi-instance learning. IEEE International Conference on Acoustics, "
    "Speech and Signal Processing (ICASSP).",
    "Rubin 1981": "Rubin, D. B. (1981). The Bayesian bootstrap. The Annals of Statistics 9, 130–134.",
    "Wood and Kahl 2024": "Wood, C. M. and Kahl, S. (2024). Guidelines for appropriate use of BirdNET scores and other "
    "detector outputs. Journal of Ornithology 165, 777–782.",
}
FEATURES_CITED = {
    "birdnet": "BirdNET is described by Kahl et al. 2021.",
    "dinov2": "DINOv2 is described by Oquab et al. 2024.",
}


def _birdnet(findings: Findings) -> Iterator[str]:
    if not (community := community_of(findings.project)):
        return
    for kept in kept_results(findings.project):
        if kept.filtered is None:
            yield f"We imported {len(kept.results):,} candidate detections by BirdNET (Kahl et al. 2021)."
            continue
        files = len(kept.searched or ())
        yield (
            f"We applied the classifier of BirdNET 2.4 (Kahl et al. 2021) to {count_of(files, 'recording')}, with its "
            "embeddings averaged over consecutive 3 s stretches, and kept as candidates those with a confidence of at "
            f"least {LEAST_CONFIDENCE:g}."
        )
        if kept.filtered:
            lead = "Candidates" if kept.filtered == files else f"In {kept.filtered:,} of them, candidates"
            yield (
                f"{lead} were limited to the species that BirdNET's range model expects at the site, in the week of "
                "recording where that was known."
            )
        else:
            yield "No filter by place or season was applied."
    names = len({*community.clips.common, *community.confirmed_at})
    waiting = community.to_confirm.common.nunique()
    rejected = names - waiting - len(community.confirmed_at)
    yield (f"Of the {names:,} species proposed, {len(community.confirmed_at):,} were confirmed by a person.")
    if rejected:
        yield f"For {rejected:,}, none of the best candidates (up to {CLIPS_FOR_A_SPECIES}) was confirmed."
    if waiting:
        yield f"For {waiting:,}, the best candidates were not all checked, and they are not reported as present."


def _people(findings: Findings) -> Iterator[str]:
    project = findings.project
    ledger = project.ledger
    checks = [
        each for each in standing(*Species.all_of(project, with_unlisted=True)) if each.answer in (YES, NO, UNSURE)
    ]
    said = [
        labelling_of(species, own.files.contents)
        for species, own in zip(findings.species, findings.records, strict=True)
    ]
    noun = findings.records[0].medium.noun
    if labelled := len({name for each in said for name in each.labels}):
        yield f"People labelled {count_of(labelled, noun)} as a whole."
    checked = {each.place.box[:2] for each in checks}
    if placed := sum(place not in checked for each in said for _, place in each.within):
        yield f"People pointed out {count_of(placed, 'place')} within {noun}s."
    if checks:
        yes, no, unsure = (sum(each.answer == answer for each in checks) for answer in (YES, NO, UNSURE))
        yield f"Checks of {count_of(len(checks), 'place')} gave {yes:,} yes, {no:,} no and {unsure:,} unsure."
    if len(table := ledger.opinions.agreement()):
        pairs = [
            f"{pair.agreed:.0%} of {count_of(pair.places, 'place')}"
            + ("" if np.isnan(pair.kappa) else f", kappa {pair.kappa:.2f}")
            for pair in table.itertuples()
        ]
        yield f"Pairs of reviewers who could not see each other's answers agreed on {'; '.join(pairs)} (Cohen 1960)."
        if disputed := len(ledger.opinions.disputed):
            yield f"We treated as unsure the {count_of(disputed, 'place')} on which they still disagreed."


def _rule(findings: Findings) -> Iterator[str]:
    if not findings.checked:
        return
    rule = findings.checked[0].choices.rule
    lead = "For species without a trained model, a" if findings.every else "A"
    yield f"{lead} file counted as a detection if a person confirmed the species in it."
    if not any(each.searched for each in findings.checked):
        yield "Files that nobody labelled for a species were left out of its effort."
    elif rule.trusts_marks:
        yield f"So did any file with {count_of(rule.marks, 'candidate')} or more that had not been rejected."
    else:
        if any(each.all_files.sure.any() for each in findings.checked):
            yield "So did a file with a candidate at or above the species' measured threshold."
        yield (
            "We report none found at a site if BirdNET had no candidate there, or if all of its best candidates there "
            f"(up to {CLIPS_FOR_A_SITE}, or {CLIPS_FOR_A_SPECIES} below a confidence of {WEAK_BELOW:g}) were rejected."
        )


def _measuring(findings: Findings) -> Iterator[str]:
    if any(map(is_measured, findings.checked)):
        yield (
            "Where enough of a species' candidates had been checked in a random order within bands of confidence, we "
            "estimated their precision (compare Wood and Kahl 2024). The species' threshold was the lowest confidence "
            "from which the lower 95% bound of precision reached 0.95, and in whose own band 95% of the checks were "
            "right."
        )
    if any(map(is_measured, findings.records)):
        yield "The 95% intervals for accuracy come from a stratified, weighted Bayesian bootstrap (Rubin 1981)."


def methods_of(findings: Findings, effort: str, statistics: Sequence[str]) -> tuple[list[str], list[str]]:
    """Paragraphs, and the references that they cite. ``statistics`` are the sentences of the other sections."""
    features = {results.saved.extractor.settings.features for results in findings.every}
    paragraphs = [
        [f"We analysed {effort} with gmil {__version__}.", *_birdnet(findings), *_people(findings)],
        *([each] for each in (methods_text(findings.every).strip().split("\n\n") if findings.every else ())),
        [
            *(FEATURES_CITED.get(each, "") for each in sorted(features)),
            *_rule(findings),
            *_measuring(findings),
            *statistics,
        ],
    ]
    texts = [text for sentences in paragraphs if (text := " ".join(filter(None, sentences)))]
    return texts, [full for short, full in REFERENCES.items() if any(short in text for text in texts)]
