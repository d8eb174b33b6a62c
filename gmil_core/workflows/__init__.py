"""Files to segments to a fit to a table: the one path that the app and the command line share."""
