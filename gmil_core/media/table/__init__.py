"""Feature tables, whose segments come cut and described."""
