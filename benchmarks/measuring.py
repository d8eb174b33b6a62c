"""How often the intervals of `--accuracy` hold the truth in simulated surveys. `python -m benchmarks.measuring`."""

from __future__ import annotations

from argparse import ArgumentParser
from itertools import product

import pandas as pd

from tests.support.simulated_marks import HISTORIES, MODELS, photos, recordings

RATES = {"rare": 0.02, "common": 0.25}
MEDIA = {"sound": recordings, "photos": photos}


def outcomes(medium: str, rate: str, model: str, history: str, seeds: range) -> pd.DataFrame:
    """A new survey and a new sample for each seed. Every other survey has a label on each file."""
    surveys = (MEDIA[medium](RATES[rate], model, seed, labelled=seed % 2 == 1) for seed in seeds)
    return pd.DataFrame(HISTORIES[history](survey, seed).outcome() for seed, survey in zip(seeds, surveys, strict=True))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="for each row")
    parser.add_argument("--only", choices=["models", "histories"])
    arguments = parser.parse_args()
    trials = arguments.trials
    print("medium, target, model or history: share held for precision, recall and amount; width of the amount")
    rows = {
        "models": [(model, [model], "one sample") for model in MODELS],
        "histories": [(history, list(MODELS), history) for history in list(HISTORIES)[1:]],
    }
    chosen = [row for kind, own in rows.items() if arguments.only in (None, kind) for row in own]
    for (title, models, history), medium, rate in product(chosen, MEDIA, RATES):
        each = trials // len(models)
        found = [
            outcomes(medium, rate, model, history, range(at * each, (at + 1) * each)) for at, model in enumerate(models)
        ]
        print(f"{medium}, {rate}, {title}:", *(f"{value:.3f}" for value in pd.concat(found).mean()), flush=True)


if __name__ == "__main__":
    main()
