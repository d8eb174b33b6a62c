"""Where and when files were made: sites, clocks and effort."""
