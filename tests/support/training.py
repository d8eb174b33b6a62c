"""The default model on arrays, and a simulated person who checks what it asks."""

from dataclasses import replace
from itertools import islice

import numpy as np

from gmil_core import Annotator
from gmil_core.bags import Bags, Blocks, Labels, Layout, offsets_of, positions_within
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.learning.published import train_published
from gmil_core.pipeline.checking.teaching import choose_checks
from gmil_core.progress import silent

SMALL = replace(DEFAULT_CONSTANTS, landmarks=60)


def annotator(constants=SMALL, **settings):
    made = Annotator(**settings)
    made.constants = constants
    return made


def train(bags, labels, settings, constants=DEFAULT_CONSTANTS, sites=None):
    if settings.preset == "paper":
        return train_published(bags, labels, settings, np.full(len(bags), "") if sites is None else sites, silent)
    return annotator(constants, **Annotator.of(settings).get_params()).learn(bags, labels, sites)


def posterior(model, bags, labels):
    return model.infer(model.logits(bags), labels).posterior


def in_time(features, size):
    offsets = offsets_of(np.full(len(features) // size, size))
    return Bags(features, offsets, Layout(1.0 * positions_within(offsets)[:, None]))


def recordings(files=40, size=80, lasts=1, share=0.3, loudness=3.0, seed=0):
    """Every other file has the target, in runs of ``lasts`` segments."""
    rng = np.random.default_rng(seed)
    runs = rng.random((files, size // lasts)) < share
    runs[np.arange(files), rng.integers(runs.shape[1], size=files)] = True
    truth = np.repeat(runs & (np.arange(files) % 2 == 0)[:, None], lasts, axis=1).ravel()
    bags = in_time(rng.normal(size=(len(truth), 4)) + np.outer(truth, np.full(4, loudness / 2)), size)
    return bags, Labels.from_presence(bags.offsets, np.arange(files) % 2 == 0), truth


def unlabelled(bags):
    return Labels.from_presence(bags.offsets, np.full(len(bags), -1))


def with_checks(labels, checks):
    """Each check is a slice of rows and an answer."""
    verdicts = labels.verdicts.copy()
    number = np.full(len(verdicts), -1)
    for rows, answer in checks:
        if not answer or rows.stop - rows.start == 1:
            verdicts[rows] = answer
        else:
            number[rows] = rows.start
    return replace(labels, verdicts=verdicts, blocks=Blocks(number, np.where(number < 0, -1, 1), -np.ones_like(number)))


def after_pages(learner, bags, labels, truth, pages, checks=(), wrong=0.0, seed=0):
    """The model and what it marks, before the first page and after each."""
    rng = np.random.default_rng(seed)
    checks = list(checks)
    starts = positions_within(bags.offsets) / 2
    times = np.column_stack([starts, starts + 0.5]) if bags.layout.is_sequence else None
    for size in (*pages, 0):
        said = with_checks(labels, checks)
        model = learner.learn(bags, said).model
        chances = posterior(model, bags, said)
        yield model, chances >= 0.5
        asked = islice(choose_checks(chances, said.verdicts < 0, ~said.spoken_of, bags.offsets, times), size)
        checks += [(each.rows, truth[each.rows].any() ^ (rng.random() < wrong)) for each in asked]
