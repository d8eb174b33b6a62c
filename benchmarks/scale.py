"""Ten times the survey: `python -m benchmarks.scale FOLDER [hours] [files] [species] [results] [pages]`.

FOLDER keeps 14 GB of simulated sound between runs. Times are processor seconds, and memory is the peak on Linux.
"""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.processes import Cost, run
from benchmarks.simulated_surveys import SPECIES, write_survey

ROOT = Path(__file__).parent.parent
IN_THE_APP = "import sys, benchmarks.scale as scale; scale.train_project(*sys.argv[1:])"


def annotate(survey: Path, *options: object, warm: bool = False) -> Cost:
    inputs = (survey / "files", "--labels", survey / "labels.csv", "--out", survey / "out.csv", "--jobs", 1)
    return run(survey / "home", "-m", "gmil_core", "annotate", *inputs, *options, warm=warm)


def train_project(survey: str) -> None:
    """What the Data and Train pages do."""
    from gmil_core.project.files.changes import read_in_place
    from gmil_core.project.labelling.sheets import give_sheet
    from gmil_core.project.models.training import train
    from gmil_core.project.project import Project
    from gmil_core.project.species import Species

    os.environ["GMIL_JOBS"] = "1"
    (species,) = Species.all_of(Project.create("Simulated survey"))
    species.rename(SPECIES[0])
    read_in_place(species.project, Path(survey, "files"))
    give_sheet(species, "labels.csv", Path(survey, "labels.csv").read_bytes(), "")
    train(species)


def write_results(survey: Path, megabytes: int) -> Path:
    """As BirdNET-Analyzer would for 200 simulated species."""
    names = np.array([str(path) for path in (survey / "files").rglob("*.*")])
    rng = np.random.default_rng(0)
    with (path := survey / f"results {megabytes}.csv").open("w") as out:
        out.write("Start (s),End (s),Scientific name,Common name,Confidence,File\n")
        while out.tell() < megabytes * 10**6:
            rows = zip(
                rng.geometric(0.03, 10_000) % 200, rng.uniform(0.1, 1, 10_000), rng.choice(names, 10_000), strict=True
            )
            out.writelines(
                f'0.0,3.0,Avis simulata{n},Simulated bird {n},{score:.4f},"{name}"\n' for n, score, name in rows
            )
    return path


def import_results(survey: str, results: str) -> None:
    """With no model, and one species open."""
    from gmil_core.labels.checks.birdnet_results import on_disk
    from gmil_core.project.files.changes import read_in_place
    from gmil_core.project.labelling.birdnet_results import add_results
    from gmil_core.project.project import Project
    from gmil_core.project.species import Species

    (species,) = Species.all_of(Project.create("Simulated results"))
    species.rename("Simulated bird 1")
    read_in_place(species.project, Path(survey, "files"))
    add_results(species.project, [on_disk(Path(results))])


def compare_results(survey: Path) -> None:
    for megabytes in (60, 600):
        call = IN_THE_APP.replace("train_project", "import_results")
        _, seconds, peak = run(survey / "results only" / "home", "-c", call, survey, write_results(survey, megabytes))
        print(f"importing {megabytes} MB of results: {seconds:.0f} s, {peak:.0f} MB", flush=True)


def compare_sizes(small: Path, large: Path) -> None:
    ways = {
        "annotate": lambda survey: annotate(survey, "--target", SPECIES[0]),
        "the app": lambda survey: run(survey / "home", "-c", IN_THE_APP, survey),
    }
    for way, measure in ways.items():
        (_, time_1, peak_1), (_, time_10, peak_10) = measure(small), measure(large)
        print(
            f"{way}, {small.name} and {large.name}: {time_1:.0f} and {time_10:.0f} s ({time_10 / time_1:.1f} times); "
            f"{peak_1:.0f} and {peak_10:.0f} MB ({peak_10 / peak_1:.2f} times)",
            flush=True,
        )


def compare_species(survey: Path) -> None:
    models = [survey / "one.gmil", survey / "ten.gmil"]
    annotate(survey, "--target", SPECIES[0], "--model-out", models[0])
    apart = sum(annotate(survey, "--target", target, warm=True).cpu_s for target in SPECIES)
    together = annotate(survey, "--all-targets", "--model-out", models[1], warm=True).cpu_s
    print(f"ten species: {together:.0f} s together, {apart:.0f} s apart ({together / apart:.2f})", flush=True)
    inputs = (survey / "files", "--out", survey / "out.csv", "--jobs", 1)
    one, ten = (run(survey / "home", "-m", "gmil_core", "predict", model, *inputs).cpu_s for model in models)
    print(f"predict: {one:.1f} s for one species, {ten:.1f} s for ten ({ten / one:.2f} times)")


def page_times(home: Path) -> dict[str, float]:
    """Each page of the project there, once it has been open before."""
    from streamlit.testing.v1 import AppTest

    from gmil_core.project.jobs import stop_quiet_jobs
    from gmil_core.project.project import project_keys

    os.environ["GMIL_HOME"] = str(home)
    times = {}
    for page in sorted((ROOT / "pages").glob("*.py")):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=600).switch_page(f"pages/{page.name}")
        app.query_params["project"] = project_keys()[0]
        draws = []
        for _ in range(12):
            start = time.process_time()
            assert not app.run().exception
            draws.append(time.process_time() - start)
        times[page.stem[2:]] = median(draws[1:])
        stop_quiet_jobs(project_keys()[0])  # or the learning that Review starts is charged to the pages after it
    return times


def compare_pages(sample: Path, *surveys: Path) -> None:
    usual = page_times(sample)
    print("the sample", {page: f"{seconds:.2f} s" for page, seconds in usual.items()})
    for survey in surveys:
        print(survey.name, {page: round(each / usual[page], 1) for page, each in page_times(survey / "home").items()})


def train_sample() -> None:
    from gmil_core.pipeline.samples import SAMPLES
    from gmil_core.project.models.training import train
    from gmil_core.project.samples import sample_project

    train(sample_project(SAMPLES["birds"]))


def main(folder: Path, parts: list[str]) -> None:
    hours = folder / "10 hours"
    many_hours = folder / "100 hours"
    if {"species", "hours"} & set(parts):
        write_survey(many_hours, 6000, 60, 120, write_survey(hours, 600, 60, 120))
    files = write_survey(folder / "2,000 files", 2000, 3, 600)
    many_files = write_survey(folder / "20,000 files", 20_000, 3, 600, files)
    sample = folder / "sample"
    run(sample, "-c", "import benchmarks.scale as scale; scale.train_sample()")  # which also compiles the kernels
    if "species" in parts:
        compare_species(hours)
    if "files" in parts:
        compare_sizes(files, many_files)
    if "hours" in parts:
        compare_sizes(hours, many_hours)
    if "results" in parts:
        compare_results(many_files)
    if "pages" in parts:  # of the projects that the others have left
        surveys = (many_files, many_hours, many_files / "results only")
        compare_pages(sample, *(each for each in surveys if (each / "home").exists()))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or ["species", "files", "hours", "results", "pages"])
