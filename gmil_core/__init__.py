"""Generalized multi-instance learning: one label per file in, a label per segment out.

The names in ``__all__`` are the public interface. Submodules are internal and may change.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gmil_core.errors import InputError

if TYPE_CHECKING:
    from gmil_core.model.annotator import Annotator
    from gmil_core.model.inference.counts import bag_posterior
    from gmil_core.model.sorlr import SORLR

__version__ = "0.1.0"
__all__ = ["SORLR", "Annotator", "InputError", "bag_posterior"]

# Loaded on first use, so that Home and `gmil --help` wait for neither numba nor scikit-learn.
_LAZY = {
    "Annotator": "gmil_core.model.annotator",
    "SORLR": "gmil_core.model.sorlr",
    "bag_posterior": "gmil_core.model.inference.counts",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
