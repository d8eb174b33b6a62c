"""Files to segments to a fit to marks: the one path that the app and the command line share."""
