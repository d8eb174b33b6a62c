"""Work kept on disk, so that a refresh or a restart loses nothing, and jobs that outlive a click."""
