"""Deleting a project, after letting go of the scores that are mapped from its files."""

from __future__ import annotations

import gc
import sys

from gmil_core.project.jobs import refuse_while_busy
from gmil_core.project.project import Project


def delete_project(project: Project) -> None:
    refuse_while_busy(project.key)
    # Many caches hold a run or a view of its arrays, and each fills again when it is needed.
    for module in [module for name, module in sys.modules.items() if name.startswith("gmil_core.")]:
        for value in list(vars(module).values()):
            if hasattr(value, "cache_clear") and value.cache_info().maxsize:
                value.cache_clear()
    if learner := sys.modules.get("gmil_core.project.models.learner"):
        learner.forget_learners()
    gc.collect()
    project.delete()
