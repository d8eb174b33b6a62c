"""What a comparison comes to, which the Compare page leads with."""

from __future__ import annotations

import streamlit as st

from gmil_core.evaluation.comparison import Comparison
from gmil_core.evaluation.experiment import findings, threshold_hardly_matters
from gmil_core.evaluation.trust import judge


def show_verdict(comparison: Comparison) -> None:
    if comparison.experiment:
        st.info(" ".join(findings(comparison)), icon=":material/science:")
        warnings = [warning] if (warning := threshold_hardly_matters(comparison)) else []
    else:
        trust = judge(comparison)
        (st.info if trust.warnings else st.success)(f"**{trust.opening}** {trust.evidence}")
        warnings = list(trust.warnings.values())
    for warning in warnings:
        st.warning(warning, icon=":material/warning:")
