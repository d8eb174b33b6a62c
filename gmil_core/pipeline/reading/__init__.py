"""From a source to segments with features."""
