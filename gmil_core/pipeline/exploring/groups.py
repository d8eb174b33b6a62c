"""Groups of like sounds, so that a person meets each kind of sound after few clips."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.media.segments import FileSegments
from gmil_core.pipeline.checking.check_places import LONGEST_CHECK_S
from gmil_core.pipeline.reading.survey import SurveyReader, nothing_usable
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread

GROUPS = 48
CLIPS_TO_A_GROUP = 12  # one gallery
SOUNDS_KEPT = 10_000  # the clearest, so that memory does not grow with the survey
DIRECTIONS = 32


def _clearest(name: str, found: FileSegments, most: int) -> tuple[pd.DataFrame, Array]:
    """The strongest segment of each 3 s, with a clip around it, and its features."""
    middles = found.boxes[:, :2].mean(axis=1)
    strength = np.sqrt(np.einsum("ij,ij->i", found.features, found.features, dtype=np.float32))
    table = pd.DataFrame({"file": name, "middle": middles, "strength": strength})
    table = table.loc[table.groupby(middles // LONGEST_CHECK_S).strength.idxmax()].nlargest(most, "strength")
    duration_s = found.extent[0]
    starts = (table.pop("middle") - LONGEST_CHECK_S / 2).clip(0, max(duration_s - LONGEST_CHECK_S, 0)).round(2)
    ends = np.minimum(starts + LONGEST_CHECK_S, duration_s).round(2)
    return table.assign(start_s=starts, end_s=ends), found.features[table.index]


def _unit(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)


@one_thread()
def _grouped(table: pd.DataFrame, features: Array, seed: int) -> pd.DataFrame:
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.decomposition import PCA

    distinct = len(np.unique(features, axis=0))
    if (count := min(GROUPS, distinct // 4)) < 2:
        return table.assign(group=0, merit=table.strength)
    points = _unit(PCA(min(DIRECTIONS, *features.shape), random_state=seed).fit_transform(_unit(features)))
    means = KMeans(count, n_init=1, random_state=seed).fit(points)
    likeness = (points * means.cluster_centers_[means.labels_]).sum(axis=1)
    return table.assign(group=means.labels_, merit=table.strength * likeness)


def group_sounds(reader: SurveyReader, progress: Progress = silent, seed: int = 0) -> pd.DataFrame:
    """Each `group`'s clearest and most typical clips, and how many `sounds` it has. Groups count from 1."""
    most = -(-SOUNDS_KEPT // len(reader.paths))
    files = [_clearest(name, found, most) for name, found in reader.described(None, progress) if len(found.boxes)]
    if not files:
        raise nothing_usable(reader.source, reader.report)
    progress("Grouping the sounds", 0.0)
    tables, features = zip(*files, strict=True)
    table = _grouped(pd.concat(tables, ignore_index=True), np.concatenate(features, dtype=np.float32), seed)
    table = table.sort_values("merit", ascending=False, kind="stable").drop_duplicates(["file", "start_s"])
    table = table.assign(group=pd.factorize(table.group)[0] + 1, sounds=table.groupby("group").file.transform("size"))
    shown = table.groupby("group").head(CLIPS_TO_A_GROUP).sort_values("group", kind="stable")
    return shown[["file", "start_s", "end_s", "group", "sounds"]].reset_index(drop=True)
